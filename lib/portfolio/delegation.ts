import { type Address, type Hex, slice, zeroAddress } from 'viem'
import { delegateAt } from '../chain/rpc/delegate.ts'
import { accountQuery, hasCodeHash, type Query } from '../chain/simulate/probe.ts'
import { delegate, guardContracts, guardedCodeHash } from '../core/action/guard/contracts.ts'
import { type Reader, read } from '../storage/database.ts'
import { type GuardScope, hasGuard } from '../storage/settings/guards.ts'
import { type ChainView, readMany } from './chain-view.ts'
import { listEarlier } from './payment.ts'

// What the chain says of an account's EIP-7702 delegation, for display. A review reads it again, through every witness.

type Answers = (query: Query) => Hex

const codeHashOf = (answerTo: Answers, address: Address) => slice(answerTo(accountQuery(address)), 32, 64)

async function delegateOf({ network, block }: ChainView, account: Address, answerTo: Answers) {
  const codeHash = codeHashOf(answerTo, account)
  if (!hasCodeHash(codeHash)) return undefined
  return codeHash === guardedCodeHash ? delegate.address : delegateAt(network, account, block.number)
}

/** `lacking` names the guard's contracts that are not on the chain, or have other code there. */
export type Delegation = { delegate?: Address; lacking: string[] }

export async function readDelegation(view: ChainView, account: Address): Promise<Delegation> {
  const addresses = [account, ...guardContracts.map(({ address }) => address)]
  const answerTo = await readMany(view, "the guard's contracts", addresses.map(accountQuery))
  const lacking = guardContracts.filter(({ address, codeHash }) => codeHashOf(answerTo, address) !== codeHash)
  return { delegate: await delegateOf(view, account, answerTo), lacking: lacking.map(({ name }) => name) }
}

/** For one who has read the account's balance, whose answer has its code hash. With no code, nothing more is asked. */
export const delegationAfter = async (view: ChainView, account: Address, answerTo: Answers): Promise<Delegation> =>
  hasCodeHash(codeHashOf(answerTo, account)) ? readDelegation(view, account) : { lacking: [] }

/** The change of delegation that waits for the owner's answer, or to be mined. */
export async function pendingChange(reader: Reader, { chainId, account }: GuardScope) {
  for (const { id, subject, delivery } of await listEarlier(reader, chainId, account)) {
    const to = subject.kind === 'action' && (subject.guard ?? subject.draft)?.delegate
    if (to) return { id, turnsOn: to !== zeroAddress, isSent: delivery !== undefined }
  }
  return undefined
}

/** Read it before the chain. It follows a mined transaction, so it is then never ahead of what the chain says. */
export const guardSetting = (scope: GuardScope) =>
  read(async (reader) => ({ isOn: await hasGuard(reader, scope), pending: await pendingChange(reader, scope) }))
