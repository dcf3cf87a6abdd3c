import { type Address, encodeFunctionData, erc20Abi } from 'viem'
import { toAsset } from '../action/asset.ts'
import type { AmountValue } from '../card/model.ts'
import { amountValue, unitOf } from '../card/values.ts'
import { wordOf } from '../chain/tokens.ts'
import type { Directory } from '../policy/directory.ts'
import type { Query } from '../simulate/probe.ts'
import { readMany, type View } from './view.ts'
import { isToken, readVocabulary } from './vocabulary.ts'

export type Holding = {
  token: Address
  /** From the bundled list or the address book. */
  name?: string
  /** The contract's own text, unless the token is on the bundled list. */
  symbol?: string
  /** Absent if the contract gives no balance. */
  amount?: AmountValue
  isAdded: boolean
}

export type Balances = { native: AmountValue; tokens: Holding[] }

/** The book may hold thousands of people, and each would be asked for a balance at every refresh. */
const maxBookEntries = 500

export function balanceQuery(account: Address, token?: Address): Query {
  if (!token) return { to: account, data: '0x' }
  return { to: token, data: encodeFunctionData({ abi: erc20Abi, functionName: 'balanceOf', args: [account] }) }
}

function candidatesIn(directory: Directory): Address[] {
  const entries = [...directory]
  const listed = entries.filter(([, { token }]) => token)
  const booked = entries.filter(([, { token, source }]) => !token && source === 'book')
  return [...listed, ...booked.slice(0, maxBookEntries)].map(([address]) => address)
}

/** The native asset, every token that the owner added, and the listed or booked ones that the account holds. */
export async function readBalances(
  view: View,
  directory: Directory,
  account: Address,
  added: Address[],
): Promise<Balances> {
  const candidates = [...new Set([...candidatesIn(directory), ...added])]
  const queries = [balanceQuery(account), ...candidates.map((token) => balanceQuery(account, token))]
  const answerTo = await readMany(view, 'balances', queries)
  const balanceOf = (token?: Address) => wordOf(answerTo(balanceQuery(account, token)))

  const shown = candidates.filter((token) => added.includes(token) || balanceOf(token))
  const vocabulary = await readVocabulary(view, directory, shown)
  const tokens = shown.flatMap((token): Holding[] => {
    const asset = toAsset('erc20', token)
    const balance = isToken(vocabulary, token) ? balanceOf(token) : undefined
    const isAdded = added.includes(token)
    if (balance === undefined && !isAdded) return []
    const amount = balance === undefined ? undefined : amountValue(vocabulary, asset, balance)
    return [{ token, name: directory.get(token)?.name, symbol: unitOf(vocabulary, asset).symbol, amount, isAdded }]
  })
  // Named tokens come first, so that one which only claims a symbol never stands above the real one.
  tokens.sort((a, b) => Number(!a.name) - Number(!b.name) || (a.symbol ?? '').localeCompare(b.symbol ?? '', 'en'))
  return { native: amountValue(vocabulary, 'native', balanceOf() ?? 0n), tokens }
}
