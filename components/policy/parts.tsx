import type { ComponentChildren, ComponentProps } from 'preact'
import { formatUnits } from 'viem'
import { isGeneral, ownRules } from '../../lib/policy/comparison.ts'
import type { Rules } from '../../lib/policy/document.ts'
import { withRule } from '../../lib/policy/edits.ts'
import { FormDialog } from '../settings/dialog.tsx'
import { useOverlay } from '../settings/overlay.tsx'
import { Button } from '../ui/button.tsx'
import { Notice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import type { Editing } from './draft.ts'

/** What an audience falls back on. */
export const fallbackOf = (audience: string) => (isGeneral(audience) ? 'default' : 'general rule')

/** Says where a rule comes from, unless the audience has its own. */
export const fallbackNote = ({ policy, audience }: Editing, rule: keyof Rules) =>
  rule in ownRules(policy, audience) ? undefined : `The ${fallbackOf(audience)}`

/** Drops an exception's own version of a rule. It is drawn only if there is one. */
export function FollowGeneral({
  rule,
  children,
  policy,
  audience,
  edit,
}: Editing & { rule: keyof Rules; children: string }) {
  if (isGeneral(audience) || !(rule in ownRules(policy, audience))) return null
  return (
    <Button look="link" onClick={() => edit(withRule(policy, audience, rule))}>
      {children}
    </Button>
  )
}

/** An amount in base units, as it would be typed into a field. */
export const typeAmount = (amount: string | undefined, decimals: number) =>
  amount === undefined ? '' : formatUnits(BigInt(amount), decimals)

type RowProps = {
  name: string
  value: string | string[]
  note?: string
  actions?: ComponentChildren
  children?: ComponentChildren
}

export function RuleRow({ name, value, note, actions, children }: RowProps) {
  return (
    <li className="item rule">
      <div className="rule-text">
        <strong>
          <Foreign text={name} />
        </strong>
        <p className="muted">{children}</p>
      </div>
      <div className="rule-value">
        {[value].flat().map((line) => (
          <strong key={line}>
            <Foreign text={line} />
          </strong>
        ))}
        {note && <p className="muted">{note}</p>}
      </div>
      <div className="actions">{actions}</div>
    </li>
  )
}

export function Warning({ text }: { text?: string }) {
  if (!text) return null
  return (
    <Notice tone="caution">
      <Foreign text={text} />
    </Notice>
  )
}

type EditDialogProps = Omit<ComponentProps<typeof FormDialog>, 'onSubmit' | 'submit'> & { onApply: () => void }

/** It confirms nothing when it closes, since nothing is saved yet. If `onApply` throws, it stays as it was typed. */
export function EditDialog({ onApply, ...dialog }: EditDialogProps) {
  const { close } = useOverlay()
  async function apply() {
    onApply()
    close()
    return undefined
  }
  return <FormDialog {...dialog} submit="Done" onSubmit={apply} />
}

type ChoiceProps = { group: string; name: string; checked: boolean; onChoose: () => void; children?: ComponentChildren }

export function Choice({ group, name, checked, onChoose, children }: ChoiceProps) {
  return (
    <label>
      <input type="radio" name={group} checked={checked} onChange={onChoose} />
      <span className="choice">
        <strong>
          <Foreign text={name} />
        </strong>{' '}
        {children}
      </span>
    </label>
  )
}
