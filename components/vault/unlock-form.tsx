import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { Form, PasswordField } from '../ui/field.tsx'
import { useSignerKinds } from './use-signer-kinds.ts'

function WayBack() {
  const has = useSignerKinds()
  if (!has) return null
  const steps = [
    has('phrase') && 'import your recovery phrase',
    has('key') && 'import your keys',
    has('ledger', 'qr') && 'connect your device',
    has('watch') && 'enter the addresses that you watch',
  ].filter((step) => step !== false)
  return (
    <p className="muted">
      Nobody can reset it. Add Countersign to another browser profile, and {new Intl.ListFormat('en-GB').format(steps)}{' '}
      there. Remove it from this one only once you see your accounts: that erases its{' '}
      {has('phrase', 'key') ? 'keys' : 'settings and journal'}.
    </p>
  )
}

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
        <WayBack />
      </Disclosure>
    </Form>
  )
}
