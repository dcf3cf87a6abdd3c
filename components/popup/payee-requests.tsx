import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { DecisionButton } from '../review/decision.tsx'
import { Namesakes } from '../settings/namesakes.tsx'
import { Button } from '../ui/button.tsx'
import { Field, Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Rows, Warnings } from '../values/rows.tsx'
import { times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Banner } from './layout.tsx'

type PayeeRequest = OwnerResult<'payees.list'>[number]

export function usePayeeRequests(): PayeeRequest[] {
  const query = useOwnerQuery('payees.list', {})
  return query.state === 'ready' ? query.data : []
}

export function PayeeBanner({ onOpen }: { onOpen: () => void }) {
  const { length } = usePayeeRequests()
  if (length === 0) return null
  return (
    <Banner icon="book" onClick={onOpen}>
      {length === 1 ? '1 request for a payee' : `${length} requests for payees`} in your inbox
    </Banner>
  )
}

function Acceptance({ request, onBack }: { request: PayeeRequest; onBack: () => void }) {
  const { id, chainId, address } = request
  const [name, setName] = useState(request.name)
  const [password, setPassword] = useState('')
  const { run, busy, error } = useAction(`${name}\n${password}`)
  return (
    <Form onSubmit={() => run(() => callOwner('payees.accept', { id, chainId, address, name }, password))}>
      <Field label="Name in your address book" value={name} onChange={setName} />
      {name !== request.name && <Namesakes added={[{ name, address, chain_id: chainId }]} />}
      <PasswordField label="Your password" autoFocus value={password} onChange={setPassword} />
      <ErrorNotice error={error} />
      <div className="button-row">
        <Button onClick={onBack}>Back</Button>
        <Button look="primary" type="submit" busy={busy}>
          Add payee
        </Button>
      </div>
    </Form>
  )
}

function Request({ request }: { request: PayeeRequest }) {
  const { id, requester, chain, address, deadline, rows, warnings } = request
  const [isAccepting, setIsAccepting] = useState(false)
  const { run, busy, error } = useAction()
  return (
    <li className="panel proposal" data-payee-request={address} aria-busy={busy}>
      <h2>Add a payee?</h2>
      <p className="item-detail">
        <strong translate="no">
          <UntrustedText text={requester} />
        </strong>{' '}
        · <UntrustedText text={chain} /> · until {times.withoutYear.format(deadline * 1000)}
      </p>
      <Warnings warnings={warnings} />
      <Rows rows={rows} />
      <p className="item-detail">
        This is only the agent's word. Check the whole address with the payee. Accepting lets it be paid, each time with
        your approval, and never called or given an allowance.
      </p>
      <ErrorNotice error={error} />
      {isAccepting ? (
        <Acceptance request={request} onBack={() => setIsAccepting(false)} />
      ) : (
        <div className="button-row">
          <DecisionButton onPress={() => run(() => callOwner('payees.reject', { id }))}>Reject</DecisionButton>
          <Button look={warnings.length > 0 ? 'secondary' : 'primary'} onClick={() => setIsAccepting(true)}>
            Accept…
          </Button>
        </div>
      )}
    </li>
  )
}

export function PayeeRequests({ requests }: { requests: PayeeRequest[] }) {
  if (requests.length === 0) return null
  return (
    <ul className="proposals" aria-label="Requests for payees">
      {requests.map((request) => (
        <Request key={request.id} request={request} />
      ))}
    </ul>
  )
}
