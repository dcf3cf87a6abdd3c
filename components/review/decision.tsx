import { type ReactNode, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { type Action, useAction } from '../hooks/use-action.ts'
import { useArmed } from '../hooks/use-armed.ts'
import { Button, type ButtonProps } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'

/**
 * A button that ignores scripted clicks, the second click of a double click, and a key that is held down. The next
 * request's button appears in the same place, so one gesture could otherwise answer two requests.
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
  isDangerous?: boolean
  children: ReactNode
}

/** The button that approves. It is enabled a moment after `subject` last changed, and works once for each subject. */
export function ConfirmButton({
  subject,
  action,
  confirm,
  disabled,
  busy = false,
  isDangerous,
  children,
}: ConfirmProps) {
  const subjectJson = JSON.stringify(subject)
  const [pressedFor, setPressedFor] = useState<string>()
  const wasPressed = pressedFor === subjectJson
  const armed = useArmed(`${wasPressed} ${subjectJson}`)
  const ready = armed && !wasPressed && !disabled && !busy && !action.busy

  async function press() {
    if (!ready) return
    setPressedFor(subjectJson)
    // If the approval failed, the owner may try again once the button has armed again.
    if (!(await action.run(confirm))) setPressedFor(undefined)
  }

  return (
    <DecisionButton
      look={isDangerous ? 'danger' : 'primary'}
      disabled={!ready}
      busy={busy || wasPressed}
      onPress={press}
      data-approve
    >
      {children}
    </DecisionButton>
  )
}

type DecisionProps = {
  id: string
  error?: string | undefined
  hint?: string | undefined
  isDangerous?: boolean
  children?: ReactNode
}

/** The footer of a request: the Reject button, with `children` beside it. Reject is the main button if `isDangerous`. */
export function Decision({ id, error, hint, isDangerous, children }: DecisionProps) {
  const rejecting = useAction()
  return (
    <>
      <ErrorNotice error={rejecting.error ?? error} />
      <p className="decision-hint" role="status">
        {hint}
      </p>
      <div className="button-row">
        <DecisionButton
          look={isDangerous ? 'primary' : 'secondary'}
          onPress={() => rejecting.run(() => callOwner('queue.reject', { id }))}
          data-reject
        >
          Reject
        </DecisionButton>
        {children}
      </div>
    </>
  )
}
