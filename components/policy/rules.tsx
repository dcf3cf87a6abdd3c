import { useState } from 'preact/hooks'
import { effectiveRules, ownRules } from '../../lib/policy/comparison.ts'
import { inheritedRules, withRule } from '../../lib/policy/edits.ts'
import { witnessesWarning } from '../../lib/policy/warnings.ts'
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
} from '../../lib/policy/wording.ts'
import { Group, Opener } from '../settings/section.tsx'
import { Field } from '../ui/field.tsx'
import type { Editing } from './draft.ts'
import { Choice, EditDialog, fallbackOf, RuleRow, Warning } from './parts.tsx'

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
        <Choice {...choice('Allow', allowing)}>You still review each request.</Choice>
        <Choice {...choice('Refuse', !allowing)}>You are not asked.</Choice>
        <Choice {...choice(`Follow the ${fallbackOf(audience)}`)}>
          {showRule(rule, inheritedRules(policy, audience))}.
        </Choice>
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
  const isOverruled =
    rule === 'allow_undescribed_typed_data' && rules[rule] && (rules.known_addresses_only || rules.limits)
  const note =
    rule in ownRules(policy, audience)
      ? `The ${fallback} is ${showRule(rule, inheritedRules(policy, audience)).replace(/^\D/, (letter) => letter.toLowerCase())}`
      : `The ${fallback}`
  const dialog = isSwitch(rule) ? <SwitchDialog rule={rule} {...editing} /> : <MeasureDialog rule={rule} {...editing} />
  return (
    <RuleRow
      name={title}
      value={isOverruled ? 'Refused' : showRule(rule, rules)}
      note={isOverruled ? `While ${rules.limits ? 'limits are on' : 'unknown addresses are'}` : note}
      actions={
        <Opener of={title} dialog={dialog}>
          Change
        </Opener>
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
