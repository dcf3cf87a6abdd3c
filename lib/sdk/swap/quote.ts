import { type Address, keccak256, stringToHex } from 'viem'
import { stringify } from '../../action/json.ts'
import { quote } from '../../action/parse.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { BlockError } from '../errors.ts'
import { type Evidence, observe, type View } from '../evidence.ts'
import type { ParsedTrade } from '../intents.ts'
import { erc20Named, tokenNamed } from '../tokens.ts'
import { openV2 } from './uniswap-v2.ts'
import { openV3 } from './uniswap-v3.ts'
import { bestOf, type Venue } from './venue.ts'

export type Quote = {
  quote_id: string
  protocol: Venue['protocol']
  router: Address
  /** The native asset appears as its wrapped token. */
  path: Address[]
  /** Of each V3 pool, in hundredths of a basis point. */
  fees?: number[]
  amount_in: bigint
  amount_out: bigint
  evidence: Evidence[]
}

const usualRouters = ['Uniswap V2 Router', 'Uniswap V3 Router']

async function openVenue(view: View, name: string): Promise<Venue> {
  const { address } = view.directory.resolve(name, 'party', 'router')
  const [v2, v3] = await Promise.all([openV2(view, address), openV3(view, address)])
  const venue = v3 ?? v2
  if (!venue) throw new BlockError('NO_ROUTE', `${quote(name)} does not answer as a Uniswap V2 or V3 router.`)
  return venue
}

function routersFor({ directory }: View, { router }: ParsedTrade): string[] {
  const names = router ? [router] : usualRouters.filter((name) => directory.has(name, 'party'))
  if (names.length > 0) return names
  const message = `The directory has no ${usualRouters.map((name) => quote(name)).join(' or ')}. Only the owner can add one.`
  throw new BlockError('UNKNOWN_ADDRESS', message)
}

type Ends = { tokenIn?: Address; tokenOut?: Address; via?: Address[] }

/** A router names its wrapped native token, but that too is used only if the directory has it. */
function pathsOn({ directory }: View, { wrappedNative }: Venue, { tokenIn, tokenOut, via }: Ends): Address[][] {
  const wrapped = () => directory.resolve(wrappedNative, 'contract', 'wrapped native token').address
  const [first, last] = [tokenIn ?? wrapped(), tokenOut ?? wrapped()]
  if (first === last)
    throw invalidParams('A swap needs two different tokens. To or from the wrapped one, wrap or unwrap.')
  const middles = via ? [via] : [[], ...(directory.has(wrappedNative, 'contract') ? [[wrappedNative]] : [])]
  return middles.map((middle) => [first, ...middle, last]).filter((path) => new Set(path).size === path.length)
}

export async function findQuote(view: View, trade: ParsedTrade): Promise<{ quote: Quote; venue: Venue }> {
  const { token_in, token_out, amount_in } = trade
  const via = trade.via?.map((name) => erc20Named(view, name))
  const ends = { tokenIn: tokenNamed(view, token_in), tokenOut: tokenNamed(view, token_out), via }
  const venues = await Promise.all(routersFor(view, trade).map((name) => openVenue(view, name)))
  const routes = venues.flatMap((venue) => pathsOn(view, venue, ends).map((path) => ({ venue, path })))
  const offers = await Promise.all(
    routes.map(async ({ venue, path }) => ({ venue, offer: await venue.offer(path, amount_in) })),
  )
  const { venue, offer } = bestOf(offers, (each) => each.offer?.value.amountOut ?? 0n) ?? {}
  if (!venue || !offer) {
    throw new BlockError('NO_ROUTE', `No pool gives any ${quote(token_out)} for that amount of ${quote(token_in)}.`)
  }
  const { protocol, router } = venue
  const { path, fees, amountOut: amount_out } = offer.value
  const terms = { protocol, router, path, fees, amount_in, amount_out }
  const { evidence } = observe(view, `a ${protocol} quote for ${router}`, { value: terms, sources: offer.sources })
  const digest = keccak256(stringToHex(stringify([view.pin.chain_id, view.pin.block_hash, terms])))
  return { venue, quote: { quote_id: `${protocol}:${view.pin.block}:${digest.slice(2, 18)}`, ...terms, evidence } }
}
