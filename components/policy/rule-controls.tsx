import type { ComponentProps, ReactNode } from 'react'
import { formatUnits } from 'viem'
import { isGeneral, ownRules } from '../../lib/core/policy/comparison.ts'
import type { Rules } from '../../lib/core/policy/document.ts'
import { withRule } from '../../lib/core/policy/edits.ts'
import { FormDialog } from '../settings/dialog.tsx'
import { useOverlay } from '../settings/overlay.tsx'
import { Button } from '../ui/button.tsx'
import { Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import type { Editing } from './draft.tsx'

/** Names what applies when an audience (all sites, all agents, or one requester) does not set a rule itself. */
export const fallbackOf = (audience: string) => (isGeneral(audience) ? 'default' : 'general rule')

/** Says where a rule comes from, unless the audience has its own. */
export const fallbackNote = ({ policy, audience }: Editing, rule: keyof Rules) =>
  rule in ownRules(policy, audience) ? undefined : `The ${fallbackOf(audience)}`

/** A button that makes an exception follow the general rule again. It is shown only if the exception overrides it. */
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
export const amountAsInput = (amount: string | undefined, decimals: number) =>
  amount === undefined ? '' : formatUnits(BigInt(amount), decimals)

type RowProps = {
  name: string
  value: string | string[]
  note?: string
  actions?: ReactNode
  children?: ReactNode
}

export function RuleRow({ name, value, note, actions, children }: RowProps) {
  return (
    <li className="item rule">
      <div className="rule-text">
        <strong>
          <UntrustedText text={name} />
        </strong>
        <p className="muted">{children}</p>
      </div>
      <div className="rule-value">
        {[value].flat().map((line) => (
          <strong key={line}>
            <UntrustedText text={line} />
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
      <UntrustedText text={text} />
    </Notice>
  )
}

type EditDialogProps = Omit<ComponentProps<typeof FormDialog>, 'onSubmit' | 'submit'> & { onApply: () => void }

/** A dialog that edits the draft, so it closes without a confirmation. If `onApply` throws, it stays open. */
export function EditDialog({ onApply, ...dialog }: EditDialogProps) {
  const { close } = useOverlay()
  async function apply() {
    onApply()
    close()
    return undefined
  }
  return <FormDialog {...dialog} submit="Done" onSubmit={apply} />
}

type RadioOptionProps = { group: string; name: string; checked: boolean; onChoose: () => void; children?: ReactNode }

export function RadioOption({ group, name, checked, onChoose, children }: RadioOptionProps) {
  return (
    <label>
      <input type="radio" name={group} checked={checked} onChange={onChoose} />
      <span className="choice">
        <strong>
          <UntrustedText text={name} />
        </strong>{' '}
        {children}
      </span>
    </label>
  )
}
