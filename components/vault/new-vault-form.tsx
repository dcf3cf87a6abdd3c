import type { ReactNode } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Form } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { useNewPasswordFields } from './new-password-fields.tsx'
import type { TypedSecret } from './secret-fields.tsx'

type NewVaultFormProps = {
  readSecret: () => Promise<TypedSecret>
  submit: string
  onCreated?: () => void
  children?: ReactNode
}

/** Asks for a password, and stores the secret under it. `children` are the fields that come before. */
export function NewVaultForm({ readSecret, submit, onCreated, children }: NewVaultFormProps) {
  const newPassword = useNewPasswordFields(!children)
  const { run, busy, error } = useAction()

  async function create() {
    const password = newPassword.read()
    if (password === undefined) return
    await callOwner('vault.create', { password, secret: await readSecret() })
    onCreated?.()
  }

  return (
    <Form onSubmit={() => run(create)}>
      {children}
      {newPassword.fields}
      <ErrorNotice error={error} />
      <Button look="primary" type="submit" busy={busy}>
        {submit}
      </Button>
    </Form>
  )
}
