import { type Address, type Hex, keccak256, pad, stringToHex } from 'viem'
import type { DraftCall } from '../chain/bind/draft.ts'
import { type Answer, agree, askAll, type Network, withReverts } from '../chain/rpc/network.ts'
import { addressOf, erc20, plausibleDecimals, readSymbol, wordOf } from '../chain/rpc/tokens.ts'
import { probeAddress } from '../chain/simulate/probe.ts'
import { stringify } from '../core/action/json.ts'
import { bytes, uint256 } from '../core/action/primitives.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import type { Context } from './client.ts'
import type { Directory, DirectoryEntry } from './directory.ts'
import { type Read, readAfter } from './earlier.ts'
import type { Pinned } from './pin.ts'

/** What a builder works from: one chain at the pinned block, with one account and its directory. */
export type View = Pinned & {
  network: Network
  context: Context
  account: Address
  directory: Directory
  /** The calls of a list's earlier lines. Balances, allowances and prices are read as they leave them. */
  earlier?: DraftCall[]
}

/** Records which source gave a value, at which block and when. It can be passed to the wallet as a note. */
export type Evidence = { source: string; version: string; retrieved_at: string; content_hash: Hex }

export type Observed<Value> = { value: Value; evidence: Evidence[] }

/** A value on which all answering sources agreed, and the names of those sources. */
export type Agreed<Value> = { value: Value; sources: string[] }

function agreed<Value>({ network }: View, what: string, answers: Answer<Value>[]): Agreed<Value> {
  const sources = answers.filter(({ status }) => status === 'ok').map(({ from }) => from)
  return { value: agree(network.chain, what, answers), sources }
}

export function observe<Value>(
  { pin, earlier }: View,
  asked: string,
  { value, sources }: Agreed<Value>,
): Observed<Value> {
  const what = earlier?.length ? `${asked}, after call ${earlier.length}` : asked
  const common = {
    version: `chain ${pin.chain_id}, block ${pin.block}, ${pin.block_hash}`,
    retrieved_at: new Date(pin.time * 1000).toISOString(),
    content_hash: keccak256(stringToHex(stringify([what, value]))),
  }
  return { value, evidence: sources.map((source) => ({ source: `${source}: ${what}`, ...common })) }
}

const maxEvidence = 32

/** Drops repeats. If more entries remain than a request may carry, the last stands for all the rest, by their hash. */
export function fitEvidence(all: Evidence[]): Evidence[] {
  const distinct = [...new Map(all.map((entry) => [entry.source + entry.content_hash, entry])).values()]
  const rest = distinct.slice(maxEvidence - 1)
  if (!rest[0] || rest.length === 1) return distinct
  const content_hash = keccak256(stringToHex(stringify(rest)))
  return [...distinct.slice(0, maxEvidence - 1), { ...rest[0], source: `${rest.length} more answers`, content_hash }]
}

/** The result is empty if the call reverts. The block is named by hash (EIP-1898), so a reorg cannot substitute it. */
export async function call(view: View, what: string, { overrides, ...read }: Read): Promise<Agreed<Hex>> {
  const params = [read, { blockHash: view.block.hash }, ...(overrides ? [overrides] : [])]
  return agreed(view, what, (await askAll(view.network, 'eth_call', params, bytes)).map(withReverts))
}

/** Like `call`, for an answer that the earlier lines of a list can change. */
export async function callInTurn(view: View, what: string, read: Read): Promise<Agreed<Hex>> {
  return view.earlier?.length ? agreed(view, what, await readAfter(view, view.earlier, read)) : call(view, what, read)
}

/** The address that a call returns, unless it is zero. */
export const addressFrom = async (view: View, what: string, read: Read) =>
  addressOf((await call(view, what, read)).value)

async function amountFrom(view: View, what: string, read: Read): Promise<Observed<bigint>> {
  const { value, sources } = await callInTurn(view, what, read)
  const amount = wordOf(value)
  if (amount === undefined) throw invalidParams(`${read.to} does not answer as an ERC-20 token on this chain.`)
  return observe(view, what, { value: amount, sources })
}

/** Returns the native balance of the address that is its input. It exists only in a state override. */
const balanceReader = {
  to: probeAddress,
  overrides: { [probeAddress]: { code: '0x6000353160005260206000f3' as const } },
}

/** Reads a token balance, or the native balance if `token` is undefined. */
export async function readBalance(view: View, token: Address | undefined, holder: Address): Promise<Observed<bigint>> {
  const what = `the balance of ${holder} in ${token ?? 'the native asset'}`
  if (token) return amountFrom(view, what, { to: token, data: erc20.balanceOf(holder) })
  if (view.earlier?.length) return amountFrom(view, what, { ...balanceReader, data: pad(holder) })
  const answers = await askAll(view.network, 'eth_getBalance', [holder, { blockHash: view.block.hash }], uint256)
  return observe(view, what, agreed(view, what, answers))
}

export function readAllowance(view: View, token: Address, spender: Address): Promise<Observed<bigint>> {
  const data = erc20.allowance(view.account, spender)
  return amountFrom(view, `the allowance from ${view.account} to ${spender} in ${token}`, { to: token, data })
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
