import { stringify } from '../action/json.ts'
import { audiencesOf, isGeneral, ownRules } from './comparison.ts'
import type { Policy, Rules } from './document.ts'
import { withException, withoutException, withRule, withService } from './edits.ts'
import { nameOfAudience, ruleTitles } from './wording.ts'

/** Unsaved edits: `policy` is what the owner made of `base`. */
export type PolicyDraft = { base: Policy; policy: Policy }

type Listed = { chain_id: number; asset?: string }

const isSame = (one: unknown, other: unknown) => stringify([one]) === stringify([other])

/**
 * Carries a draft's edits over to a policy that was saved since the draft began, so that saving it undoes nothing
 * else. Where both changed the same rule, the draft's value stands, and `conflicts` names the rule.
 */
export function rebaseDraft(
  { base, policy: draft }: PolicyDraft,
  saved: Policy,
): { policy: Policy; conflicts: string[] } {
  if (isSame(base, saved)) return { policy: draft, conflicts: [] }
  const conflicts = new Set<string>()
  function merge<Value>(name: string, was: Value, mine: Value, theirs: Value): Value {
    if (isSame(was, mine)) return theirs
    if (!isSame(was, theirs) && !isSame(mine, theirs)) conflicts.add(name)
    return mine
  }
  /** Limits and fee caps are merged asset by asset. */
  function mergeLists(name: string, ...lists: Listed[][]): Listed[] {
    const keyOf = ({ chain_id, asset }: Listed) => `${chain_id} ${asset}`
    const [was, mine, theirs] = lists.map((list) => new Map(list.map((each) => [keyOf(each), each])))
    const keys = new Set(lists.toReversed().flat().map(keyOf))
    return [...keys].flatMap((key) => merge(name, was?.get(key), mine?.get(key), theirs?.get(key)) ?? [])
  }

  let policy = withService(saved, merge('Policy service', base.service?.url, draft.service?.url, saved.service?.url))
  for (const audience of audiencesOf(base, draft)) {
    const isException = (each: Policy) => !isGeneral(audience) && audience in (each.requesters ?? {})
    if (isException(draft) && !isException(base)) policy = withException(policy, audience)
    for (const rule of Object.keys(ruleTitles) as (keyof Rules)[]) {
      const [was, mine, theirs] = [base, draft, saved].map((each) => ownRules(each, audience)[rule])
      if (isSame(was, mine)) continue
      const name = `${ruleTitles[rule]}, under “${nameOfAudience(audience)}”`
      const areLists = Array.isArray(mine) && Array.isArray(theirs)
      const value = areLists
        ? mergeLists(name, Array.isArray(was) ? was : [], mine, theirs)
        : merge(name, was, mine, theirs)
      policy = withRule(policy, audience, rule, value as Rules[typeof rule])
    }
    const isEmpty = Object.keys(ownRules(policy, audience)).length === 0
    if (isException(base) && !isException(draft) && isEmpty) policy = withoutException(policy, audience)
  }
  return { policy, conflicts: [...conflicts] }
}
