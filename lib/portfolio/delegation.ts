import { type Address, getAddress, slice, zeroAddress } from 'viem'
import { delegateAt } from '../chain/rpc/delegate.ts'
import { accountQuery, hasCodeHash } from '../chain/simulate/probe.ts'
import { delegate, delegationPrefix, guardContracts, guardedCodeHash } from '../core/action/guard/contracts.ts'
import { type Reader, read } from '../storage/database.ts'
import { type GuardScope, hasGuard } from '../storage/settings/guards.ts'
import { type ChainView, readMany } from './chain-view.ts'
import { listEarlier } from './payment.ts'
import type { Answers } from './sweep.ts'

// What the chain says of an account's EIP-7702 delegation, for display. A review reads it again, through every witness.

const codeHashOf = (answerTo: Answers, address: Address) => slice(answerTo(accountQuery(address)), 32, 64)

async function delegateOf({ network, block }: ChainView, account: Address, answerTo: Answers) {
  const codeHash = codeHashOf(answerTo, account)
  if (!hasCodeHash(codeHash)) return undefined
  return codeHash === guardedCodeHash ? delegate.address : delegateAt(network, account, block.number)
}

/** `lacking` names the guard's contracts that are not on the chain, or have other code there. */
export type Delegation = { delegate?: Address; lacking: string[] }

/** The first of them also gives the account's balance. */
export const delegationQueries = (account: Address) =>
  [account, ...guardContracts.map(({ address }) => address)].map(accountQuery)

const lackingIn = (answerTo: Answers) =>
  guardContracts.filter(({ address, codeHash }) => codeHashOf(answerTo, address) !== codeHash).map(({ name }) => name)

export async function readDelegation(view: ChainView, account: Address): Promise<Delegation> {
  const answerTo = await readMany(view, "the guard's contracts", delegationQueries(account))
  return { delegate: await delegateOf(view, account, answerTo), lacking: lackingIn(answerTo) }
}

/** From a sweep's answers to `delegationQueries`, which hold the start of the account's code. */
export function delegationIn(answerTo: Answers, account: Address): Delegation {
  if (!hasCodeHash(codeHashOf(answerTo, account))) return { lacking: [] }
  const code = slice(answerTo(accountQuery(account)), 64)
  const delegate = code.startsWith(delegationPrefix) ? getAddress(slice(code, 3)) : undefined
  return { delegate, lacking: lackingIn(answerTo) }
}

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
