import type { Address } from 'viem'
import { wordOf } from '../chain/rpc/tokens.ts'
import { balanceQuery } from '../chain/simulate/measure.ts'
import { toAsset } from '../core/action/asset.ts'
import type { AmountValue } from '../core/card/model.ts'
import { amountValue, unitOf } from '../core/card/values.ts'
import type { Directory } from '../core/policy/directory.ts'
import { isToken, type NamedView, readDisplayContext, readMany } from './chain-view.ts'
import { type Delegation, delegationAfter } from './delegation.ts'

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

/** Each address book entry costs a balanceOf call at every refresh, and the book may hold thousands of people. */
const maxBookEntries = 500

function candidatesIn(directory: Directory): Address[] {
  const entries = [...directory]
  const listed = entries.filter(([, { token }]) => token)
  const fromBook = entries.filter(([, { token, source }]) => !token && source === 'book')
  return [...listed, ...fromBook.slice(0, maxBookEntries)].map(([address]) => address)
}

/** The native asset, every token that the owner added, and the listed or address-book tokens that the account holds. */
export async function readBalances(view: NamedView, account: Address, added: Address[]): Promise<Balances> {
  const candidates = [...new Set([...candidatesIn(view.directory), ...added])]
  const queries = [balanceQuery(account), ...candidates.map((token) => balanceQuery(account, token))]
  const answerTo = await readMany(view, 'balances', queries)
  const balanceOf = (token?: Address) => wordOf(answerTo(balanceQuery(account, token)))

  const shown = candidates.filter((token) => added.includes(token) || balanceOf(token))
  const [display, delegation] = await Promise.all([
    readDisplayContext(view, shown),
    delegationAfter(view, account, answerTo),
  ])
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
  return { native: amountValue(display, 'native', balanceOf() ?? 0n), tokens, delegation }
}
