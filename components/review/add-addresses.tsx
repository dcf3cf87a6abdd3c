import { Fragment, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { RefusalNotice } from '../../lib/signing/queue/notices.ts'
import { useAction } from '../hooks/use-action.ts'
import { Namesakes } from '../settings/namesakes.tsx'
import { Button } from '../ui/button.tsx'
import { Field, Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Rows, Warnings } from '../values/rows.tsx'

type AddAddressesProps = { id: string; requester: string; offer: NonNullable<RefusalNotice['addresses']> }

/** Adds a denied request's unknown addresses to the address book. It stays refused, so its requester must ask again. */
export function AddAddresses({ id, requester, offer: { chainId, entries, warnings } }: AddAddressesProps) {
  const [step, setStep] = useState<'offered' | 'typing' | 'done'>('offered')
  const [names, setNames] = useState(entries.map(({ name = '' }) => name))
  const [password, setPassword] = useState('')
  const { run, busy, error } = useAction([password, ...names].join('\n'))
  const add = () => callOwner('refusals.addAddresses', { id, requester, names }, password).then(() => setStep('done'))
  const isOne = entries.length === 1
  const what = isOne ? 'the address' : `${entries.length} addresses`
  const firstUnnamed = entries.findIndex(({ name }) => name === undefined)

  if (step === 'offered') return <Button onClick={() => setStep('typing')}>Add {what} to your book…</Button>
  if (step === 'done') {
    return (
      <Notice tone="good" role="status">
        {isOne ? 'The address is' : 'The addresses are'} in your book. Nothing was signed: the requester must ask again.
      </Notice>
    )
  }
  const added = entries.map(({ address }, index) => ({ address, name: names[index] ?? '', chain_id: chainId }))
  return (
    <Form onSubmit={() => run(add)}>
      {entries.map(({ address, row }, index) => (
        <Fragment key={address}>
          <Rows rows={[row]} />
          <Field
            label={isOne ? 'Name' : `Name of address ${index + 1}`}
            autoFocus={index === Math.max(0, firstUnnamed)}
            value={names[index] ?? ''}
            onChange={(name) => setNames(names.with(index, name))}
          />
        </Fragment>
      ))}
      <Warnings warnings={warnings} />
      <Namesakes added={added} />
      <PasswordField label="Your password" value={password} onChange={setPassword} />
      <ErrorNotice error={error} />
      <div className="button-row">
        <Button onClick={() => setStep('offered')}>Back</Button>
        <Button look="primary" type="submit" busy={busy}>
          Add {what}
        </Button>
      </div>
    </Form>
  )
}
