import { effectiveRules, type SpendingLimit } from '../../lib/core/policy/comparison.ts'
import { inheritedRules, withRule } from '../../lib/core/policy/edits.ts'
import { limitsWarning } from '../../lib/core/policy/warnings.ts'
import { limitLines } from '../../lib/core/policy/wording.ts'
import { DialogButton, Group } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { AssetRow } from './asset-row.tsx'
import { ChooseAsset } from './choose-asset.tsx'
import type { Editing } from './draft.tsx'
import { LimitAmounts } from './limit-amounts.tsx'
import { FollowGeneral, fallbackNote, RuleRow, Warning } from './rule-controls.tsx'
import { WithUnits } from './with-units.tsx'

function LimitRows({ limits, ...editing }: Editing & { limits: SpendingLimit[] }) {
  const { policy, audience, chains, edit } = editing
  return (
    <WithUnits rows={limits}>
      {(limit, unit, index) => (
        <AssetRow
          key={`${limit.chain_id} ${limit.asset}`}
          chains={chains}
          place={limit}
          unit={unit}
          value={limitLines(limit, unit)}
          dialog={<LimitAmounts {...editing} place={limit} unit={unit} />}
          onRemove={() => edit(withRule(policy, audience, 'limits', limits.toSpliced(index, 1)))}
        />
      )}
    </WithUnits>
  )
}

export function Limits({ selected, ...editing }: Editing & { selected: number }) {
  const { policy, audience, chains, edit } = editing
  const { limits } = effectiveRules(policy, audience)
  const inherited = inheritedRules(policy, audience).limits
  const turnOff = () => edit(withRule(policy, audience, 'limits', inherited ? null : undefined))
  const note = fallbackNote(editing, 'limits')
  const adding = (
    <ChooseAsset title="Add a spending limit" chains={chains} selected={selected}>
      {(found) => <LimitAmounts {...editing} {...found} />}
    </ChooseAsset>
  )
  const actions = (
    <>
      <FollowGeneral {...editing} rule="limits">
        Follow the general limits
      </FollowGeneral>
      {limits && (
        <Button look="link" onClick={turnOff}>
          Turn limits off
        </Button>
      )}
      <DialogButton dialog={adding}>Add a limit</DialogButton>
    </>
  )
  return (
    <>
      <Group title="Spending limits" actions={actions}>
        {limits && limits.length > 0 && <LimitRows limits={limits} {...editing} />}
        <RuleRow
          name={limits?.length ? 'Any other asset' : 'Any asset'}
          value={limits ? 'Refused' : 'No limit'}
          note={note}
        >
          {limits
            ? 'While limits are on, only what is listed can be spent.'
            : 'Once you add a limit, every asset without one is refused.'}
        </RuleRow>
      </Group>
      <Warning text={limitsWarning({ limits }, chains)} />
    </>
  )
}
