import { useState } from 'react'
import { contractOf } from '../../lib/core/action/asset.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { parseAmount } from '../../lib/core/action/user-input.ts'
import { effectiveRules, isAt } from '../../lib/core/policy/comparison.ts'
import { withList } from '../../lib/core/policy/edits.ts'
import type { Unit } from '../../lib/core/policy/wording.ts'
import { describeError } from '../hooks/use-action.ts'
import { nameOfChain } from '../settings/chain-select.tsx'
import { Field } from '../ui/field.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AssetNotes, type ChosenAsset } from './choose-asset.tsx'
import type { Editing } from './draft.tsx'
import { amountAsInput, EditDialog } from './rule-controls.tsx'

function readAmount(label: string, text: string, { decimals }: Unit): string | undefined {
  try {
    return text.trim() ? String(parseAmount(text, decimals)) : undefined
  } catch (error) {
    throw invalidParams(`${label}: ${describeError(error)}`)
  }
}

export function LimitAmounts({ place, unit, onBack, policy, audience, chains, edit }: Editing & ChosenAsset) {
  const limits = effectiveRules(policy, audience).limits ?? []
  const existing = limits.find(isAt(place))
  const [once, setOnce] = useState(amountAsInput(existing?.per_action, unit.decimals))
  const [daily, setDaily] = useState(amountAsInput(existing?.per_day, unit.decimals))
  const contract = contractOf(place.asset)

  function apply() {
    const [per_action, per_day] = [readAmount('Most at once', once, unit), readAmount('Most in 24 hours', daily, unit)]
    if (!per_action && !per_day) throw invalidParams('Enter at least one of the two amounts.')
    const limit = {
      chain_id: place.chain_id,
      asset: place.asset,
      ...(per_action && { per_action }),
      ...(per_day && { per_day }),
    }
    edit(
      withList(
        policy,
        audience,
        'limits',
        existing ? limits.with(limits.indexOf(existing), limit) : [...limits, limit],
      ),
    )
  }

  const amount = { inputMode: 'decimal', suffix: <UntrustedText text={unit.symbol} /> } as const
  return (
    <EditDialog
      title={`Limit ${unit.name} on ${nameOfChain(chains, place.chain_id)}`}
      lead={`${contract ? 'Allowances count as spending.' : 'Fees count as spending.'} Leave one amount empty to set only the other.`}
      onApply={apply}
      onBack={onBack}
    >
      <AssetNotes place={place} unit={unit} />
      <Field label="Most at once" {...amount} value={once} onChange={setOnce} />
      <Field
        label="Most in 24 hours"
        hint="Counted for each site or agent separately."
        {...amount}
        value={daily}
        onChange={setDaily}
      />
    </EditDialog>
  )
}
