import { consensusOf } from '../../chain/simulate/consensus.ts'
import type { Action } from '../../core/action/action.ts'
import { assetParts, collectionOf } from '../../core/action/asset.ts'
import { balanceFor, checkOn } from '../../core/action/guard/checks.ts'
import { assetsMoved, type Movement, type Step } from '../../core/action/simulation.ts'
import { type Evidence, isSpentLater, legsOf } from '../../core/decode/limits.ts'
import { isUnknownCall, opaque } from '../../core/decode/reading.ts'
import { unknownFunction } from '../../core/decode/unnamed.ts'
import { evidenceOf } from '../exposure.ts'
import type { ActionEffects, EffectFacts } from '../facts.ts'

// Part of check 10. A call that nothing names passes only if its effects are all seen, and the guard holds each of them.
// Each function here returns the condition that fails, in words.

const untraced = "Countersign's own EVM could not run it"
const allowance = ({ asset, spender }: Step['grants'][number]) => `it lets ${spender} take ${asset}`
const record = ({ contract }: { contract: string }) => `it changes a record of the account in ${contract}`

function whyUnheld({ receive_min }: Action, evidence: Evidence, call: number, { asset, holder, change }: Movement) {
  const bounds = receive_min.filter(({ recipient, amount }) => recipient === holder && amount > 0n)
  const isDue = (due: string | undefined) => bounds.some((bound) => bound.asset === due)
  // A mint is bounded by a count, so its card promises no id.
  if (assetParts(asset).standard === 'erc721' && (change < 0n || isDue(asset)))
    return `it moves ${asset}, and the guard can only count a collection's tokens`
  // Nothing can take more of the native asset than the calls' values.
  if (asset === 'native' && change < 0n) return undefined
  const balance = balanceFor(asset) ?? asset
  const isBound = change < 0n || isDue(balance) || isSpentLater(legsOf(evidence, asset, holder), call)
  return isBound && checkOn(evidence.checks, balance, holder)
    ? undefined
    : `the guard would not hold ${asset} to a bound`
}

/** An allowance that another call of the action gives is safe only if the guard checks all that it opens. */
function whyGrantIsOpen({ action, guard }: ActionEffects) {
  const unchecked = guard?.gaps?.assets.map((asset) => collectionOf(asset))
  const open = action.grant_max.find(({ asset }) => unchecked?.includes(asset))
  return open && `the action lets ${open.spender} take ${open.asset}, and the guard cannot check all that is held of it`
}

function whyCallFails(effects: ActionEffects, evidence: Evidence, call: number) {
  const { action, debts } = effects
  const [step, records] = [evidence.simulation.steps[call], evidence.records?.[call]]
  if (!evidence.checks) return 'this action would not run under the guard'
  if (!step || !records) return untraced
  const moved = step.movements.filter(({ holder }) => holder === action.account)
  return [
    ...step.grants.map(allowance),
    ...moved.map((movement) =>
      debts.includes(movement.asset)
        ? `it changes a debt, ${movement.asset}, which the guard cannot cap`
        : whyUnheld(action, evidence, call, movement),
    ),
    ...records.map(record),
    whyGrantIsOpen(effects),
  ].find(Boolean)
}

/** The guarded transaction is one step, so whatever it does beyond the calls run one by one counts as the unnamed call's. */
function whyRunFails({ chain, guard }: ActionEffects, { account, simulation, records = [] }: Evidence) {
  const outcome = guard?.run && consensusOf(chain, guard.run.witnesses).outcome
  // The guard's own check refuses a run that fails.
  if (!outcome?.ok) return undefined
  if (!guard?.run?.records) return untraced
  const granted = simulation.steps.flatMap(({ grants }) => grants)
  const changed = records.flat().map(({ contract }) => contract)
  const moved = assetsMoved(simulation, account).map((asset) => collectionOf(asset))
  const cause = [
    ...outcome.simulation.steps
      .flatMap(({ grants }) => grants)
      .filter(({ asset, spender, amount }) =>
        granted.every((each) => each.asset !== asset || each.spender !== spender || each.amount < amount),
      )
      .map(allowance),
    ...assetsMoved(outcome.simulation, account)
      .filter((asset) => !moved.includes(collectionOf(asset)))
      .map((asset) => `it also moves ${asset}`),
    ...guard.run.records
      .flat()
      .filter(({ contract }) => !changed.includes(contract))
      .map(record),
  ][0]
  return cause && `as a guarded transaction ${cause}`
}

export function unnamedCallsAreHeld({ effects }: EffectFacts): void {
  if (effects.kind !== 'action' || !effects.readings.some(isUnknownCall)) return
  // At approval a later check refuses a revert.
  if (!consensusOf(effects.chain, effects.witnesses).outcome.ok) return
  // It is what the calls do now that counts, and not what the card showed.
  const evidence = evidenceOf({ ...effects, approvedSimulation: undefined })
  for (const why of [whyCallFails, whyRunFails]) {
    for (const [call, reading] of effects.readings.entries()) {
      const cause = isUnknownCall(reading) && why(effects, evidence, call)
      if (!cause) continue
      throw opaque(
        `${unknownFunction(reading.method, reading.target)} Nor can it go by the effects: ${cause}.`,
        reading.unread,
      )
    }
  }
}
