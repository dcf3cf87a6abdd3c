import { deriveBounds } from '../../chain/bind/bounds.ts'
import { requireAgreement, requireQuorum } from '../../chain/simulate/consensus.ts'
import { amountOf } from '../../core/action/amount-notation.ts'
import { isFungible } from '../../core/action/asset.ts'
import { debtCapsOf, findBreach, maxLeewayBps } from '../../core/action/bounds.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { evidenceFrom } from '../../core/decode/fit.ts'
import { namedBy } from '../../core/decode/limits.ts'
import { quorumOf } from '../../core/policy/document.ts'
import { rulesOf } from '../exposure.ts'
import type { EffectFacts } from '../facts.ts'

const safesOf = ({ effects }: EffectFacts) => (effects.kind === 'policyChange' ? [] : effects.safes)

/** Checks 11 and 12, for the run of each Safe. */
export function safeWitnessesAgree(facts: EffectFacts): void {
  for (const { chain, witnesses } of safesOf(facts)) {
    requireAgreement(chain, witnesses)
    requireQuorum(chain, witnesses, quorumOf(rulesOf(facts)))
  }
}

/** An action has no bounds for a Safe's assets, so they are derived from what the card showed. */
export function safesDoAsShown(facts: EffectFacts): void {
  for (const { safe, readings, simulation, failure, debts } of safesOf(facts)) {
    const shown = facts.approved?.safeSimulations?.[safe]
    if (!shown) continue
    const changed = `The chain has changed since the transaction of the Safe ${safe} was simulated`
    if (!simulation) throw new Refusal('STATE_CHANGED', `${changed}. ${failure}`)
    const payees = namedBy(readings).receive_min
    const holders = [safe, ...payees.map(({ recipient }) => recipient)]
    const bounds = deriveBounds(evidenceFrom(safe, readings, shown, payees), holders, [], maxLeewayBps)
    // A mint may give another token id each time, and a debt gets a cap instead of a minimum.
    const receive_min = bounds.receive_min.filter(({ asset }) => isFungible(asset) && !debts.includes(asset))
    const breach = findBreach(
      { ...bounds, receive_min, debt_max: debtCapsOf(debts, safe, shown), account: safe },
      simulation,
    )
    if (!breach) continue
    const { kind, party, actual, asset } = breach
    const does = { send: 'would send', receive: 'would gain only', grant: 'would be allowed', debt: 'would owe' }[kind]
    throw new Refusal('STATE_CHANGED', `${changed}: ${party} ${does} ${amountOf(actual, asset)}.`)
  }
}
