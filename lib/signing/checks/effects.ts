import { consensusOf, requireAgreement, requireQuorum, requireSuccess } from '../../chain/simulate/consensus.ts'
import type { Action } from '../../core/action/action.ts'
import { amountOf } from '../../core/action/amount-notation.ts'
import { debtCapsOf, describeBreach, findBreach, slippageOf } from '../../core/action/bounds.ts'
import { checkOn } from '../../core/action/guard/checks.ts'
import { hashSimulation } from '../../core/action/hash.ts'
import { quote } from '../../core/action/parse.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { sum } from '../../core/action/simulation.ts'
import { type Evidence, isSpentLater, legsOf, limitsOfKind, worstOf, worstOutflow } from '../../core/decode/limits.ts'
import { opaque, type Reading } from '../../core/decode/reading.ts'
import { quorumOf } from '../../core/policy/document.ts'
import { evidenceOf, rulesOf } from '../exposure.ts'
import type { EffectFacts } from '../facts.ts'

// Checks 11 to 15: the simulation can be trusted, and shows what the action says. A message has no simulation.

export function witnessesAgree({ effects }: EffectFacts): void {
  if (effects.kind === 'action') requireAgreement(effects.chain, effects.witnesses)
}

export function enoughWitnessesAnswered(facts: EffectFacts): void {
  const { effects } = facts
  if (effects.kind === 'action') requireQuorum(effects.chain, effects.witnesses, quorumOf(rulesOf(facts)))
}

export function callsSucceed({ effects }: EffectFacts): void {
  if (effects.kind === 'action') requireSuccess(consensusOf(effects.chain, effects.witnesses))
}

/**
 * Check 14 is made of audits. Each returns a sentence for every claim that it finds false or missing. A bound may
 * promise more than the calldata does only if the guard checks it.
 */
type Audit = (action: Action, evidence: Evidence) => string[]

const methods: Audit = ({ calls }, { readings }) =>
  calls.flatMap(({ method }, index) => {
    const decoded = readings[index]?.method ?? ''
    return method === decoded
      ? []
      : [`calls[${index}].method is ${quote(method)}, but the calldata is ${quote(decoded)}`]
  })

const breaches: Audit = (action, { simulation }) => {
  const breach = findBreach(action, simulation, () => 0n)
  return breach ? [`In the simulation, ${describeBreach(breach)}`] : []
}

const sends: Audit = ({ account, send_max }, evidence) =>
  limitsOfKind(evidence.readings, 'send').flatMap(({ asset }) => {
    const worst = worstOutflow(legsOf(evidence, asset, account))
    const bound = send_max.find((send) => send.asset === asset)?.amount ?? 0n
    return worst > bound && !checkOn(evidence.checks, asset, account)
      ? [`send_max is ${amountOf(bound, asset)}, but the calldata lets ${amountOf(worst, asset)} leave`]
      : []
  })

const receipts: Audit = ({ receive_min }, evidence) =>
  receive_min.flatMap(({ asset, amount, recipient }) => {
    const worst = sum(legsOf(evidence, asset, recipient).map(worstOf))
    return amount > worst && !checkOn(evidence.checks, asset, recipient)
      ? [`receive_min is ${amountOf(amount, asset)}, but the calldata holds only to ${amountOf(worst, asset)}`]
      : []
  })

const grants: Audit = ({ grant_max }, { readings }) =>
  limitsOfKind(readings, 'grant').flatMap(({ asset, spender, amount }) => {
    const bound = grant_max.find((grant) => grant.asset === asset && grant.spender === spender)?.amount ?? amount
    return amount > bound
      ? [`grant_max is ${amountOf(bound, asset)} for ${spender}, but the calldata grants ${amountOf(amount, asset)}`]
      : []
  })

/** Everyone whom the calldata pays must have a bound in `receive_min`, and must be paid in the simulation. */
const namedGains: Audit = ({ account, receive_min }, evidence) =>
  evidence.readings.flatMap((reading, call) =>
    limitsOfKind([reading], 'receive').flatMap(({ asset, amount, recipient, exact, forwardable }) => {
      if (exact && amount === 0n) return []
      const legs = legsOf(evidence, asset, recipient)
      const isOwn = recipient === account
      const isRoundTrip =
        isOwn && limitsOfKind([reading], 'send').some((send) => send.asset === asset && send.amount > 0n)
      if (isRoundTrip) return []
      const isPaid = amount === 0n || (forwardable && !isOwn) || (legs[call]?.simulated ?? 0n) > 0n
      // A net loss cannot be written as a receipt: the account's send bound covers it.
      const isNetLoss = legs.some((leg) => worstOf(leg) < 0n) && sum(legs.map(worstOf)) <= 0n
      const needsBound = !(isOwn && (isSpentLater(legs, call) || isNetLoss))
      if (needsBound && !receive_min.some((bound) => bound.asset === asset && bound.recipient === recipient)) {
        return [`The calldata pays ${asset} to ${recipient}, but receive_min does not list that`]
      }
      return isPaid ? [] : [`The calldata pays ${amountOf(amount, asset)} to ${recipient}, whose balance does not rise`]
    }),
  )

const slippage: Audit = (action, { simulation }) => {
  const least = slippageOf(action, simulation)
  return action.slippage_bps < least ? [`slippage_bps is ${action.slippage_bps}, but the bounds allow ${least}`] : []
}

/** A requester cannot know the owner's descriptors or the wallet's guesses, so a claim is false only if it is so without them too. */
function withBuiltInLimits(reading: Reading): Reading {
  const limits = reading.limits.filter((limit) => limit.kind === 'grant' || !limit.basis)
  return { ...reading, limits, children: reading.children.map(withBuiltInLimits) }
}

export function requireTrueClaims(
  action: Action,
  evidence: Evidence,
  baseFee: bigint | undefined,
  isOwnClaim = false,
): void {
  const certain = { ...evidence, readings: evidence.readings.map(withBuiltInLimits) }
  const [falsehood] = [methods, breaches, sends, receipts, grants, namedGains, slippage].flatMap((audit) =>
    audit(action, evidence).length === 0 ? [] : audit(action, certain),
  )
  if (falsehood && isOwnClaim)
    throw opaque(`Countersign cannot fit its reading of this to the simulation. ${falsehood}.`)
  if (falsehood) throw new Refusal('CLAIM_MISMATCH', `${falsehood}.`)
  if (baseFee === undefined && action.max_fee_per_gas !== action.max_priority_fee_per_gas) {
    throw new Refusal('CLAIM_MISMATCH', 'This chain has no base fee, so both fees must hold the gas price.')
  }
}

export function claimsAreTrue(facts: EffectFacts): void {
  const { effects } = facts
  if (effects.kind !== 'action') return
  // The claims of an action that the wallet has just bound are its own, so no requester is to blame for them.
  const isOwnClaim = facts.kind === 'action' && facts.draft !== undefined && facts.phase === 'card'
  requireTrueClaims(effects.action, evidenceOf(effects), effects.pinned.baseFee, isOwnClaim)
}

/** Another wallet's proposal is bound anew at approval, so it has a new simulation to check. */
export function coapprovedActionStillPasses(facts: EffectFacts): void {
  if (facts.kind !== 'message' || !facts.cosigns) return
  callsSucceed(facts)
  claimsAreTrue(facts)
}

/** At approval this proves that the stored simulation is the one that the review hash covers. */
export function simulationMatches({ effects }: EffectFacts): void {
  if (effects.kind !== 'action') return
  if (hashSimulation(evidenceOf(effects).simulation) === effects.action.simulation_hash) return
  const message = "The wallet's own simulation differs from the one that simulation_hash names."
  throw new Refusal('SIMULATION_MISMATCH', message)
}

const stateChanged = 'The chain has changed since this was simulated'

export function callsStillSucceed({ effects }: EffectFacts): void {
  if (effects.kind !== 'action') return
  const { outcome } = consensusOf(effects.chain, effects.witnesses)
  if (!outcome.ok) throw new Refusal('STATE_CHANGED', `${stateChanged}. ${outcome.cause}`)
}

/** A redrawn card trusts nothing stored, so the head must give the very simulation that the review hash covers. */
export function effectsAreUnchanged(facts: EffectFacts): void {
  const { effects } = facts
  callsStillSucceed(facts)
  if (effects.kind !== 'action' || hashSimulation(evidenceOf(effects).simulation) === effects.action.simulation_hash)
    return
  throw new Refusal('STATE_CHANGED', `${stateChanged}, and the card's amounts are out of date.`)
}

/** The simulation at the head may differ from the approved one, but only within the approved bounds. */
export function boundsStillHold({ effects }: EffectFacts): void {
  if (effects.kind !== 'action') return
  const { action, debts } = effects
  const debt_max = debtCapsOf(debts, action.account, evidenceOf(effects).simulation)
  const breach = findBreach(
    { ...action, debt_max },
    requireSuccess(consensusOf(effects.chain, effects.witnesses)).simulation,
  )
  if (breach) throw new Refusal('STATE_CHANGED', `${stateChanged}: ${describeBreach(breach)}.`)
}
