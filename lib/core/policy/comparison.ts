import { type Policy, type Rules, rulesFor, type Threshold } from './document.ts'

export type SpendingLimit = NonNullable<Rules['limits']>[number]
export type ChainAsset = Pick<SpendingLimit, 'chain_id' | 'asset'>

/** Whom some rules apply to: `sites`, `agents`, or a key of `requesters`. No requester has either general name. */
export type Audience = string

export const isGeneral = (audience: Audience) => audience === 'sites' || audience === 'agents'

export const audiencesOf = (...policies: Policy[]): Audience[] => [
  ...new Set(['sites', 'agents', ...policies.flatMap(({ requesters }) => Object.keys(requesters ?? {}))]),
]

/** The rules that the document itself names for an audience. */
export const ownRules = (policy: Policy, audience: Audience): Partial<Rules> =>
  (isGeneral(audience) ? policy[audience] : policy.requesters?.[audience]) ?? {}

export function effectiveRules(policy: Policy, audience: Audience): Rules {
  if (!isGeneral(audience)) return rulesFor(policy, audience)
  return rulesFor({ ...policy, requesters: {} }, audience === 'sites' ? 'owner' : 'agent:any')
}

export const isAt = (place: ChainAsset) => (other: ChainAsset) =>
  other.chain_id === place.chain_id && other.asset === place.asset

export const feeCapOn = (caps: Rules['max_fee'], chain: number) =>
  caps.find(({ chain_id }) => chain_id === chain)?.amount

/** Whether a cap went up. An undefined amount means that there is no cap. */
export const isRaised = (before?: string, after?: string) =>
  before !== undefined && (after === undefined || BigInt(after) > BigInt(before))

/** Whether an asset's limit allows more than before. An undefined limit means that the asset is denied. */
export const isWidened = (before?: SpendingLimit, after?: SpendingLimit) =>
  after !== undefined &&
  (!before || isRaised(before.per_action, after.per_action) || isRaised(before.per_day, after.per_day))

const rises = <Value extends number | boolean>(before: Value, after: Value) => after > before
const falls = <Value extends number | boolean>(before: Value, after: Value) => after < before

/** Whether `after` exempts more. A missing `above` list exempts nothing, and an unlisted asset is never exempt. */
const isMoreExempt = (before?: Threshold[], after?: Threshold[]) =>
  after !== undefined &&
  (!before || after.some((each) => isRaised(before.find(isAt(each))?.amount ?? '0', each.amount)))

export const thresholdsOf = (rule: Rules['require_passkey' | 'approvers']) =>
  rule && rule !== true ? rule.above : undefined

const loosening: { [Rule in keyof Rules]: (before: Rules[Rule], after: Rules[Rule]) => boolean } = {
  known_addresses_only: falls,
  allow_unlimited_grants: rises,
  allow_undescribed_typed_data: rises,
  allow_unverified_readings: rises,
  allow_unknown_functions: rises,
  max_slippage_bps: rises,
  max_trailing_bytes: rises,
  max_lifetime_seconds: rises,
  min_witnesses: falls,
  require_proofs: falls,
  max_fee: (before, after) => before.some(({ chain_id, amount }) => isRaised(amount, feeCapOn(after, chain_id))),
  limits: (before, after) =>
    before !== null && (after === null || after.some((limit) => isWidened(before.find(isAt(limit)), limit))),
  require_passkey: (before, after) =>
    before !== false && (after === false || isMoreExempt(thresholdsOf(before), thresholdsOf(after))),
  approvers: (before, after) =>
    before !== null &&
    (after === null ||
      after.threshold < before.threshold ||
      after.addresses.some((address) => !before.addresses.includes(address)) ||
      isMoreExempt(before.above, after.above)),
}

const ruleNames = Object.keys(loosening) as (keyof Rules)[]

export const loosensRule = <Rule extends keyof Rules>(rule: Rule, before: Rules, after: Rules) =>
  loosening[rule](before[rule], after[rule])

/** A policy service can only deny, so adding one tightens the policy. Replacing or removing it may loosen it. */
export const loosensService = (before: Policy, after: Policy) =>
  before.service !== undefined && before.service.url !== after.service?.url

/**
 * Whether `after` might allow anything that `before` denies. Each rule is compared alone, so a looser rule counts even
 * if another rule still denies the same thing. `before` is null for an unreadable policy, which denies everything.
 */
export function loosens(before: Policy | null, after: Policy): boolean {
  if (!before || loosensService(before, after)) return true
  return audiencesOf(before, after).some((audience) => {
    const [was, is] = [effectiveRules(before, audience), effectiveRules(after, audience)]
    return ruleNames.some((rule) => loosensRule(rule, was, is))
  })
}

/** Loosening needs the password. So does any change to `approvers`, as a stricter rule can lock the owner out. */
export function needsPassword(before: Policy | null, after: Policy): boolean {
  if (!before || loosens(before, after)) return true
  const approversIn = (policy: Policy, audience: Audience) => JSON.stringify(effectiveRules(policy, audience).approvers)
  return audiencesOf(before, after).some((audience) => approversIn(before, audience) !== approversIn(after, audience))
}
