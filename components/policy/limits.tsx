import { effectiveRules, type Limit } from '../../lib/policy/comparison.ts'
import { inheritedRules, withRule } from '../../lib/policy/edits.ts'
import { limitsWarning } from '../../lib/policy/warnings.ts'
import { limitLines } from '../../lib/policy/wording.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Group, Opener } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { AssetRow } from './asset-row.tsx'
import { ChooseAsset } from './choose-asset.tsx'
import type { Editing } from './draft.ts'
import { LimitAmounts } from './limit-amounts.tsx'
import { FollowGeneral, fallbackNote, RuleRow, Warning } from './parts.tsx'

function LimitRows({ limits, ...editing }: Editing & { limits: Limit[] }) {
  const { policy, audience, chains, edit } = editing
  const query = useOwnerQuery('policy.units', { places: limits.map(({ chain_id, asset }) => ({ chain_id, asset })) })
  if (query.state !== 'ready') {
    return (
      <li className="rule-wait">
        <Loaded query={query}>{() => null}</Loaded>
      </li>
    )
  }
  return limits.map((limit, index) => {
    const unit = query.data[index]
    if (!unit) return null
    return (
      <AssetRow
        key={`${limit.chain_id} ${limit.asset}`}
        chains={chains}
        place={limit}
        unit={unit}
        value={limitLines(limit, unit)}
        dialog={<LimitAmounts {...editing} place={limit} unit={unit} />}
        onRemove={() => edit(withRule(policy, audience, 'limits', limits.toSpliced(index, 1)))}
      />
    )
  })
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
      <Opener dialog={adding}>Add a limit</Opener>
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
