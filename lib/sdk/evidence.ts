import { type Address, type Hex, keccak256, stringToHex } from 'viem'
import { type Answer, agree, askAll, type Network, withReverts } from '../chain/rpc/network.ts'
import { addressOf, erc20, plausibleDecimals, readSymbol, wordOf } from '../chain/rpc/tokens.ts'
import { stringify } from '../core/action/json.ts'
import { bytes, uint256 } from '../core/action/primitives.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import type { Context } from './client.ts'
import type { Directory, DirectoryEntry } from './directory.ts'
import type { Pinned } from './pin.ts'

/** What a builder works from: one chain at the pinned block, with one account and its directory. */
export type View = Pinned & { network: Network; context: Context; account: Address; directory: Directory }

/** Records which source gave a value, at which block and when. It can be passed to the wallet as a note. */
export type Evidence = { source: string; version: string; retrieved_at: string; content_hash: Hex }

export type Observed<Value> = { value: Value; evidence: Evidence[] }

/** A value on which all answering sources agreed, and the names of those sources. */
export type Agreed<Value> = { value: Value; sources: string[] }

function agreed<Value>({ network }: View, what: string, answers: Answer<Value>[]): Agreed<Value> {
  const sources = answers.filter(({ status }) => status === 'ok').map(({ from }) => from)
  return { value: agree(network.chain, what, answers), sources }
}

export function observe<Value>({ pin }: View, what: string, { value, sources }: Agreed<Value>): Observed<Value> {
  const common = {
    version: `chain ${pin.chain_id}, block ${pin.block}, ${pin.block_hash}`,
    retrieved_at: new Date(pin.time * 1000).toISOString(),
    content_hash: keccak256(stringToHex(stringify([what, value]))),
  }
  return { value, evidence: sources.map((source) => ({ source: `${source}: ${what}`, ...common })) }
}

type CallRequest = { to: Address; data: Hex; from?: Address; overrides?: object }

/** The result is empty if the call reverts. The block is named by hash (EIP-1898), so a reorg cannot substitute it. */
export async function call(view: View, what: string, { overrides, ...read }: CallRequest): Promise<Agreed<Hex>> {
  const params = [read, { blockHash: view.block.hash }, ...(overrides ? [overrides] : [])]
  return agreed(view, what, (await askAll(view.network, 'eth_call', params, bytes)).map(withReverts))
}

/** The address that a call returns, unless it is zero. */
export const addressFrom = async (view: View, what: string, read: CallRequest) =>
  addressOf((await call(view, what, read)).value)

async function amountFrom(view: View, what: string, token: Address, data: Hex): Promise<Observed<bigint>> {
  const { value, sources } = await call(view, what, { to: token, data })
  const amount = wordOf(value)
  if (amount === undefined) throw invalidParams(`${token} does not answer as an ERC-20 token on this chain.`)
  return observe(view, what, { value: amount, sources })
}

/** Reads a token balance, or the native balance if `token` is undefined. */
export async function readBalance(view: View, token: Address | undefined, holder: Address): Promise<Observed<bigint>> {
  const what = `the balance of ${holder} in ${token ?? 'the native asset'}`
  if (token) return amountFrom(view, what, token, erc20.balanceOf(holder))
  const answers = await askAll(view.network, 'eth_getBalance', [holder, { blockHash: view.block.hash }], uint256)
  return observe(view, what, agreed(view, what, answers))
}

export function readAllowance(view: View, token: Address, spender: Address): Promise<Observed<bigint>> {
  const data = erc20.allowance(view.account, spender)
  return amountFrom(view, `the allowance from ${view.account} to ${spender} in ${token}`, token, data)
}

/** Unless `isListed`, the `symbol` comes from the contract itself, and anyone can deploy a token with any symbol. */
export type Token = DirectoryEntry & { isListed: boolean }

export async function readToken(view: View, address: Address): Promise<Token> {
  const entry = view.directory.resolve(address, 'contract', 'token')
  if (entry.decimals !== undefined) return { ...entry, isListed: true }
  const ask = async (data: Hex) => (await call(view, `the token at ${address}`, { to: address, data })).value
  const [symbol, decimals] = await Promise.all([ask(erc20.symbol).then(readSymbol), ask(erc20.decimals).then(wordOf)])
  return { ...entry, symbol, decimals: plausibleDecimals(decimals), isListed: false }
}
