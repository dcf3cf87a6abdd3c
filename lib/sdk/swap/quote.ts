import { type Address, keccak256, stringToHex } from 'viem'
import { stringify } from '../../core/action/json.ts'
import { quote } from '../../core/action/parse.ts'
import { graceSecondsFor } from '../../core/action/plan.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { BlockError } from '../errors.ts'
import { type Evidence, observe, type View } from '../evidence.ts'
import { defaultSlippageBps, type IntentOf, type ParsedTrade } from '../intents.ts'
import { type CallPlan, erc20Named, isNative, planSpending, requireHeld, type Turn, tokenNamed } from '../tokens.ts'
import { openV2 } from './uniswap-v2.ts'
import { openV3 } from './uniswap-v3.ts'
import { bestOf, type Venue } from './venue.ts'

export type Quote = {
  quote_id: string
  protocol: Venue['protocol']
  router: Address
  /** The native asset appears as its wrapped token. */
  path: Address[]
  /** The fee of each V3 pool on the path, in hundredths of a basis point. */
  fees?: number[]
  amount_in: bigint
  amount_out: bigint
  evidence: Evidence[]
}

const usualRouters: readonly string[] = ['Uniswap V2 Router', 'Uniswap V3 Router']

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

type RouteTokens = { tokenIn?: Address; tokenOut?: Address; via?: Address[] }

/** Lists the paths to try. The wrapped native token that a router reports is used only if the directory has it. */
function pathsOn({ directory }: View, { wrappedNative }: Venue, { tokenIn, tokenOut, via }: RouteTokens): Address[][] {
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
  const tokens = { tokenIn: tokenNamed(view, token_in), tokenOut: tokenNamed(view, token_out), via }
  const venues = await Promise.all(routersFor(view, trade).map((name) => openVenue(view, name)))
  const routes = venues.flatMap((venue) => pathsOn(view, venue, tokens).map((path) => ({ venue, path })))
  const offers = await Promise.all(
    routes.map(async ({ venue, path }) => ({ venue, offer: await venue.offer(path, amount_in) })),
  )
  const { venue, offer } = bestOf(offers, (each) => each.offer?.value.amountOut ?? 0n) ?? {}
  if (!venue || !offer) {
    throw new BlockError('NO_ROUTE', `No pool gives any ${quote(token_out)} for that amount of ${quote(token_in)}.`)
  }
  const { protocol, router } = venue
  const { path, fees, amountOut: amount_out } = offer.value
  const quoted = { protocol, router, path, fees, amount_in, amount_out }
  const { evidence } = observe(view, `a ${protocol} quote for ${router}`, { value: quoted, sources: offer.sources })
  const digest = keccak256(stringToHex(stringify([view.pin.chain_id, view.pin.block_hash, quoted])))
  return { venue, quote: { quote_id: `${protocol}:${view.pin.block}:${digest.slice(2, 18)}`, ...quoted, evidence } }
}

/** `lifetime` is how long the action or proposal stays valid, in seconds. */
export async function planSwap(
  view: Turn,
  intent: IntentOf<'swap'>,
  lifetime: number,
): Promise<CallPlan & { quote: Quote }> {
  const { to, amount_in: amountIn, slippage_bps = defaultSlippageBps } = intent
  const recipient = to ? view.directory.resolve(to, 'party', 'recipient').address : view.account
  const { quote, venue } = await findQuote(view, intent)
  const { path, fees, amount_out: amountOut } = quote
  const token = tokenNamed(view, intent.token_in)
  const [held, approval] = await Promise.all([
    requireHeld(view, token, amountIn),
    token && planSpending(view, token, venue.router, amountIn),
  ])
  // The deduction is rounded down, so that the slippage never exceeds what was asked for.
  const minimum = intent.min_amount_out ?? amountOut - (amountOut * BigInt(slippage_bps)) / 10_000n
  // The wallet may send a batch's later calls after it expires, and up to two approvals come before the swap.
  const graceSeconds = graceSecondsFor(view.earlier.length + 2)
  // A local chain's clock may be ahead of the real one.
  const deadline = BigInt(Math.max(view.pin.time, view.block.timestamp) + lifetime + graceSeconds)
  const sides = { paysNative: !token, getsNative: isNative(intent.token_out) }
  const calldata = venue.encode({ path, fees, amountIn, amountOut, minimum, recipient, deadline, ...sides })
  const output = { token: tokenNamed(view, intent.token_out), amount: amountOut, margin: amountOut - minimum }
  return {
    quote,
    spends: { token, amount: amountIn, margin: 0n },
    brings: { ...output, isForOther: recipient !== view.account },
    calls: [...(approval?.calls ?? []), { target: venue.router, value: token ? 0n : amountIn, calldata }],
    evidence: [...quote.evidence, ...held, ...(approval?.evidence ?? [])],
  }
}
