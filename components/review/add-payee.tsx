import { useState } from 'preact/hooks'
import { callOwner } from '../../lib/owner/client.ts'
import type { RefusalNotice } from '../../lib/prompts/screen.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Rows, Warnings } from '../values/rows.tsx'

type AddPayeeProps = { id: string; requester: string; payee: NonNullable<RefusalNotice['payee']> }

/** Adding approves nothing: the refused request has ended, and its requester must ask again. */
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
