import { useState } from 'react'
import { parseAmount } from '../../lib/core/action/user-input.ts'
import { effectiveRules, isAt, thresholdsOf } from '../../lib/core/policy/comparison.ts'
import { withRule, withThresholds } from '../../lib/core/policy/edits.ts'
import { parseApprovers } from '../../lib/core/policy/user-input.ts'
import type { Safeguard } from '../../lib/core/policy/wording.ts'
import { nameOfChain } from '../settings/chain-select.tsx'
import { Field, TextArea } from '../ui/field.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AssetNotes, type ChosenAsset } from './choose-asset.tsx'
import type { Editing } from './draft.tsx'
import { amountAsInput, EditDialog } from './rule-controls.tsx'

export function ThresholdAmount({
  rule,
  place,
  unit,
  onBack,
  ...editing
}: Editing & ChosenAsset & { rule: Safeguard }) {
  const { policy, audience, chains, edit } = editing
  const above = thresholdsOf(effectiveRules(policy, audience)[rule]) ?? []
  const existing = above.find(isAt(place))
  const [text, setText] = useState(amountAsInput(existing?.amount, unit.decimals))
  function apply() {
    const entry = { chain_id: place.chain_id, asset: place.asset, amount: String(parseAmount(text, unit.decimals)) }
    edit(
      withThresholds(policy, audience, rule, existing ? above.with(above.indexOf(existing), entry) : [...above, entry]),
    )
  }
  return (
    <EditDialog
      title={`Exempt ${unit.name} on ${nameOfChain(chains, place.chain_id)}`}
      lead="It goes by each request alone, so set a daily spending limit too. A request that spends nothing is exempt as well."
      onApply={apply}
      onBack={onBack}
    >
      <AssetNotes place={place} unit={unit} />
      <Field
        label="Exempt up to"
        inputMode="decimal"
        suffix={<UntrustedText text={unit.symbol} />}
        value={text}
        onChange={setText}
      />
    </EditDialog>
  )
}

export function ApproversDialog({ policy, audience, edit }: Editing) {
  const { approvers } = effectiveRules(policy, audience)
  const [addresses, setAddresses] = useState(approvers?.addresses.join('\n') ?? '')
  const [threshold, setThreshold] = useState(String(approvers?.threshold ?? 1))
  const apply = () =>
    edit(withRule(policy, audience, 'approvers', { ...approvers, ...parseApprovers(addresses, threshold) }))
  return (
    <EditDialog
      title="Who must sign besides you?"
      lead="Check each address with its holder. If too few of them can sign, you can neither pass this rule nor lift it."
      onApply={apply}
    >
      <TextArea
        label="Their addresses"
        hint="One on each line. Ordinary accounts only: a Safe cannot sign these."
        rows={4}
        value={addresses}
        onChange={setAddresses}
      />
      <Field label="How many of them" inputMode="numeric" value={threshold} onChange={setThreshold} />
    </EditDialog>
  )
}
