import { consensusOf, outcomesOf, requireSuccess, type WitnessAnswer } from '../chain/simulate/consensus.ts'
import type { Grant, Send } from '../core/action/action.ts'
import { maxFeeUnder } from '../core/action/execution.ts'
import { largest } from '../core/action/simulation.ts'
import { feeWarnings } from '../core/card/warnings.ts'
import { evidenceFrom } from '../core/decode/fit.ts'
import type { Evidence } from '../core/decode/limits.ts'
import { hasUnknownEffects } from '../core/decode/message.ts'
import { isUnknownCall, limitsOf, placeOrders } from '../core/decode/reading.ts'
import { rulesFor } from '../core/policy/document.ts'
import type { Approval, ApproverQuorum, Stake } from '../core/policy/safeguards.ts'
import { quorumsToSign, wantsPasskey } from '../core/policy/safeguards.ts'
import { uncountedSpending, unmeasuredIn, withSafes } from '../core/policy/safes.ts'
import {
  type AllowanceUse,
  actionSpending,
  allowanceUse,
  isSameAllowance,
  messageSpending,
  totalled,
} from '../core/policy/spending.ts'
import { actionFacts, messageFacts, type RuleInputs } from '../core/policy/verdict.ts'
import type { ActionEffects, EffectFacts, Facts, MessageEffects, WalletFacts } from './facts.ts'
import { unwrap } from './facts.ts'

// What a signature would put at risk, worked out from the facts. The checks, the card and the journal share it.

export const rulesOf = ({ policy, scope }: WalletFacts) => rulesFor(unwrap(policy), scope.requester)

/** Witnesses need not agree on these, so only what all of them measured counts. */
function drawsOf(witnesses: WitnessAnswer[]): Grant[][] {
  const [first = [], ...others] = outcomesOf(witnesses).map((outcome) => (outcome.ok && outcome.draws) || [])
  return first.map((falls, call) =>
    falls.filter((fall) =>
      others.every((other) => other[call]?.some((each) => isSameAllowance(fall)(each) && each.amount >= fall.amount)),
    ),
  )
}

/** At approval the policy judges the simulation that was approved: a price that has since improved is no slippage. */
export function evidenceOf({
  action,
  chain,
  readings,
  witnesses,
  records,
  approvedSimulation,
  execution,
}: ActionEffects): Evidence {
  const simulation = approvedSimulation ?? requireSuccess(consensusOf(chain, witnesses)).simulation
  return {
    ...evidenceFrom(action.account, readings, simulation, action.receive_min),
    records,
    draws: drawsOf(witnesses),
    checks: execution.kind === 'guarded' ? execution.batch.checks : undefined,
  }
}

/** The most that the action can cost in fees. */
export const feeOf = ({ action, execution, dataFee }: ActionEffects) => maxFeeUnder(action, execution) + unwrap(dataFee)

/** A speed-up or a cancellation counts only for its higher fee: what it replaces was counted when that was signed. */
function spendingByEffects(effects: ActionEffects | MessageEffects): Send[] {
  const { safes } = effects
  if (effects.kind === 'message') {
    const named = messageSpending(effects.reading)
    return totalled([...named, ...uncountedSpending(safes, named)])
  }
  const { action, execution, replaces } = effects
  if (replaces)
    return totalled([{ asset: 'native', amount: largest([maxFeeUnder(action, execution) - replaces.maxFee]) }])
  const named = safes.flatMap(({ readings }) => readings.flatMap(limitsOf)).filter(({ kind }) => kind !== 'receive')
  return totalled([...actionSpending(action, evidenceOf(effects), feeOf(effects)), ...uncountedSpending(safes, named)])
}

/** What the signature counts against its requester's limits. An approver spends nothing of their own. */
export function countedSpending(facts: EffectFacts): Send[] {
  const isCoapproval = facts.kind === 'message' && facts.cosigns
  return isCoapproval || facts.effects.kind === 'policyChange' ? [] : spendingByEffects(facts.effects)
}

/** A replacement's calls were counted with the original, and a permit can be used whatever else was spent. */
export function allowanceUseOf({ kind, effects }: EffectFacts): Partial<AllowanceUse> {
  return kind === 'action' && effects.kind === 'action' && !effects.replaces ? allowanceUse(evidenceOf(effects)) : {}
}

const nothingToJudge = { parties: [], grants: [], slippageBps: 0, trailingBytes: 0, undescribed: false }

/** What the policy's rules are applied to. */
export function exposureOf(
  effects: ActionEffects | MessageEffects,
  now: number,
): RuleInputs & { spending: Send[]; fee: bigint } {
  const spending = spendingByEffects(effects)
  if (effects.kind === 'message') {
    return {
      ...withSafes(messageFacts(effects.reading, effects.message.expires_at - now), effects.safes),
      spending,
      fee: 0n,
    }
  }
  const exposure = {
    ...withSafes(actionFacts(effects.action, evidenceOf(effects), now), effects.safes),
    spending,
    fee: feeOf(effects),
  }
  // A replacement's call was judged when it was signed, perhaps by another requester's rules. Only its fee is new.
  const { lifetimeSeconds, fee } = exposure
  // A delegation calls nothing that matters.
  return effects.replaces || effects.execution.kind === 'delegation'
    ? { ...nothingToJudge, lifetimeSeconds, spending, fee }
    : exposure
}

/** What the thresholds of `require_passkey` and `approvers` are compared with. */
export function stakeOf(facts: EffectFacts): Stake {
  const [{ chainId }, { effects }] = [facts.scope, facts]
  if (effects.kind === 'policyChange') return { chainId, spending: [], usualFee: 0n, isUnknown: true }
  const spending = spendingByEffects(effects)
  const readings = effects.kind === 'message' ? [effects.reading] : effects.readings
  const isUnmeasured =
    unmeasuredIn(effects.safes).spending !== undefined || placeOrders(readings) || readings.some(isUnknownCall)
  if (effects.kind === 'message') {
    const isUnknown =
      isUnmeasured || hasUnknownEffects(effects.reading) || (effects.reading.anyChain && spending.length > 0)
    return { chainId, spending, usualFee: 0n, isUnknown }
  }
  const { draws = [] } = allowanceUseOf(facts)
  const isFeeUnusual = feeWarnings(effects.action, unwrap(effects.market)).length > 0
  return {
    chainId,
    spending,
    usualFee: isFeeUnusual ? 0n : feeOf(effects),
    isUnknown: isUnmeasured || effects.execution.kind === 'delegation',
    ...(draws.length > 0 && { draws }),
  }
}

/** Nothing is ever signed for a watched account, so its card waits for no passkey and no approver. */
const isWatched = ({ signer }: WalletFacts) => signer?.kind === 'watch'

export function needsPasskey(facts: EffectFacts): boolean {
  if (isWatched(facts)) return false
  const rules = rulesOf(facts)
  return facts.isAccountUnderPasskey || (rules.require_passkey !== false && wantsPasskey(rules, stakeOf(facts)))
}

/**
 * A replacement sends what approvers already approved, and an approver's own signature needs no further approvers.
 * Nor does a delegation, which moves nothing, and on which no approver's card relies.
 */
export function quorumsOf(facts: EffectFacts): ApproverQuorum[] {
  const rules = rulesOf(facts)
  const isExempt = facts.kind === 'action' ? (facts.replaces ?? facts.guard?.delegate) : facts.cosigns
  return rules.approvers && !isExempt && !isWatched(facts)
    ? quorumsToSign(rules, facts.scope.account, stakeOf(facts))
    : []
}

/** The signatures of those approvers whom today's policy lists. */
export function countedApprovals(facts: Facts): Approval[] {
  const listed = quorumsOf(facts).flatMap(({ addresses }) => addresses)
  return facts.approvals.filter(({ approver }) => listed.includes(approver))
}
