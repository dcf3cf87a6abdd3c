import type { Address } from 'viem'
import { type Asset, assetSchema, collectionOf, contractOf, permit2Address, toAsset } from '../core/action/asset.ts'
import { address } from '../core/action/primitives.ts'
import { z } from '../core/action/zod.ts'
import { portfolioCache } from '../storage/portfolio-cache.ts'
import { probeAllowances } from './allowance-probe.ts'
import { readBalances } from './balances.ts'
import type { NamedView } from './chain-view.ts'
import { inTurns } from './groups.ts'
import type { Judge, Knowledge } from './history/dust.ts'
import type { History } from './history/store.ts'

// No token can list its allowances, and public RPCs give only recent logs. But most allowances are to a few hundred
// well-known contracts, and a token can be asked about each of those, however old the allowance is.

const maxBookEntries = 200
/** A token may say that every spender has an allowance. */
const maxFound = 180

/** An allowance outlasts the balance, and these listed tokens are the likeliest to be held again. */
const commonSymbols = /^(USDC|USDT0?|DAI|WETH|WBTC)$/

const searchSchema = z.object({
  found: z.array(z.object({ asset: assetSchema, spender: address })),
  /** How many contracts were asked, about how many spenders. `unasked` more did not fit into the calls. */
  tokens: z.number(),
  spenders: z.number(),
  unasked: z.number(),
})

export type Search = z.output<typeof searchSchema>

/** The last search, whose finds are read again while the list stays open. */
export const searches = portfolioCache('allowance search', 1, searchSchema)

function spendersIn({ directory }: NamedView, tokens: Address[]): Address[] {
  const from = (wanted: string[]) =>
    [...directory].flatMap(([each, { source, token }]) => (wanted.includes(source) && !token ? each : []))
  const booked = from(['book', 'deployment']).filter((each) => !tokens.includes(each))
  return [...new Set([permit2Address, ...from(['contract']), ...booked.slice(0, maxBookEntries)] as const)]
}

/** Asks the tokens that the account holds, the commonest ones, and the tokens and collections that it is known to have dealt in. */
export async function findLikelyGrants(view: NamedView, known: Knowledge, history: History, judge: Judge) {
  const held = (await readBalances(view, known.account, known.added)).tokens.map(({ token }) => token)
  const dealtIn = history.transfers.flatMap((each) => (judge.dustOf(each) ? [] : collectionOf(each.asset)))
  const common = [...view.directory].flatMap(([each, { token }]) =>
    commonSymbols.test(token?.symbol ?? '') ? each : [],
  )
  const tokens = [...held, ...common].map((token) => toAsset('erc20', token))
  const assets = [...new Set([...tokens, ...dealtIn])].filter(contractOf)
  const spenders = spendersIn(view, held)
  const direct = await probeAllowances(view, known.account, assets, spenders)
  // Permit2 can pass on only what a token lets it take.
  const throughPermit2 = direct.found.flatMap(({ asset, spender }) =>
    spender === permit2Address && asset.startsWith('erc20:') ? (asset.replace('erc20', 'permit2') as Asset) : [],
  )
  const passedOn = await probeAllowances(view, known.account, throughPermit2, spenders)
  const unasked = direct.unasked.length + passedOn.unasked.length
  const found = inTurns([...direct.found, ...passedOn.found], ({ asset }) => asset).slice(0, maxFound)
  return { found, tokens: assets.length - unasked, spenders: spenders.length, unasked } satisfies Search
}
