import type { ComponentChildren } from 'preact'
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import { useOverlay } from './overlay.tsx'

type DialogProps = { title: string; lead?: string; isDestructive?: boolean; children?: ComponentChildren }

export function Dialog({ title, lead, isDestructive, children }: DialogProps) {
  const { close } = useOverlay()
  const dialog = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const element = dialog.current
    const dismiss = () => close()
    element?.addEventListener('close', dismiss)
    element?.showModal()
    return () => {
      // The event comes a frame later, and would take away whatever has replaced this dialog.
      element?.removeEventListener('close', dismiss)
      // Closing, unlike removal, gives the focus back to what opened it.
      element?.close()
    }
  }, [close])

  return (
    <dialog ref={dialog} className={isDestructive ? 'dialog destructive' : 'dialog'} aria-labelledby={titleId}>
      <div className="stack">
        <div className="step-title">
          <h2 id={titleId}>
            <Foreign text={title} />
          </h2>
          {lead && <p className="lead">{lead}</p>}
        </div>
        {children}
      </div>
    </dialog>
  )
}

type FormDialogProps = DialogProps & {
  submit: string
  /** What it resolves to is shown as done, and closes the dialog. With nothing, the dialog stays. */
  onSubmit: () => Promise<string | undefined>
  /** Takes the place of Cancel. */
  onBack?: () => void
}

export function FormDialog({ submit, onSubmit, onBack, children, ...dialog }: FormDialogProps) {
  const { close } = useOverlay()
  const { run, busy, error } = useAction()

  async function send() {
    const done = await onSubmit()
    if (done) close(done)
  }

  return (
    <Dialog {...dialog}>
      <Form onSubmit={() => run(send)}>
        {children}
        <ErrorNotice error={error} />
        <div className="button-row">
          <Button disabled={busy} onClick={onBack ?? (() => close())}>
            {onBack ? 'Back' : 'Cancel'}
          </Button>
          <Button look="primary" type="submit" busy={busy}>
            {submit}
          </Button>
        </div>
      </Form>
    </Dialog>
  )
}

type SubmitTyped = (typed: string) => Promise<string | undefined>
type PasswordDialogProps = Omit<FormDialogProps, 'onSubmit'> & { onSubmit: SubmitTyped }

export function PasswordDialog({ onSubmit, children, ...dialog }: PasswordDialogProps) {
  const [password, setPassword] = useState('')
  return (
    <FormDialog {...dialog} onSubmit={() => onSubmit(password)}>
      {children}
      <PasswordField label="Your password" value={password} onChange={setPassword} />
    </FormDialog>
  )
}

export function RenameDialog({ name, onSubmit }: { name: string; onSubmit: SubmitTyped }) {
  const [typed, setTyped] = useState(name)
  return (
    <FormDialog title={`Rename ${name}`} submit="Save" onSubmit={() => onSubmit(typed)}>
      <Field label="Name" value={typed} onChange={setTyped} onFocus={({ currentTarget: target }) => target.select()} />
    </FormDialog>
  )
}
