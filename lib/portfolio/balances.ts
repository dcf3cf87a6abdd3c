import type { Address } from 'viem'
import { erc20, wordOf } from '../chain/rpc/tokens.ts'
import { accountQuery, type Query } from '../chain/simulate/probe.ts'
import { toAsset } from '../core/action/asset.ts'
import type { AmountValue } from '../core/card/model.ts'
import { amountValue, unitOf } from '../core/card/values.ts'
import type { Directory } from '../core/policy/directory.ts'
import { displayContextFrom, displayQueries, isToken, type NamedView } from './chain-view.ts'
import { type Delegation, delegationIn, delegationQueries } from './delegation.ts'
import { type Sweep, sweepAt } from './sweep.ts'

export type Holding = {
  token: Address
  /** The name in the bundled token list or the address book. */
  name?: string
  /** Untrusted text from the contract, unless the token is on the bundled list. */
  symbol?: string
  /** Absent if the contract gives no balance. */
  amount?: AmountValue
  isAdded: boolean
}

export type Balances = { native: AmountValue; tokens: Holding[]; delegation: Delegation }

/** Each address book entry costs a balanceOf read at every refresh, and the book may hold thousands of people. */
const maxBookEntries = 500

function candidatesIn(directory: Directory): Address[] {
  const entries = [...directory]
  const listed = entries.filter(([, { token }]) => token)
  const fromBook = entries.filter(([, { token, source }]) => !token && source === 'book')
  return [...listed, ...fromBook.slice(0, maxBookEntries)].map(([address]) => address)
}

type Extras = {
  /** The tokens that were held last time. Asking for their symbols at once saves a second call. */
  heldBefore?: Address[]
  /** Other reads that share the call. Their answers are in `sweep`. */
  alsoAsk?: Query[]
}

/**
 * The native asset, every token that the owner added, and the listed or address-book tokens that the account holds.
 * It takes one sweep, and a second when the account turns out to hold a new token from the address book.
 */
export async function readBalances(
  view: NamedView,
  account: Address,
  added: Address[],
  { heldBefore = [], alsoAsk = [] }: Extras = {},
): Promise<Balances & { sweep: Sweep }> {
  const { network, block, directory } = view
  const candidates = [...new Set([...candidatesIn(directory), ...added])]
  const expected = new Set([...added, ...heldBefore])
  const data = erc20.balanceOf(account)
  const sweep = await sweepAt(network, block.number, 'balances', [
    ...delegationQueries(account),
    ...candidates.map((to) => ({ to, data })),
    ...displayQueries(directory, [...expected]),
    ...alsoAsk,
  ])
  const balanceOf = (token?: Address) => wordOf(sweep.answerTo(token ? { to: token, data } : accountQuery(account)))

  const shown = candidates.filter((token) => added.includes(token) || balanceOf(token))
  const newlyHeld = shown.filter((token) => !expected.has(token))
  const second = await sweepAt(network, block.number, 'the symbols of tokens', displayQueries(directory, newlyHeld))
  const display = displayContextFrom(view, shown, (query) => (expected.has(query.to) ? sweep : second).answerTo(query))
  const tokens = shown.flatMap((token): Holding[] => {
    const asset = toAsset('erc20', token)
    const balance = isToken(display, token) ? balanceOf(token) : undefined
    const isAdded = added.includes(token)
    if (balance === undefined && !isAdded) return []
    const amount = balance === undefined ? undefined : amountValue(display, asset, balance)
    return [{ token, name: view.directory.get(token)?.name, symbol: unitOf(display, asset).symbol, amount, isAdded }]
  })
  // Named tokens come first, so that a token that imitates a symbol is never listed above the real one.
  tokens.sort((a, b) => Number(!a.name) - Number(!b.name) || (a.symbol ?? '').localeCompare(b.symbol ?? '', 'en'))
  const delegation = delegationIn(sweep.answerTo, account)
  return { native: amountValue(display, 'native', balanceOf() ?? 0n), tokens, delegation, sweep }
}
