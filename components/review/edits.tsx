import { useState } from 'preact/hooks'
import type { Edits, FeeLevel } from '../../lib/card/model.ts'
import { callOwner } from '../../lib/owner/client.ts'
import type { Action } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import { AddressView, AmountView } from '../values/value.tsx'

/** One editor is open at a time. An allowance's goes by the index of its call. */
export type Editor = 'fee' | number
type EditorProps = { id: string; action: Action; open: boolean; setOpen: (open: boolean) => void }

const levelNames: Record<FeeLevel, string> = { slow: 'Slow', normal: 'Normal', fast: 'Fast' }

export function FeeEditor({ id, action, open, setOpen, fee }: EditorProps & { fee: NonNullable<Edits['fee']> }) {
  async function choose(level: FeeLevel) {
    if (level === fee.current || (await action.run(() => callOwner('review.edit', { id, fee: level })))) setOpen(false)
  }

  return (
    <>
      <Button look="link" aria-label="Edit fee" aria-expanded={open} onClick={() => setOpen(!open)}>
        Edit
      </Button>
      {open && (
        <fieldset className="fee-levels" aria-label="Fee level">
          {fee.levels.map(({ level, amount }) => (
            <button key={level} type="button" aria-pressed={level === fee.current} onClick={() => choose(level)}>
              <strong>{levelNames[level]}</strong>{' '}
              <span>
                <AmountView {...amount} />
              </span>
            </button>
          ))}
          <ErrorNotice error={action.error} />
        </fieldset>
      )}
    </>
  )
}

type AllowanceProps = EditorProps & { allowance: Edits['allowances'][number]; oneOfMany: boolean }

export function AllowanceEditor({ id, action, open, setOpen, allowance, oneOfMany }: AllowanceProps) {
  const { call, amount, spender } = allowance
  const [typed, setTyped] = useState('')
  const [sent, setSent] = useState<string>()

  async function apply() {
    setSent(typed)
    if (await action.run(() => callOwner('review.edit', { id, allowance: { call, amount: typed } }))) setOpen(false)
  }

  if (!open) {
    return (
      <div className="allowance-link">
        <Button look="link" onClick={() => setOpen(true)}>
          {oneOfMany ? `Lower the allowance of call ${call + 1}` : 'Lower the allowance'}
        </Button>
      </div>
    )
  }
  return (
    <div className="panel allowance-editor">
      <Form onSubmit={apply}>
        <Field
          label="New allowance"
          inputMode="decimal"
          autoFocus
          value={typed}
          onChange={setTyped}
          suffix={<Foreign text={amount.unit} kind="symbol" />}
          error={typed === sent ? action.error : undefined}
          hint={
            <>
              The most that this spender may take: <AddressView {...spender} />
            </>
          }
        />
        <div className="button-row">
          <Button onClick={() => setOpen(false)}>Cancel</Button>
          <Button look="primary" type="submit" busy={action.busy}>
            Apply
          </Button>
        </div>
      </Form>
    </div>
  )
}
