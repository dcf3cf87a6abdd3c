import { useState } from 'react'
import { effectiveRules, ownRules } from '../../lib/core/policy/comparison.ts'
import { canBeOverruled, overrulerOf } from '../../lib/core/policy/document.ts'
import { inheritedRules, withRule } from '../../lib/core/policy/edits.ts'
import { witnessesWarning } from '../../lib/core/policy/warnings.ts'
import {
  isSwitch,
  type Measure,
  measures,
  nameOfAudience,
  parseMeasure,
  type SimpleRule,
  type Switch,
  showRule,
  simpleRuleNames,
  simpleRules,
  switches,
  typeMeasure,
} from '../../lib/core/policy/wording.ts'
import { DialogButton, Group } from '../settings/section.tsx'
import { Field } from '../ui/field.tsx'
import type { Editing } from './draft.tsx'
import { EditDialog, fallbackOf, RadioOption, RuleRow, Warning } from './rule-controls.tsx'

const overruledNotes = {
  limits: 'While limits are on',
  approvers: 'While approvers are on',
  known_addresses_only: 'While unknown addresses are',
  allow_undescribed_typed_data: 'While signatures of unknown effect are',
}

function SwitchDialog({ rule, policy, audience, edit }: Editing & { rule: Switch }) {
  const { title, meaning, allowing } = switches[rule]
  const [value, setValue] = useState(ownRules(policy, audience)[rule])
  const choice = (name: string, of?: boolean) => ({
    group: rule,
    name,
    checked: value === of,
    onChoose: () => setValue(of),
  })
  return (
    <EditDialog title={title} lead={meaning} onApply={() => edit(withRule(policy, audience, rule, value))}>
      <fieldset className="checklist">
        <legend>{nameOfAudience(audience)}</legend>
        <RadioOption {...choice('Allow', allowing)}>You still review each request.</RadioOption>
        <RadioOption {...choice('Refuse', !allowing)}>You are not asked.</RadioOption>
        <RadioOption {...choice(`Follow the ${fallbackOf(audience)}`)}>
          {showRule(rule, inheritedRules(policy, audience))}.
        </RadioOption>
      </fieldset>
    </EditDialog>
  )
}

function MeasureDialog({ rule, policy, audience, edit }: Editing & { rule: Measure }) {
  const { title, meaning, unit } = measures[rule]
  const own = ownRules(policy, audience)[rule]
  const inherited = inheritedRules(policy, audience)
  const [text, setText] = useState(own === undefined ? '' : typeMeasure(rule, own))
  const apply = () => edit(withRule(policy, audience, rule, text.trim() ? parseMeasure(rule, text) : undefined))
  return (
    <EditDialog title={title} lead={meaning} onApply={apply}>
      <Field
        label={nameOfAudience(audience)}
        hint={`In ${unit === '%' ? 'percent' : unit}. Leave it empty to follow the ${fallbackOf(audience)}: ${showRule(rule, inherited)}.`}
        inputMode="decimal"
        suffix={unit}
        value={text}
        onChange={setText}
      />
    </EditDialog>
  )
}

function Rule({ rule, ...editing }: Editing & { rule: SimpleRule }) {
  const { policy, audience } = editing
  const { title, meaning } = simpleRules[rule]
  const rules = effectiveRules(policy, audience)
  const fallback = fallbackOf(audience)
  const overruler = canBeOverruled(rule) && rules[rule] && overrulerOf(rule, rules)
  const note =
    rule in ownRules(policy, audience)
      ? `The ${fallback} is ${showRule(rule, inheritedRules(policy, audience)).replace(/^\D/, (letter) => letter.toLowerCase())}`
      : `The ${fallback}`
  const dialog = isSwitch(rule) ? <SwitchDialog rule={rule} {...editing} /> : <MeasureDialog rule={rule} {...editing} />
  return (
    <RuleRow
      name={title}
      value={overruler ? 'Refused' : showRule(rule, rules)}
      note={overruler ? overruledNotes[overruler] : note}
      actions={
        <DialogButton of={title} dialog={dialog}>
          Change
        </DialogButton>
      }
    >
      {meaning}
    </RuleRow>
  )
}

export function SimpleRules(editing: Editing) {
  return (
    <>
      <Group title="What may be asked">
        {simpleRuleNames.map((rule) => (
          <Rule key={rule} rule={rule} {...editing} />
        ))}
      </Group>
      <Warning text={witnessesWarning(effectiveRules(editing.policy, editing.audience), editing.chains)} />
    </>
  )
}
