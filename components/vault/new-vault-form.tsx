import type { ReactNode } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerParams } from '../../lib/api/owner/dispatch.ts'
import { useAction } from '../hooks/use-action.ts'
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

/** Asks for a password, and creates the wallet. `children` are the fields that come before. */
export function NewVaultForm({ readFirst, submit, onCreated, children }: NewVaultFormProps) {
  const newPassword = useNewPasswordFields(!children)
  const { run, busy, error } = useAction()

  async function create() {
    const password = newPassword.read()
    if (password === undefined) return
    await callOwner('vault.create', { password, ...(await readFirst()) })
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
