import {
  type Address,
  encodeFunctionData,
  erc20Abi,
  getAddress,
  type Hex,
  keccak256,
  maxUint160,
  numberToHex,
  stringToHex,
} from 'viem'
import { stringify } from '../action/json.ts'
import { bytes, uint256 } from '../action/primitives.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { withReverts } from '../chain/calls.ts'
import { type Answer, agree, askAll, type Network } from '../chain/network.ts'
import { readSymbol, wordOf } from '../chain/tokens.ts'
import type { Directory, DirectoryEntry } from './directory.ts'
import type { Pinned } from './pin.ts'

/** One chain at one block, as one account may use it. */
export type View = Pinned & { network: Network; account: Address; directory: Directory }

/** Who said something, of which block, and when. It can be passed to the wallet as a note. */
export type Evidence = { source: string; version: string; retrieved_at: string; content_hash: Hex }

export type Observed<Value> = { value: Value; evidence: Evidence[] }

/** What every source that answered said, and their names. */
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

type Read = { to: Address; data: Hex; from?: Address; overrides?: object }

/** Empty if the call reverts. The block is named by its hash (EIP-1898), so a reorg cannot put another in its place. */
export async function call(view: View, what: string, { overrides, ...read }: Read): Promise<Agreed<Hex>> {
  const params = [read, { blockHash: view.block.hash }, ...(overrides ? [overrides] : [])]
  return agreed(view, what, (await askAll(view.network, 'eth_call', params, bytes)).map(withReverts))
}

/** The address that a call returns, unless it is zero. */
export async function addressFrom(view: View, what: string, read: Read): Promise<Address | undefined> {
  const word = wordOf((await call(view, what, read)).value)
  return word && word <= maxUint160 ? getAddress(numberToHex(word, { size: 20 })) : undefined
}

async function amountFrom(view: View, what: string, token: Address, data: Hex): Promise<Observed<bigint>> {
  const { value, sources } = await call(view, what, { to: token, data })
  const amount = wordOf(value)
  if (amount === undefined) throw invalidParams(`${token} does not answer as an ERC-20 token on this chain.`)
  return observe(view, what, { value: amount, sources })
}

/** Without a token, of the native asset. */
export async function readBalance(view: View, token: Address | undefined, holder: Address): Promise<Observed<bigint>> {
  const what = `the balance of ${holder} in ${token ?? 'the native asset'}`
  if (token)
    return amountFrom(
      view,
      what,
      token,
      encodeFunctionData({ abi: erc20Abi, functionName: 'balanceOf', args: [holder] }),
    )
  const answers = await askAll(view.network, 'eth_getBalance', [holder, { blockHash: view.block.hash }], uint256)
  return observe(view, what, agreed(view, what, answers))
}

export function readAllowance(view: View, token: Address, spender: Address): Promise<Observed<bigint>> {
  const data = encodeFunctionData({ abi: erc20Abi, functionName: 'allowance', args: [view.account, spender] })
  return amountFrom(view, `the allowance from ${view.account} to ${spender} in ${token}`, token, data)
}

/** Where no list has the token, `symbol` is the contract's own text, and anyone can make one with any. */
export type Token = DirectoryEntry & { isListed: boolean }

export async function readToken(view: View, address: Address): Promise<Token> {
  const entry = view.directory.resolve(address, 'contract', 'token')
  if (entry.decimals !== undefined) return { ...entry, isListed: true }
  async function ask(functionName: 'symbol' | 'decimals') {
    const data = encodeFunctionData({ abi: erc20Abi, functionName })
    return (await call(view, `the token at ${address}`, { to: address, data })).value
  }
  const [symbol, decimals] = await Promise.all([ask('symbol').then(readSymbol), ask('decimals').then(wordOf)])
  return {
    ...entry,
    symbol,
    decimals: decimals !== undefined && decimals <= 77n ? Number(decimals) : undefined,
    isListed: false,
  }
}
