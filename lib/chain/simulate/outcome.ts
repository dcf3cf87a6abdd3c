import { decodeErrorResult, type Hex, keccak256, slice, stringToHex } from 'viem'
import type { Grant } from '../../core/action/action.ts'
import { amountOf } from '../../core/action/amount-notation.ts'
import { stringify } from '../../core/action/json.ts'
import { quote } from '../../core/action/parse.ts'
import type { Simulation } from '../../core/action/simulation.ts'
import { type ErrorLibrary, nameError, tokenErrors } from '../../core/decode/revert.ts'
import type { CallResult, Invalidity } from './witness.ts'

/** The measured effects of the calls according to one witness, or the reason why the calls fail. */
export type Outcome = { ok: true; simulation: Simulation; results: CallResult[]; draws?: Grant[][] } | Failure

/** `revert` is set if a call reverted with data. `call` is how the cause refers to that call. */
type Failure = { ok: false; cause: string; revert?: { call: string; data: Hex }; lacksGas?: boolean }

const invalidityCauses: Record<Invalidity, string> = {
  funds: 'The account cannot pay for the value and the network fee.',
  gas: 'A gas limit is too low for the call to start.',
  fee: "The fee cap is below the block's base fee, or below the tip.",
  block: 'The gas limit is more than a block can hold.',
}

export const invalid = (fault: Invalidity): Outcome => ({
  ok: false,
  cause: invalidityCauses[fault],
  lacksGas: fault === 'gas',
})

export const tooLarge: Outcome = {
  ok: false,
  cause: 'A balance would change by 2^255 or more, which the simulation hash cannot hold. Move a smaller amount.',
}

/** More than any error needs. A refusal is stored, so a contract must not be able to make it large. */
const maxRevertDigits = 2 + 2 * 4096

function revertReason(data: Hex): string {
  if (data === '0x') return 'with no reason'
  try {
    const { errorName, args } = decodeErrorResult({ abi: [], data }) as { errorName: string; args: readonly unknown[] }
    return errorName === 'Error' ? `with ${quote(String(args[0]), 200)}` : `with panic code ${args[0]}`
  } catch {
    const selector = data.slice(0, 10)
    return tokenErrors[selector] ?? `with the contract's own error ${selector}`
  }
}

/** The outcome that describes the first failed call, or undefined if every call succeeded. */
export function findRevert(results: CallResult[], gasLimits: (bigint | undefined)[]): Outcome | undefined {
  const index = results.findIndex(({ status }) => !status)
  const result = results[index]
  if (!result) return undefined
  const call = results.length === 1 ? 'The call' : `Call ${index + 1} of ${results.length}`
  const limit = gasLimits[index]
  // When an inner call runs out of gas, each caller still keeps a 64th (EIP-150), so the test is 95% of the limit.
  const ranOutOfGas = limit !== undefined && result.returnData === '0x' && result.gasUsed * 100n >= limit * 95n
  const how = ranOutOfGas
    ? `runs out of gas at its limit of ${limit}, or meets an invalid instruction`
    : `reverts ${revertReason(result.returnData)}`
  const data = result.returnData
  const revert = data !== '0x' && data.length <= maxRevertDigits ? { call, data } : undefined
  return { ok: false, cause: `${call} ${how}.`, revert, lacksGas: ranOutOfGas }
}

/** Gives a contract's own error its name and arguments, if the owner has imported an ABI that declares it. */
export async function withErrorNamed(outcome: Outcome, library?: ErrorLibrary): Promise<Outcome> {
  if (outcome.ok || !outcome.revert || !library) return outcome
  const named = await nameError(outcome.revert.data, library)
  return named
    ? { ...outcome, cause: `${outcome.revert.call} reverts with the contract's own error ${named}.` }
    : outcome
}

/**
 * Two witnesses agree if their outcomes have the same key. The key omits gas, which clients count differently on some
 * chains. It also omits the cause of a failure, because each client reports whichever cause it meets first.
 */
export function comparisonKey(outcome: Outcome): string {
  if (!outcome.ok) return stringify('fails')
  return stringify([outcome.simulation, outcome.results.map(({ returnData, logs }) => [returnData, logs])])
}

function effectsOf({ steps }: Simulation): string[] {
  return steps.flatMap(({ movements, grants }) => [
    ...movements.map(({ asset, holder, change }) => `${holder}: ${change > 0n ? '+' : ''}${amountOf(change, asset)}`),
    ...grants.map(({ asset, spender, amount }) => `${spender} may take ${amountOf(amount, asset)}`),
  ])
}

function fingerprintLine(outcome: Outcome): string {
  return `Logs and return data: ${slice(keccak256(stringToHex(comparisonKey(outcome))), 0, 8)}`
}

export function describeOutcome(outcome: Outcome): string {
  if (!outcome.ok) return outcome.cause
  return ['Succeeds.', ...effectsOf(outcome.simulation), fingerprintLine(outcome)].join('\n')
}

/** Describes only the effects on which the witnesses differ, so that the owner need not search for them. */
export function describeDifference(outcome: Outcome, all: Outcome[]): string {
  if (!outcome.ok) return outcome.cause
  const allEffects = all.flatMap((each) => (each.ok ? [effectsOf(each.simulation)] : []))
  const differing = effectsOf(outcome.simulation).filter((effect) =>
    allEffects.some((effects) => !effects.includes(effect)),
  )
  const differsOnlyInOutput = all.every(({ ok }) => ok) && new Set(allEffects.map(String)).size === 1
  if (differsOnlyInOutput) return `Succeeds, with the same balances.\n${fingerprintLine(outcome)}`
  return ['Succeeds.', ...differing].join('\n')
}
