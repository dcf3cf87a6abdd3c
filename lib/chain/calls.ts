import { type Address, type Hex, numberToHex } from 'viem'
import { bytes } from '../action/primitives.ts'
import { type Answer, agree, askAll, type Network } from './network.ts'

const revertMessage = /revert|evm error|invalid opcode|invalid jump|out of gas|write protection|stack underflow/i

/** Nodes report a failed call as an error, each in its own words. It is an answer all the same. */
export function withReverts(answer: Answer<Hex>): Answer<Hex> {
  const reverted = answer.status === 'error' && (answer.code === 3 || revertMessage.test(answer.message))
  return reverted ? { status: 'ok', value: '0x', from: answer.from } : answer
}

export type Read = { to: Address; data: Hex; gas?: Hex; block: number; overrides?: object }

/** What a call returns at a block, by every RPC that answers. Empty if it reverts. */
export async function agreedCall(network: Network, what: string, { block, overrides, ...call }: Read): Promise<Hex> {
  const params = [call, numberToHex(block), ...(overrides ? [overrides] : [])]
  return agree(network.chain, what, (await askAll(network, 'eth_call', params, bytes)).map(withReverts))
}
