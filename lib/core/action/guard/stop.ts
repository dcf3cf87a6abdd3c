import { decodeErrorResult, type Hex, stringToHex } from 'viem'
import { amountOf } from '../amount-notation.ts'
import { accountAbi, type GuardedBatch } from './batch.ts'
import type { BalanceCheck } from './checks.ts'

/**
 * Why a guarded transaction reverted: it was `late`, a balance `broke` its check or was `unreadable` to the enforcer,
 * it `fell` below what its check lets leave before the calls began, or one of the action's own calls reverted.
 * `data` is what that step returned.
 */
export type Stop =
  | { kind: 'late' }
  | { kind: 'broke' | 'fell' | 'unreadable'; check: BalanceCheck; data: Hex }
  | { kind: 'call'; call: number; data: Hex }

const underflow = 0x11n

function decodeError(data: Hex) {
  try {
    return decodeErrorResult({ abi: accountAbi, data }) as { errorName: string; args: readonly unknown[] }
  } catch {
    return undefined
  }
}

/** An enforcer reverts so while a `beforeHook` of the account's has had no `afterHook`. */
export const isLocked = (revert: string) => revert.includes(stringToHex('enforcer-is-locked').slice(2))

/** The delegate says which step failed, so a contract cannot pass its own revert off as an enforcer's. */
export function stopOf({ checks, calls }: GuardedBatch, revert: Hex): Stop | undefined {
  const error = decodeError(revert)
  if (error?.errorName !== 'ExecuteError') return undefined
  const [step, data] = [Number(error.args[0]), error.args[1] as Hex]
  if (step === 0) return { kind: 'late' }
  const call = step - 1 - checks.length
  if (call >= 0 && call < calls.length) return { kind: 'call', call, data }
  const check = checks[call < 0 ? step - 1 : call - calls.length]
  if (!check) return undefined
  const inner = call >= 0 ? decodeError(data) : undefined
  if (/:(exceeded|insufficient)-balance/.test(String(inner?.args[0]))) return { kind: 'broke', check, data }
  // An afterHook subtracts what may leave from the balance that it noted, which underflows if that was less.
  const hasFallen = check.least < 0n && inner?.errorName === 'Panic' && inner.args[0] === underflow
  return { kind: hasFallen ? 'fell' : 'unreadable', check, data }
}

/** Amounts are in base units, because the requester and the journal get this sentence as well as the owner. */
export function describeStop(stop: Stop): string {
  if (stop.kind === 'late') return 'it would run after its expiry'
  if (stop.kind === 'call') return `call ${stop.call + 1} reverts`
  const { asset, holder, least } = stop.check
  if (stop.kind === 'unreadable') return `its enforcer cannot check the balance of ${asset}`
  if (stop.kind === 'fell')
    return `the account's balance has fallen below the ${amountOf(-least, asset)} that may leave`
  if (least > 0n) return `${holder} would gain less than ${amountOf(least, asset)}`
  return least === 0n
    ? `${asset} would leave the account, and none may`
    : `more than ${amountOf(-least, asset)} would leave the account`
}
