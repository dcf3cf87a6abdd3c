import { type ReactNode, useState } from 'react'
import { callOwner } from '../../lib/owner/client.ts'
import type { OwnerParams } from '../../lib/owner/dispatch.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'

type NewVaultFormProps = { secret: OwnerParams<'vault.create'>['secret']; submit: string; children?: ReactNode }

/** Asks for a password twice, and stores `secret` under it. `children` are the fields that come before. */
export function NewVaultForm({ secret, submit, children }: NewVaultFormProps) {
  const [password, setPassword] = useState('')
  const [repeated, setRepeated] = useState('')
  const [mismatch, setMismatch] = useState(false)
  const { run, busy, error } = useAction()

  function create() {
    setMismatch(password !== repeated)
    if (password === repeated) run(() => callOwner('vault.create', { password, secret }))
  }

  return (
    <Form onSubmit={create}>
      {children}
      <PasswordField
        label="Password"
        hint="At least 8 characters. A few unrelated words make a strong one."
        autoFocus={!children}
        value={password}
        onChange={setPassword}
      />
      <PasswordField
        label="Confirm password"
        value={repeated}
        onChange={setRepeated}
        error={mismatch && password !== repeated ? 'The two passwords are not the same.' : undefined}
      />
      <ErrorNotice error={error} />
      <Button look="primary" type="submit" busy={busy}>
        {submit}
      </Button>
    </Form>
  )
}
