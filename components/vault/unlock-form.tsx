import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { Form, PasswordField } from '../ui/field.tsx'

export function UnlockForm() {
  const [password, setPassword] = useState('')
  const { run, busy, error } = useAction(password)
  return (
    <Form onSubmit={() => run(() => callOwner('vault.unlock', { password }))}>
      <PasswordField label="Password" autoFocus selectsOnError value={password} onChange={setPassword} error={error} />
      <Button look="primary" type="submit" busy={busy}>
        Unlock
      </Button>
      <Disclosure summary="Forgot your password?">
        <p className="muted">
          Nobody can reset it. Add Countersign to another browser profile, and import your recovery phrase there. Remove
          it from this one only once you see your accounts: that erases its keys.
        </p>
      </Disclosure>
    </Form>
  )
}
