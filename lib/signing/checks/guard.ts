import { zeroAddress } from 'viem'
import { consensusOf, requireAgreement, requireQuorum } from '../../chain/simulate/consensus.ts'
import type { Outcome } from '../../chain/simulate/outcome.ts'
import { handoversIn } from '../../core/action/account-records.ts'
import { debtCapsOf, describeBreach, findBreach } from '../../core/action/bounds.ts'
import type { GuardedBatch } from '../../core/action/guard/batch.ts'
import { lackIn, roundingLackIn } from '../../core/action/guard/lack.ts'
import { describeStop, isLocked, stopOf } from '../../core/action/guard/stop.ts'
import { matchesTerms } from '../../core/action/guard/terms.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { unnamedHandovers } from '../../core/card/records.ts'
import { quorumOf } from '../../core/policy/document.ts'
import { owner } from '../../storage/review.ts'
import { evidenceOf, rulesOf } from '../exposure.ts'
import { type EffectFacts, type RequestFacts, readsHead } from '../facts.ts'

// The guard is there, its terms leave nothing out, and the transaction that will be signed keeps the bounds.

const bindAgain = 'Get the context again, and bind the action anew.'

/** Part of check 7. A requester cannot opt out of the guard by cutting its terms off the policy version. */
export function termsAreTheWallets(facts: RequestFacts): void {
  if (facts.kind !== 'action') return
  const { action, guard, hasGuard, scope } = facts
  const fitsSetting = guard?.delegate ? scope.requester === owner : hasGuard === (guard !== undefined)
  if (fitsSetting && matchesTerms(action.policy_version, guard)) return
  throw new Refusal('POLICY_CHANGED', `policy_version does not name this account's guard as it is now. ${bindAgain}`)
}

const unavailable = (message: string) => new Refusal('GUARD_UNAVAILABLE', message)

export function guardIsInPlace({ effects }: EffectFacts): void {
  const state = effects.kind === 'action' && effects.guard?.state
  if (!state) return
  const { execution, chain, pinned } = effects
  if (execution.kind === 'delegation' && pinned.baseFee === undefined)
    throw unavailable(`${chain.name} does not have EIP-7702, so an account cannot delegate there.`)
  if (execution.kind === 'delegation' && execution.delegate === zeroAddress) return
  if (state.altered.length > 0)
    throw unavailable(`On ${chain.name}, the code of ${state.altered.join(', ')} is not the one that the guard needs.`)
  if (state.missing.length > 0)
    throw unavailable(`${chain.name} lacks contracts that the guard needs: ${state.missing.join(', ')}.`)
  if (execution.kind === 'delegation' || state.delegation === 'guard') return
  const fact = state.delegation === 'none' ? 'its delegation has been removed' : 'it has delegated to another contract'
  throw unavailable(`The guard is on for this account, but on ${chain.name} ${fact}.`)
}

/** A requester may submit under terms that the wallet chose for other calls, or before an allowance was known. */
export function termsSuffice({ effects }: EffectFacts): void {
  if (effects.kind !== 'action' || !effects.guard?.needed) return
  const { action, guard } = effects
  const { terms, needed = terms } = guard
  const { simulation } = evidenceOf(effects)
  const lack = lackIn(action, terms, needed) ?? roundingLackIn(action, terms, needed, simulation)
  if (lack) throw new Refusal('POLICY_CHANGED', `Under this policy_version ${lack}. ${bindAgain}`)
}

function causeOf(batch: GuardedBatch, outcome: Extract<Outcome, { ok: false }>): string {
  const stop = outcome.revert && stopOf(batch, outcome.revert.data)
  const moreGas = 'If it lacks gas, give a call a higher gas limit.'
  if (!stop) return `As one guarded transaction it fails. ${outcome.cause}${outcome.lacksGas ? ` ${moreGas}` : ''}`
  if (stop.kind === 'late') return `The guard would stop it: ${describeStop(stop)}. Make the request again.`
  if (stop.kind === 'unreadable' && isLocked(stop.data))
    return `The guard's check of ${stop.check.asset} is locked, because this account once called its enforcer's beforeHook without afterHook. Call afterHook with the same arguments from the wallet that did so, or remove the guard in Settings.`
  const how = stop.kind === 'call' ? 'As one guarded transaction it fails' : 'The guard would stop it'
  return `${how}: ${describeStop(stop)}.${stop.data === '0x' ? ` ${moreGas}` : ''}`
}

/** No enforcer sees an allowance or a record, so a contract must not change more of those when it runs guarded. */
export function guardedRunKeepsBounds(facts: EffectFacts): void {
  const { effects, phase } = facts
  if (effects.kind !== 'action' || effects.execution.kind !== 'guarded' || !effects.guard?.run) return
  const { action, chain, debts, execution } = effects
  const { witnesses, records } = effects.guard.run
  requireAgreement(chain, witnesses)
  requireQuorum(chain, witnesses, quorumOf(rulesOf(facts)))
  const refuse = (cause: string) => new Refusal(readsHead(phase) ? 'STATE_CHANGED' : 'SIMULATION_FAILED', cause)
  const { outcome, ownEvmCause } = consensusOf(chain, witnesses)
  if (!outcome.ok) throw refuse(causeOf(execution.batch, outcome))
  if (effects.records && !records) {
    const message = `Countersign's own EVM could not run the guarded transaction: ${ownEvmCause ?? 'it gave no trace'}.`
    throw new Refusal('SIMULATION_UNAVAILABLE', message)
  }
  const evidence = evidenceOf(effects)
  const debt_max = debtCapsOf(debts, action.account, evidence.simulation)
  const breach = findBreach({ ...action, debt_max }, outcome.simulation)
  if (breach) throw refuse(`As one guarded transaction it does something else: ${describeBreach(breach)}.`)
  const shown = new Set(handoversIn(effects.records).map(({ contract, party }) => contract + party))
  const unshown = unnamedHandovers({ ...evidence, records }).find(({ contract, party }) => !shown.has(contract + party))
  if (unshown)
    throw refuse(
      `Only as a guarded transaction, it gives ${unshown.party} a record of the account in ${unshown.contract}.`,
    )
}
