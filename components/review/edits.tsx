import { useEffect, useRef, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { AmountValue, Edits, FeeLevel, Figure } from '../../lib/core/card/model.ts'
import type { Action } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddressView } from '../values/value.tsx'
import { Dollars, FigureView } from './figure.tsx'
import type { Valuation } from './valuation.ts'

/** Which editor is open: the fee's, or that of the allowance in the call with this index. */
export type Editor = 'fee' | number
type EditorProps = { id: string; action: Action; open: boolean; setOpen: (open: boolean) => void }

const levelNames: Record<FeeLevel, string> = { slow: 'Slow', normal: 'Normal', fast: 'Fast' }

/** An editor that closes takes the focus with it, so `close` hands the focus to the button that opens it. */
function useOpener(open: boolean, setOpen: (open: boolean) => void) {
  const opener = useRef<HTMLButtonElement>(null)
  const isClosing = useRef(false)
  useEffect(() => {
    if (!open && isClosing.current) opener.current?.focus()
    isClosing.current = false
  }, [open])
  function close() {
    isClosing.current = true
    setOpen(false)
  }
  return { opener, close }
}

/** An editor may be at the bottom of the window, where its error would be drawn out of sight. */
export function useInViewOn<Box extends HTMLElement>(error: string | undefined) {
  const box = useRef<Box>(null)
  useEffect(() => {
    if (error) box.current?.scrollIntoView({ block: 'center' })
  }, [error])
  return box
}

type FeeEditorProps = EditorProps & { fee: NonNullable<Edits['fee']>; valuation: Valuation }

function FeeLimit({ amount, valuation }: { amount: AmountValue; valuation: Valuation }) {
  const figure: Figure = { amount, asset: 'native', qualifier: 'at most', rounding: 'up' }
  return (
    <span>
      <FigureView figure={figure} significantDigits={3} /> <Dollars figure={figure} valuation={valuation} />
    </span>
  )
}

export function FeeEditor({ id, action, open, setOpen, fee, valuation }: FeeEditorProps) {
  const { opener, close } = useOpener(open, setOpen)
  const box = useInViewOn<HTMLFieldSetElement>(action.error)

  async function choose(level: FeeLevel) {
    if (level === fee.current || (await action.run(() => callOwner('review.edit', { id, fee: level })))) close()
  }

  return (
    <>
      <Button
        ref={opener}
        look="link"
        aria-label="Edit fee"
        data-edit-fee
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        Edit
      </Button>
      {open && (
        <fieldset ref={box} className="fee-levels" aria-label="Fee level">
          {fee.levels.map(({ level, amount }) => (
            <button
              key={level}
              data-fee-level={level}
              type="button"
              aria-pressed={level === fee.current}
              onClick={() => choose(level)}
            >
              <strong>{levelNames[level]}</strong> <FeeLimit amount={amount} valuation={valuation} />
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
  const { opener, close } = useOpener(open, setOpen)
  const box = useInViewOn<HTMLDivElement>(action.error)

  async function apply() {
    setSent(typed)
    if (await action.run(() => callOwner('review.edit', { id, allowance: { call, amount: typed } }))) close()
  }

  if (!open) {
    return (
      <div className="allowance-link" data-allowance={call + 1}>
        <Button ref={opener} look="link" onClick={() => setOpen(true)}>
          {oneOfMany ? `Lower the allowance of call ${call + 1}` : 'Lower the allowance'}
        </Button>
      </div>
    )
  }
  return (
    <div ref={box} className="panel allowance-editor" data-allowance={call + 1}>
      <Form onSubmit={apply}>
        <Field
          label="New allowance"
          inputMode="decimal"
          autoFocus
          value={typed}
          onChange={setTyped}
          suffix={<UntrustedText text={amount.unit} kind="symbol" />}
          error={typed === sent ? action.error : undefined}
          hint={
            <>
              The most that this spender may take: <AddressView {...spender} />
            </>
          }
        />
        <div className="button-row">
          <Button onClick={close}>Cancel</Button>
          <Button look="primary" type="submit" busy={action.busy}>
            Apply
          </Button>
        </div>
      </Form>
    </div>
  )
}
