import { type Address, getAddress, numberToHex, slice } from 'viem'
import { delegationPrefix } from '../../core/action/guard/contracts.ts'
import { bytes } from '../../core/action/primitives.ts'
import { agree, askAll, type Network } from './network.ts'

/** The contract that the account has delegated to under EIP-7702, if any. */
export async function delegateAt(network: Network, account: Address, block: number): Promise<Address | undefined> {
  const answers = await askAll(network, 'eth_getCode', [account, numberToHex(block)], bytes)
  const code = agree(network.chain, "the account's code", answers)
  return code.startsWith(delegationPrefix) ? getAddress(slice(code, 3)) : undefined
}
