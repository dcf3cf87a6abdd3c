import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import { callOwner } from '../../lib/owner/client.ts'
import { type Action, useAction } from '../hooks/use-action.ts'
import { useArmed } from '../hooks/use-armed.ts'
import { Button, type ButtonProps } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'

/**
 * Answers only to a fresh press by a person. The next request is drawn in the same place, where the rest of a
 * double click, or a key that is still held, would otherwise answer it too.
 */
export function DecisionButton({ onPress, ...rest }: ButtonProps & { onPress: () => void }) {
  return (
    <Button
      {...rest}
      onKeyDown={(event) => {
        if (event.repeat && event.key !== 'Tab') event.preventDefault()
      }}
      onClick={(event) => {
        if (event.isTrusted && event.detail <= 1) onPress()
      }}
    />
  )
}

type ConfirmProps = {
  /** Everything that the owner is agreeing to. Any change to it disarms the button. */
  subject: unknown
  action: Action
  confirm: () => Promise<unknown>
  disabled: boolean
  busy?: boolean
  children: ComponentChildren
}

export function ConfirmButton({ subject, action, confirm, disabled, busy = false, children }: ConfirmProps) {
  const drawn = JSON.stringify(subject)
  const [spentOn, setSpentOn] = useState<string>()
  const spent = spentOn === drawn
  const armed = useArmed(`${spent} ${drawn}`)
  const ready = armed && !spent && !disabled && !busy && !action.busy

  async function press() {
    if (!ready) return
    setSpentOn(drawn)
    // If the worker did not take the answer, the owner may give it again, after the same delay.
    if (!(await action.run(confirm))) setSpentOn(undefined)
  }

  return (
    <DecisionButton look="primary" disabled={!ready} busy={busy || spent} onPress={press} data-approve>
      {children}
    </DecisionButton>
  )
}

type DecisionProps = { id: string; error?: string | undefined; hint?: string | undefined; children?: ComponentChildren }

/** The footer of a request: Reject, and beside it whatever else can be done. */
export function Decision({ id, error, hint, children }: DecisionProps) {
  const rejecting = useAction()
  return (
    <>
      <ErrorNotice error={rejecting.error ?? error} />
      <p className="decision-hint" role="status">
        {hint}
      </p>
      <div className="button-row">
        <DecisionButton onPress={() => rejecting.run(() => callOwner('queue.reject', { id }))} data-reject>
          Reject
        </DecisionButton>
        {children}
      </div>
    </>
  )
}
