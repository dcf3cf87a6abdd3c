import { type ReactNode, useId, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerParams } from '../../lib/api/owner/dispatch.ts'
import { useAction } from '../hooks/use-action.ts'
import { whatServerLearns } from '../teaching/look-up-words.ts'
import { Button } from '../ui/button.tsx'
import { Form } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { useNewPasswordFields } from './new-password-fields.tsx'

type NewVaultFormProps = {
  /** Gives what the first accounts come from: a secret, a device or an address to watch. */
  readFirst: () => Promise<Omit<OwnerParams<'vault.create'>, 'password'>>
  submit: string
  onCreated?: () => void
  children?: ReactNode
}

function LookUpChoice({ checked, onChange }: { checked: boolean; onChange(checked: boolean): void }) {
  const id = useId()
  return (
    <div className="look-up-choice">
      <input
        id={id}
        type="checkbox"
        aria-describedby={`${id}-help`}
        checked={checked}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
      <label htmlFor={id}>Look unknown contracts up on sourcify.dev</label>
      <p id={`${id}-help`} className="muted">
        Countersign then reads calls that it would have to refuse. {whatServerLearns}
      </p>
    </div>
  )
}

/** Asks for a password, and creates the wallet. `children` are the fields that come before. */
export function NewVaultForm({ readFirst, submit, onCreated, children }: NewVaultFormProps) {
  const newPassword = useNewPasswordFields(!children)
  const { run, busy, error } = useAction()
  const [allowsLookUps, setAllowsLookUps] = useState(false)

  async function create() {
    const password = newPassword.read()
    if (password === undefined) return
    await callOwner('vault.create', { password, ...(await readFirst()) })
    onCreated?.()
    // A box that was left empty may have been overlooked, so it declines nothing, and a refusal can still offer them.
    if (allowsLookUps) await callOwner('lookUps.set', { isAllowed: true })
  }

  return (
    <Form onSubmit={() => run(create)}>
      {children}
      {newPassword.fields}
      <LookUpChoice checked={allowsLookUps} onChange={setAllowsLookUps} />
      <ErrorNotice error={error} />
      <Button look="primary" type="submit" busy={busy}>
        {submit}
      </Button>
    </Form>
  )
}
