import { type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react'
import { describeError, useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Namesakes } from './namesakes.tsx'
import { useOverlay } from './overlay.tsx'
import { useToast } from './toast.tsx'

type DialogProps = { title: string; lead?: string; isDestructive?: boolean; children?: ReactNode }

/** While it `isBusy`, Escape does not close it, since the work would go on and its outcome must be seen. */
export function Dialog({ title, lead, isDestructive, isBusy, children }: DialogProps & { isBusy?: boolean }) {
  const { close } = useOverlay()
  const dialog = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const element = dialog.current
    const dismiss = () => close()
    element?.addEventListener('close', dismiss)
    element?.showModal()
    return () => {
      // The close event fires a frame later, when `dismiss` would close the dialog that has replaced this one.
      element?.removeEventListener('close', dismiss)
      // Closing the dialog returns focus to the button that opened it. Only removing the element would not.
      element?.close()
    }
  }, [close])

  return (
    <dialog
      ref={dialog}
      className={isDestructive ? 'dialog destructive' : 'dialog'}
      aria-labelledby={titleId}
      closedby={isBusy ? 'none' : undefined}
      onCancel={(event) => isBusy && event.preventDefault()}
    >
      <div className="stack">
        <div className="step-title">
          <h2 id={titleId}>
            <UntrustedText text={title} />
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
  /** If it resolves to a message, the dialog closes and a toast shows the message. Otherwise the dialog stays open. */
  onSubmit: () => Promise<string | undefined>
  /** If given, a Back button replaces the Cancel button. */
  onBack?: () => void
}

export function FormDialog({ submit, onSubmit, onBack, children, ...dialog }: FormDialogProps) {
  const { close } = useOverlay()
  const { run, busy, error } = useAction()

  const showToast = useToast()
  const isShown = useRef(false)
  useLayoutEffect(() => {
    isShown.current = true
    return () => {
      isShown.current = false
    }
  }, [])

  /** The browser's Back button or a lock can take the dialog away meanwhile. A toast then gives the outcome. */
  async function send() {
    try {
      const done = await onSubmit()
      if (done && isShown.current) close(done)
      else if (done) showToast({ text: done, tone: 'good' })
    } catch (error) {
      if (isShown.current) throw error
      showToast({ text: `“${dialog.title}” failed. ${describeError(error)}`, tone: 'danger' })
    }
  }

  return (
    <Dialog {...dialog} isBusy={busy}>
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

type RenameProps = { of: { name: string; address: string; chain_id?: number }; onSubmit: SubmitTyped }

export function RenameDialog({ of, onSubmit }: RenameProps) {
  const { name } = of
  const [typed, setTyped] = useState(name)
  return (
    <FormDialog title={`Rename ${name}`} submit="Save" onSubmit={() => onSubmit(typed)}>
      <Field label="Name" value={typed} onChange={setTyped} onFocus={({ currentTarget: target }) => target.select()} />
      <Namesakes added={[{ ...of, name: typed }]} />
    </FormDialog>
  )
}
