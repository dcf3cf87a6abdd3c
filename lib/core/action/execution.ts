import { type Address, zeroAddress } from 'viem'
import { type Action, type Call, maxFeeOf } from './action.ts'
import { encodeBatch, type GuardedBatch } from './guard/batch.ts'
import { type Checkable, checksOf } from './guard/checks.ts'
import { delegate } from './guard/contracts.ts'
import { type Guard, type GuardTerms, matchesTerms } from './guard/terms.ts'
import { planSequential, type Transaction } from './plan.ts'
import { Refusal } from './refusal.ts'

// How an action is carried out. docs/protocol.md describes this file, and `countersign verify` runs it.

/**
 * `sequential` is one transaction for each call, `guarded` is one for all of them between checks of the bounds, and
 * `delegation` is one that also carries an EIP-7702 authorisation. `sent` has one call for each transaction.
 */
export type Execution = { sent: Call[] } & (
  | { kind: 'sequential' }
  | { kind: 'guarded'; batch: GuardedBatch }
  | { kind: 'delegation'; delegate: Address }
)

/** A call whose signature is not known has its selector for a method, even if a built-in decoder reads it. */
export const isUnnamed = ({ method }: Pick<Call, 'method'>) => method.startsWith('0x')

/** The delegate can call, but cannot deploy. */
export const canBeGuarded = (calls: Pick<Call, 'target'>[]) => calls.every(({ target }) => target !== zeroAddress)

/** Whether the guard adds something: atomicity, or a check of a bound that nothing else keeps. */
export function isWrapped(action: Checkable, terms: GuardTerms): boolean {
  const [call, ...rest] = action.calls
  if (!call || terms.delegate || !canBeGuarded(action.calls)) return false
  if (rest.length > 0 || isUnnamed(call)) return true
  const isPlain = terms.plain.some(({ target, method }) => target === call.target && method === call.method)
  return !isPlain && checksOf(action, { terms, caps: [] }).length > 0
}

/** The transaction that carries an authorisation needs a call. The delegate ignores this one. */
export const delegationCall = { target: delegate.address, value: 0n, calldata: '0x' } as const

/** Only the owner delegates, to the guard or to nobody, and in a transaction that does nothing else. */
function mayDelegate({ requester, calls: [call, ...rest] }: Action, to: Address): boolean {
  const isEmpty = call?.target === delegationCall.target && call.value === 0n && call.calldata === '0x'
  return requester === 'owner' && isEmpty && rest.length === 0 && (to === delegate.address || to === zeroAddress)
}

/** It throws unless `guard` has the terms that the action's hash covers, so a guarded action is never sent unguarded. */
export function executionOf(action: Action, guard: Guard | undefined): Execution {
  const { account, calls, expires_at, policy_version } = action
  if (
    !matchesTerms(policy_version, guard?.terms) ||
    (guard?.terms.delegate && !mayDelegate(action, guard.terms.delegate))
  )
    throw new Refusal('HASH_MISMATCH', "The guard's terms are not those that the action's policy_version names.")
  if (!guard) return { kind: 'sequential', sent: calls }
  const { terms } = guard
  const { base, per_call, per_check, cap } = terms.gas
  if (terms.delegate) {
    const sent = calls.map((call) => ({ ...call, gas_limit: call.gas_limit + base }))
    return { kind: 'delegation', sent, delegate: terms.delegate }
  }
  if (!isWrapped(action, terms)) return { kind: 'sequential', sent: calls }
  const batch = { deadline: Math.max(1, expires_at + terms.clock_offset), checks: checksOf(action, guard), calls }
  const gas = calls.reduce(
    (total, { gas_limit }) => total + gas_limit + per_call,
    base + per_check * batch.checks.length,
  )
  const method = 'executeBatch((address,uint256,bytes)[])'
  const sent = [{ target: account, value: 0n, method, calldata: encodeBatch(batch), gas_limit: Math.min(gas, cap) }]
  return { kind: 'guarded', sent, batch }
}

/** The most that the transactions can cost in fees. */
export const maxFeeUnder = (action: Action, { sent }: Execution) => maxFeeOf({ ...action, calls: sent })

/** The only source of what is signed. */
export function planExecution(
  action: Action,
  execution: Execution,
  block: { baseFee: bigint | undefined },
): Transaction[] {
  const { transactions } = planSequential({ ...action, calls: execution.sent }, block)
  if (execution.kind !== 'delegation') return transactions
  // The sender's nonce has already risen when its own authorisation is applied.
  const authorization = { chainId: action.chain_id, address: execution.delegate, nonce: action.nonce + 1 }
  return transactions.map((transaction) => ({ ...transaction, authorization }))
}
