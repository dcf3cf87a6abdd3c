import { type Audience, effectiveRules, isGeneral, ownRules } from './comparison.ts'
import type { Policy, Rules, Threshold } from './document.ts'
import type { Safeguard } from './wording.ts'

// Each edit changes one member of the policy, so everything else stays as the owner wrote it.

export const defaultPolicy: Policy = { version: 1 }

function withMember<Holder extends object>(holder: Holder, key: string, value: unknown): Holder {
  const entries = Object.entries({ ...holder, [key]: value })
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined)) as Holder
}

const unlessEmpty = (holder: object) => (Object.keys(holder).length > 0 ? holder : undefined)

function withRules(policy: Policy, audience: Audience, rules?: Partial<Rules>): Policy {
  if (isGeneral(audience)) return withMember(policy, audience, unlessEmpty(rules ?? {}))
  return withMember(policy, 'requesters', unlessEmpty(withMember(policy.requesters ?? {}, audience, rules)))
}

/** Without a value, the audience goes back to the rule that it inherits. */
export function withRule<Rule extends keyof Rules>(
  policy: Policy,
  audience: Audience,
  rule: Rule,
  value?: Rules[Rule],
) {
  return withRules(policy, audience, withMember(ownRules(policy, audience), rule, value))
}

/** An unchanged list is not written out, so an inherited list goes on following the general rule. */
export function withList<Rule extends 'limits' | 'max_fee'>(
  policy: Policy,
  audience: Audience,
  rule: Rule,
  list: Rules[Rule],
) {
  const isSame = JSON.stringify(list) === JSON.stringify(effectiveRules(policy, audience)[rule])
  return isSame ? policy : withRule(policy, audience, rule, list)
}

/** With no amounts left, the rule applies to everything again. */
export function withThresholds(policy: Policy, audience: Audience, rule: Safeguard, list: Threshold[]) {
  const above = list.length > 0 ? list : undefined
  if (rule === 'require_passkey') return withRule(policy, audience, rule, above ? { above } : true)
  const { approvers } = effectiveRules(policy, audience)
  return approvers ? withRule(policy, audience, rule, withMember(approvers, 'above', above)) : policy
}

export const withoutException = (policy: Policy, requester: string) => withRules(policy, requester)
export const withException = (policy: Policy, requester: string) =>
  withRules(policy, requester, ownRules(policy, requester))

export const withService = (policy: Policy, url?: string) => withMember(policy, 'service', url && { url })

/** What would apply to an audience if it named no rule. */
export const inheritedRules = (policy: Policy, audience: Audience) =>
  effectiveRules(withRules(policy, audience), audience)
