import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'

/** Relaxes the policy for the site that was denied. The request stays refused, so the site must ask again. */
export function MakeException(refusal: { id: string; requester: string }) {
  const [step, setStep] = useState<'offered' | 'typing' | 'done'>('offered')
  const [password, setPassword] = useState('')
  const query = useOwnerQuery('refusals.exception', refusal)
  const { run, busy, error } = useAction(password)
  const make = () => callOwner('refusals.makeException', refusal, password).then(() => setStep('done'))

  if (step === 'done') {
    return (
      <Notice tone="good" role="status">
        The exception is made. Nothing was signed: go back to the site and ask again.
      </Notice>
    )
  }
  if (query.state !== 'ready') return query.state === 'failed' ? <ErrorNotice error={query.error} /> : null
  if (!query.data) return busy ? null : <Notice>Your settings have changed since this refusal. Ask again.</Notice>
  if (step === 'offered') return <Button onClick={() => setStep('typing')}>Make an exception for this site…</Button>
  return (
    <Form onSubmit={() => run(make)}>
      <h2>
        Only for <UntrustedText text={refusal.requester} />
      </h2>
      <Rows rows={query.data.rows} />
      <Notice tone="caution">
        {query.data.consequences.join(' ')} This holds for all its later requests, until you remove it in Settings →
        Policy.
      </Notice>
      <PasswordField label="Your password" autoFocus value={password} onChange={setPassword} />
      <ErrorNotice error={error} />
      <div className="button-row" ref={(row) => void row?.scrollIntoView({ block: 'nearest' })}>
        <Button onClick={() => setStep('offered')}>Back</Button>
        <Button look="primary" type="submit" busy={busy}>
          Allow it
        </Button>
      </div>
    </Form>
  )
}
