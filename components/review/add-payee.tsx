import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { RefusalNotice } from '../../lib/signing/queue/notices.ts'
import { useAction } from '../hooks/use-action.ts'
import { Namesakes } from '../settings/namesakes.tsx'
import { Button } from '../ui/button.tsx'
import { Field, Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Rows, Warnings } from '../values/rows.tsx'

type AddPayeeProps = { id: string; requester: string; payee: NonNullable<RefusalNotice['payee']> }

/** Adds a refused payee to the address book. The request stays refused, so its requester must ask again. */
export function AddPayee({ id, requester, payee }: AddPayeeProps) {
  const [step, setStep] = useState<'offered' | 'typing' | 'done'>('offered')
  const [name, setName] = useState('')
  const [password, setPassword] = useState('')
  const { run, busy, error } = useAction()
  const add = () => callOwner('refusals.addPayee', { id, requester, name }, password).then(() => setStep('done'))

  if (step === 'offered') return <Button onClick={() => setStep('typing')}>Add the payee to the address book…</Button>
  if (step === 'done') {
    return (
      <Notice tone="good" role="status">
        The payee is in your address book. Nothing was signed: the requester must ask again.
      </Notice>
    )
  }
  return (
    <Form onSubmit={() => run(add)}>
      <Rows rows={[{ label: 'Payee', value: { type: 'address', address: payee.address } }]} />
      <Warnings warnings={payee.warnings} />
      <Field label="Name" autoFocus value={name} onChange={setName} />
      <Namesakes added={[{ name, address: payee.address, chain_id: payee.chainId }]} />
      <PasswordField label="Your password" value={password} onChange={setPassword} />
      <ErrorNotice error={error} />
      <div className="button-row">
        <Button onClick={() => setStep('offered')}>Back</Button>
        <Button look="primary" type="submit" busy={busy}>
          Add the payee
        </Button>
      </div>
    </Form>
  )
}
