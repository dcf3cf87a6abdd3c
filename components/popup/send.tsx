import { useState } from 'react'
import type { Address } from 'viem'
import type { Balances } from '../../lib/assets/balances.ts'
import type { Recipient } from '../../lib/assets/recipient.ts'
import { callOwner } from '../../lib/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { type Query, useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import { HexView, Identicon } from '../values/value.tsx'
import { Choice, Page } from './parts.tsx'
import type { ScreenProps } from './selection.ts'
import { AmountStep } from './send-amount.tsx'
import type { Scope } from './use-chain-query.ts'

function Suggestions({ scope, text, onChoose }: { scope: Scope; text: string; onChoose: (to: Address) => void }) {
  const query = useOwnerQuery('send.suggestions', { ...scope, text })
  if (query.state === 'failed') return <ErrorNotice error={query.error} />
  if (query.state === 'loading') return null
  const groups = [
    { title: 'Your accounts', entries: query.data.filter(({ isOwn }) => isOwn) },
    { title: 'Address book', entries: query.data.filter(({ isOwn }) => !isOwn) },
  ]
  return groups
    .filter(({ entries }) => entries.length > 0)
    .map(({ title, entries }) => (
      <section key={title}>
        <h2 className="group-title">{title}</h2>
        <ul className="items">
          {entries.map(({ address, name }) => (
            <Choice
              key={address}
              symbol={<Identicon address={address} />}
              title={name}
              detail={<HexView hex={address} />}
              onClick={() => onChoose(address)}
            />
          ))}
        </ul>
      </section>
    ))
}

type SendProps = ScreenProps & { balances: Query<Balances>; token: Address | undefined; onQueued: () => void }

/** Two steps, so that the owner has seen the whole address before any amount is asked for. */
export function Send({ selection: { account, chain, scope }, balances, token, onBack, onQueued }: SendProps) {
  const [text, setText] = useState('')
  const [recipient, setRecipient] = useState<Recipient>()
  const [draft, setDraft] = useState({ token, amount: '' })
  const { run, busy, error } = useAction()
  const find = (typed: string) =>
    run(async () => setRecipient(await callOwner('send.recipient', { chainId: chain.id, text: typed })))
  const aside = <Foreign text={`${account.name} · ${chain.name}`} />

  if (recipient) {
    return (
      <Page key="amount" name="send-amount" title="Send" aside={aside} onBack={() => setRecipient(undefined)}>
        <AmountStep {...{ scope, recipient, balances, draft, onQueued }} onDraft={setDraft} />
      </Page>
    )
  }
  return (
    <Page name="send" title="Send" aside={aside} onBack={onBack}>
      <Form onSubmit={() => find(text)}>
        <Field label="To" placeholder="Address or ENS name" autoFocus value={text} onChange={setText} error={error} />
        <Suggestions scope={scope} text={text} onChoose={find} />
        <div className="popup-actions">
          <Button look="primary" type="submit" busy={busy}>
            Continue
          </Button>
        </div>
      </Form>
    </Page>
  )
}
