import { isAgent } from '../../core/action/agent.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { formatTime } from '../../core/card/values.ts'
import { earliestFit } from '../../core/policy/day-limits.ts'
import { addressesToAdd, exceptionFor } from '../../core/policy/exceptions.ts'
import { shortfall } from '../../core/policy/safeguards.ts'
import { limitBroken } from '../../core/policy/spending.ts'
import { type RuleContext, requireAllowed, unknownParties } from '../../core/policy/verdict.ts'
import { isSite } from '../../storage/review.ts'
import { totalOf } from '../../storage/spending.ts'
import { countedApprovals, countedSpending, exposureOf, needsPasskey, quorumsOf, rulesOf } from '../exposure.ts'
import { type Facts, type OwnerFacts, unwrap } from '../facts.ts'

// Check 16: the owner's policy allows it, and everyone whom the policy names has agreed.

const lacksPasskey = (facts: Facts) => !facts.hasPasskey && needsPasskey(facts)
const lacksApprovers = (facts: Facts) =>
  quorumsOf(facts).some(({ addresses, threshold }) => addresses.length < threshold)

/** Only a site is offered an exception, and only if nothing that it leaves in force would deny the request anyway. */
function offeredException(exposure: RuleContext, facts: Facts) {
  if (!isSite(facts.scope.requester) || facts.serviceDenial || lacksPasskey(facts) || lacksApprovers(facts))
    return undefined
  const rules = exceptionFor(exposure, rulesOf(facts), facts.directory)
  return rules && { rules, policyVersion: facts.policyVersion }
}

/** The denial of an agent, or of the owner's own send, offers to add payees and nothing else. */
function offeredAddresses(exposure: RuleContext, { scope, directory }: Facts) {
  const addresses = addressesToAdd(exposure, directory)
  return isSite(scope.requester) || addresses?.every(({ role }) => role === 'recipient') ? addresses : undefined
}

/** An agent cannot open Settings, so its way to a payee is to ask for one. */
function wayToPayee(exposure: RuleContext, { scope, directory }: Facts): string {
  const [party] = isAgent(scope.requester) ? unknownParties(exposure, directory) : []
  return party?.isPaid ? ' The agent can ask the owner for a payee, with countersign_requestPayee.' : ''
}

function withOffer(denial: Refusal, exposure: RuleContext, facts: Facts): Refusal {
  const offer =
    denial.rule === 'known_addresses_only'
      ? { unknownAddresses: offeredAddresses(exposure, facts) }
      : { exception: offeredException(exposure, facts) }
  const wayOut = denial.rule === 'known_addresses_only' ? wayToPayee(exposure, facts) : ''
  return new Refusal(denial.reason, denial.message + wayOut, { ...denial.toJSON(), ...offer })
}

/** An agent's proposal that only the day's other spending keeps out is not denied: it waits in the inbox. */
const mayWait = ({ scope, proposal, isProposing }: Facts) =>
  isAgent(scope.requester) && Boolean(proposal ?? isProposing)

/** The policy's service can only deny, and its denial counts only if no rule of the policy denies first. */
export function policyAllows(facts: Facts): void {
  const { effects, scope, counted, now } = facts
  if (effects.kind === 'policyChange') return
  const spent = mayWait(facts) ? [] : totalOf(counted)
  const exposure = { ...exposureOf(effects, now), chainId: scope.chainId, spent, supplies: effects.supplies }
  try {
    requireAllowed(exposure, rulesOf(facts), facts.directory)
  } catch (error) {
    throw error instanceof Refusal ? withOffer(error, exposure, facts) : error
  }
  if (facts.serviceDenial) throw facts.serviceDenial
}

/** The limits with all that was spent. It runs last of all too, so that two signatures cannot together exceed one. */
export function fitsLimits(facts: Facts): void {
  const rules = rulesOf(facts)
  const outlay = { chainId: facts.scope.chainId, spending: countedSpending(facts), spent: totalOf(facts.counted) }
  const broken = rules.limits && limitBroken(outlay, rules)
  if (!broken) return
  const fitsAt = mayWait(facts) && earliestFit(outlay, facts.counted, rules, facts.now * 1000)
  if (!fitsAt) throw new Refusal('POLICY_DENIED', broken, { rule: 'limits' })
  throw new Refusal('LIMIT_REACHED', `${broken} It fits from ${formatTime(Math.ceil(fitsAt / 1000))}.`, {
    rule: 'limits',
  })
}

export function passkeyExists(facts: Facts): void {
  if (!lacksPasskey(facts)) return
  const message = 'The policy wants a passkey for this, and the wallet has none. The owner can change that in Settings.'
  throw new Refusal('POLICY_DENIED', message, { rule: 'require_passkey' })
}

/**
 * The key that a passkey's answer opens is held only in memory, so a worker that has restarted has lost it. A device
 * gets a request only after this check has passed, so what it has signed is not asked for the passkey again.
 */
export function passkeyAnswered(facts: OwnerFacts): void {
  if (facts.passkey) unwrap(facts.passkey)
  else if (needsPasskey(facts) && !facts.isDeviceSigned) {
    throw new Refusal('STATE_STALE', "The passkey's answer was lost before it was used. It must be approved again.")
  }
}

export function walletIsUnlocked({ isUnlocked }: OwnerFacts): void {
  if (!isUnlocked) throw new Refusal('CANCELLED', 'The wallet was locked before it signed.')
}

export function enoughApproversAreListed(facts: Facts): void {
  if (!lacksApprovers(facts)) return
  const message = 'The policy wants more approvers than it lists besides this account, which cannot approve for itself.'
  throw new Refusal('POLICY_DENIED', message, { rule: 'approvers' })
}

/** It carries the facts, from which a request that the wallet bound is put in the inbox to wait for its approvers. */
export class ApproversMissing extends Refusal {
  readonly facts: Facts

  constructor(missing: number, facts: Facts) {
    const wanted = `The policy wants the signature of ${missing} more ${missing === 1 ? 'approver' : 'approvers'}.`
    super('POLICY_DENIED', `${wanted} Use countersign_propose, which waits for them.`, { rule: 'approvers' })
    this.facts = facts
  }
}

export function approversHaveSigned(facts: Facts): void {
  const quorums = quorumsOf(facts)
  if (quorums.length === 0) return
  if (facts.areApprovalsUsed) {
    const message = 'These approvals have been used already. Propose it under a new intent_id.'
    throw new Refusal('INTENT_ALREADY_SIGNED', message)
  }
  const missing = shortfall(quorums, countedApprovals(facts))
  if (missing > 0) throw new ApproversMissing(missing, facts)
}
