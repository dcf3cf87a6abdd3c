import { type Address, getAddress, type Hex, numberToHex, slice } from 'viem'
import { agree, askAll } from '../chain/rpc/network.ts'
import { accountQuery, hasCodeHash, type Query } from '../chain/simulate/probe.ts'
import { delegate, delegationPrefix, guardContracts, guardedCodeHash } from '../core/action/guard/contracts.ts'
import { bytes } from '../core/action/primitives.ts'
import { type ChainView, readMany } from './chain-view.ts'

// What the chain says of an account's EIP-7702 delegation, for display. A review reads it again, through every witness.

type Answers = (query: Query) => Hex

const codeHashOf = (answerTo: Answers, address: Address) => slice(answerTo(accountQuery(address)), 32, 64)

/** `answerTo` has the account's own query. Only a delegation to a contract other than the guard's costs another call. */
export async function delegateOf({ network, block }: ChainView, account: Address, answerTo: Answers) {
  const codeHash = codeHashOf(answerTo, account)
  if (!hasCodeHash(codeHash)) return undefined
  if (codeHash === guardedCodeHash) return delegate.address
  const answers = await askAll(network, 'eth_getCode', [account, numberToHex(block.number)], bytes)
  const code = agree(network.chain, "the account's code", answers)
  return code.startsWith(delegationPrefix) ? getAddress(slice(code, 3)) : undefined
}

/** `lacking` names the guard's contracts that are not on the chain, or have other code there. */
export async function readDelegation(view: ChainView, account: Address) {
  const addresses = [account, ...guardContracts.map(({ address }) => address)]
  const answerTo = await readMany(view, "the guard's contracts", addresses.map(accountQuery))
  const lacking = guardContracts.filter(({ address, codeHash }) => codeHashOf(answerTo, address) !== codeHash)
  return { delegate: await delegateOf(view, account, answerTo), lacking: lacking.map(({ name }) => name) }
}
