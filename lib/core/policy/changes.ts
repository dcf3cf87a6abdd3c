import type { Address } from 'viem'
import { contractOf } from '../action/asset.ts'
import {
  type Audience,
  audiencesOf,
  type ChainAsset,
  effectiveRules,
  feeCapOn,
  isAt,
  isGeneral,
  isRaised,
  isWidened,
  loosensRule,
  loosensService,
  ownRules,
  thresholdsOf,
} from './comparison.ts'
import type { Policy, Rules } from './document.ts'
import { inheritedRules } from './edits.ts'
import {
  limitLines,
  nameOfAudience,
  type Safeguard,
  type SimpleRule,
  showAmount,
  showRule,
  showSafeguard,
  simpleRuleNames,
  simpleRules,
  type Unit,
} from './wording.ts'

type RuleChange = { what: string; address?: Address; before: string; after: string; loosens: boolean }
export type ChangeGroup = { title: string; changes: RuleChange[] }

export type Names = { chain: (id: number) => string; unit: (place: ChainAsset) => Unit }

function placesIn(before?: ChainAsset[] | null, after?: ChainAsset[] | null): ChainAsset[] {
  return [...(before ?? []), ...(after ?? []).filter((place) => !before?.some(isAt(place)))]
}

/** Any contract can claim a symbol, so a token that is not on the bundled list is shown with its address. */
const addressShown = ({ asset }: ChainAsset, { source }: Unit) => (source === 'list' ? undefined : contractOf(asset))

function feeChanges({ max_fee: before }: Rules, { max_fee: after }: Rules, names: Names): RuleChange[] {
  return [...new Set([...before, ...after].map(({ chain_id }) => chain_id))].map((chain_id) => {
    const [was, is] = [feeCapOn(before, chain_id), feeCapOn(after, chain_id)]
    const show = (amount?: string) =>
      amount ? showAmount(amount, names.unit({ chain_id, asset: 'native' })) : 'No cap'
    return {
      what: `Fee cap on ${names.chain(chain_id)}`,
      before: show(was),
      after: show(is),
      loosens: isRaised(was, is),
    }
  })
}

function limitChanges({ limits: before }: Rules, { limits: after }: Rules, names: Names): RuleChange[] {
  const unlisted = (limits: Rules['limits']) => (limits ? 'Refused' : 'No limit')
  const isLifted = before !== null && after === null
  const listed = placesIn(before, after).map((place) => {
    const [was, is, unit] = [before?.find(isAt(place)), after?.find(isAt(place)), names.unit(place)]
    return {
      what: `Spending ${unit.name} on ${names.chain(place.chain_id)}`,
      address: addressShown(place, unit),
      before: was ? limitLines(was, unit).join(', ') : unlisted(before),
      after: is ? limitLines(is, unit).join(', ') : unlisted(after),
      loosens: isLifted || (before !== null && isWidened(was, is)),
    }
  })
  const what = listed.length > 0 ? 'Spending any other asset' : 'Spending any asset'
  return [...listed, { what, before: unlisted(before), after: unlisted(after), loosens: isLifted }]
}

function safeguardChanges(rule: Safeguard, what: string, was: Rules, is: Rules, names: Names): RuleChange[] {
  const [before, after] = [thresholdsOf(was[rule]), thresholdsOf(is[rule])]
  const amounts = placesIn(before, after).map((place) => {
    const unit = names.unit(place)
    const show = (rules: Rules, amount?: string) =>
      amount ? `Above ${showAmount(amount, unit)}` : rules[rule] ? 'Always' : 'Not needed'
    const [from, to] = [before?.find(isAt(place))?.amount, after?.find(isAt(place))?.amount]
    return {
      what: `${what}, for ${unit.name} on ${names.chain(place.chain_id)}`,
      address: addressShown(place, unit),
      before: show(was, from),
      after: show(is, to),
      loosens: Boolean(was[rule]) && isRaised(from ?? '0', is[rule] ? (to ?? '0') : undefined),
    }
  })
  const loosens = Boolean(was[rule]) && (!is[rule] || (!before && after !== undefined))
  return [{ what, before: showSafeguard(was[rule]), after: showSafeguard(is[rule]), loosens }, ...amounts]
}

function quorumChanges({ approvers: was }: Rules, { approvers: is }: Rules): RuleChange[] {
  const count = (rule: Rules['approvers']) => (rule ? `${rule.threshold} of ${rule.addresses.length}` : 'None')
  const listed = (rule: Rules['approvers'], address: Address) =>
    rule?.addresses.includes(address) ? 'Listed' : 'Not listed'
  return [
    {
      what: 'Approvals needed',
      before: count(was),
      after: count(is),
      loosens: (is?.threshold ?? 0) < (was?.threshold ?? 0),
    },
    ...[...new Set([...(was?.addresses ?? []), ...(is?.addresses ?? [])])].map((address) => ({
      what: 'Approver',
      address,
      before: listed(was, address),
      after: listed(is, address),
      loosens: was !== null && !was.addresses.includes(address),
    })),
  ]
}

function changesFor(audience: Audience, before: Policy, after: Policy, names: Names): RuleChange[] {
  const [was, is] = [effectiveRules(before, audience), effectiveRules(after, audience)]
  // A rule that a requester only inherits is shown once, under the general rules.
  const isOwn = (rule: keyof Rules) =>
    isGeneral(audience) || rule in ownRules(before, audience) || rule in ownRules(after, audience)
  // A requester's other rules can change its default for unknown functions.
  const departs = (rule: SimpleRule) =>
    was[rule] !== inheritedRules(before, audience)[rule] || is[rule] !== inheritedRules(after, audience)[rule]
  const isShown = (rule: SimpleRule) => isOwn(rule) || departs(rule)
  return [
    ...simpleRuleNames.filter(isShown).map((rule) => ({
      what: simpleRules[rule].title,
      before: showRule(rule, was),
      after: showRule(rule, is),
      loosens: loosensRule(rule, was, is),
    })),
    ...(isOwn('limits') ? limitChanges(was, is, names) : []),
    ...(isOwn('max_fee') ? feeChanges(was, is, names) : []),
    ...(isOwn('require_passkey') ? safeguardChanges('require_passkey', 'Passkey', was, is, names) : []),
    ...(isOwn('approvers')
      ? [...safeguardChanges('approvers', 'Second approvers', was, is, names), ...quorumChanges(was, is)]
      : []),
  ]
}

/** Every difference in the enforced rules. Writing out a default value does not count as a change. */
export function describeChanges(before: Policy, after: Policy, names: Names): ChangeGroup[] {
  const service = {
    what: 'Every request is sent to',
    before: before.service?.url ?? 'No service',
    after: after.service?.url ?? 'No service',
    loosens: loosensService(before, after),
  }
  const groups = audiencesOf(before, after).map((audience) => ({
    title: nameOfAudience(audience),
    changes: changesFor(audience, before, after, names),
  }))
  return [...groups, { title: 'Policy service', changes: [service] }]
    .map(({ title, changes }) => ({ title, changes: changes.filter((change) => change.before !== change.after) }))
    .filter(({ changes }) => changes.length > 0)
}
