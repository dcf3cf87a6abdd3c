import { effectiveRules, thresholdsOf } from '../../lib/core/policy/comparison.ts'
import type { Threshold } from '../../lib/core/policy/document.ts'
import { inheritedRules, withRule, withThresholds } from '../../lib/core/policy/edits.ts'
import { type Safeguard, showAmount, showSafeguard } from '../../lib/core/policy/wording.ts'
import { DialogButton, Group, RowButton } from '../settings/section.tsx'
import { HexView } from '../values/value.tsx'
import { useHoldsSecret } from '../vault/use-signer-kinds.ts'
import { AssetRow } from './asset-row.tsx'
import { ChooseAsset } from './choose-asset.tsx'
import type { Editing } from './draft.tsx'
import { FollowGeneral, fallbackNote, RuleRow } from './rule-controls.tsx'
import { ApproversDialog, ThresholdAmount } from './safeguard-dialogs.tsx'
import { WithUnits } from './with-units.tsx'

type Props = Editing & { selected: number }

function ThresholdRows({ rule, above, ...editing }: Editing & { rule: Safeguard; above: Threshold[] }) {
  const { policy, audience, chains, edit } = editing
  return (
    <WithUnits rows={above}>
      {(threshold, unit, index) => (
        <AssetRow
          key={`${threshold.chain_id} ${threshold.asset}`}
          chains={chains}
          place={threshold}
          unit={unit}
          value={`Above ${showAmount(threshold.amount, unit)}`}
          dialog={<ThresholdAmount {...editing} rule={rule} place={threshold} unit={unit} />}
          onRemove={() => edit(withThresholds(policy, audience, rule, above.toSpliced(index, 1)))}
        />
      )}
    </WithUnits>
  )
}

const wordings = {
  require_passkey: {
    title: 'Passkey',
    name: 'Approving with a passkey',
    meaning: 'For accounts that the password alone opens, and those of a device. Those under a passkey always need it.',
  },
  approvers: {
    title: 'Second approvers',
    name: "Other people's signatures",
    meaning: 'A request waits in your inbox until they have signed it. Loosening this needs them too.',
  },
}

function SafeguardGroup({ rule, selected, ...editing }: Props & { rule: Safeguard }) {
  const { policy, audience, edit } = editing
  const rules = effectiveRules(policy, audience)
  const [value, above] = [rules[rule], thresholdsOf(rules[rule])]
  const { title, name, meaning } = wordings[rule]
  const cannotBeMet = useHoldsSecret() === false && rule === 'require_passkey'
  const off = rule === 'approvers' ? null : false
  const turnOff = () => edit(withRule(policy, audience, rule, inheritedRules(policy, audience)[rule] ? off : undefined))
  const exempt = (
    <ChooseAsset title="Exempt small amounts" chains={editing.chains} selected={selected}>
      {(found) => <ThresholdAmount {...editing} {...found} rule={rule} />}
    </ChooseAsset>
  )
  const groupActions = (
    <>
      <FollowGeneral {...editing} rule={rule}>
        Follow the general rule
      </FollowGeneral>
      {value && (
        <DialogButton of={title} dialog={exempt}>
          Exempt small amounts
        </DialogButton>
      )}
    </>
  )
  const actions = value ? (
    <RowButton of={title} onClick={turnOff}>
      Turn off
    </RowButton>
  ) : rule === 'approvers' ? (
    <DialogButton of={title} dialog={<ApproversDialog {...editing} />}>
      Turn on
    </DialogButton>
  ) : cannotBeMet ? null : (
    <RowButton of={title} onClick={() => edit(withRule(policy, audience, rule, true))}>
      Turn on
    </RowButton>
  )
  const approvers = rule === 'approvers' ? rules.approvers : null
  return (
    <Group title={title} actions={groupActions}>
      <RuleRow name={name} value={showSafeguard(value)} note={fallbackNote(editing, rule)} actions={actions}>
        {cannotBeMet
          ? 'This wallet stores no key, so it can have no passkey, and would refuse whatever needs one.'
          : meaning}
      </RuleRow>
      {approvers && (
        <RuleRow
          name="Who must sign"
          value={`${approvers.threshold} of ${approvers.addresses.length}`}
          actions={
            <DialogButton of={title} dialog={<ApproversDialog {...editing} />}>
              Change
            </DialogButton>
          }
        >
          {approvers.addresses.map((address) => (
            <span key={address} className="choice-line">
              <HexView hex={address} />
            </span>
          ))}
        </RuleRow>
      )}
      {above && <ThresholdRows {...editing} rule={rule} above={above} />}
    </Group>
  )
}

export const Safeguards = (props: Props) => (
  <>
    <SafeguardGroup {...props} rule="require_passkey" />
    <SafeguardGroup {...props} rule="approvers" />
  </>
)
