import { type ReactNode, useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Recipient } from '../../lib/portfolio/recipient.ts'
import type { Snapshot } from '../../lib/portfolio/snapshot.ts'
import type { Suggestion } from '../../lib/portfolio/suggestions.ts'
import { useAction } from '../hooks/use-action.ts'
import type { Scope } from '../hooks/use-chain-query.ts'
import { type Query, useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Identicon } from '../values/identicon.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { ListButton, Page } from './layout.tsx'
import { type ScreenProps, sendLabel } from './selection.ts'
import { AmountStep } from './send-amount.tsx'

type SuggestionProps = { scope: Scope; text: string; tokens: Address[]; onChoose: (to: Address) => void }

function Suggestions({ scope, text, tokens, onChoose }: SuggestionProps) {
  const query = useOwnerQuery('send.suggestions', { ...scope, text })
  // The last results stay on screen while the next ones load, so that the list does not flicker during typing.
  const [found, setFound] = useState<Suggestion[]>([])
  if (query.state === 'ready' && query.data !== found) setFound(query.data)
  if (query.state === 'failed') return <ErrorNotice error={query.error} />
  const groups = [
    { title: 'Your accounts', entries: found.filter(({ isOwn }) => isOwn) },
    // The address book also names token contracts. They are left out, because funds sent to one are usually lost.
    { title: 'Address book', entries: found.filter(({ isOwn, address }) => !isOwn && !tokens.includes(address)) },
  ]
  return groups
    .filter(({ entries }) => entries.length > 0)
    .map(({ title, entries }) => (
      <section key={title}>
        <h2 className="group-title">{title}</h2>
        <ul className="items">
          {entries.map(({ address, name }) => (
            <ListButton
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

type StepsProps = ScreenProps & {
  /** The contracts that are never suggested as a recipient. */
  tokens: Address[]
  /** What is being sent, if that was chosen before the recipient. */
  lead?: ReactNode
  /** Throws if what is being sent cannot go to this address. */
  check?: (to: Address) => void
  children: (recipient: Recipient) => ReactNode
}

/** Sending takes two steps, so that the owner sees the recipient's whole address before entering an amount. */
export function SendSteps({ selection: { account, chain, scope }, tokens, lead, check, onBack, children }: StepsProps) {
  const [text, setText] = useState('')
  const [recipient, setRecipient] = useState<Recipient>()
  const { run, busy, error } = useAction(text)
  const find = (typed: string) =>
    run(async () => {
      const found = await callOwner('send.recipient', { chainId: chain.id, text: typed })
      check?.(found.to.address)
      setRecipient(found)
    })
  const aside = <UntrustedText text={`${chain.name} · ${account.name}`} />

  if (recipient) {
    return (
      <Page
        key="amount"
        name="send-amount"
        title={sendLabel(account)}
        aside={aside}
        onBack={() => setRecipient(undefined)}
      >
        {children(recipient)}
      </Page>
    )
  }
  return (
    <Page name="send" title={sendLabel(account)} aside={aside} onBack={onBack}>
      {lead}
      <Form onSubmit={() => find(text)}>
        <Field label="To" placeholder="Address or ENS name" autoFocus value={text} onChange={setText} error={error} />
        <Suggestions scope={scope} text={text} tokens={tokens} onChoose={find} />
        <div className="popup-actions">
          <Button look="primary" type="submit" busy={busy}>
            Continue
          </Button>
        </div>
      </Form>
    </Page>
  )
}

type SendProps = ScreenProps & { balances: Query<Snapshot>; token: Address | undefined; onQueued: () => void }

export function Send({ selection, balances, token, onBack, onQueued }: SendProps) {
  const [draft, setDraft] = useState({ token, amount: '' })
  const tokens = balances.state === 'ready' ? balances.data.tokens.map((held) => held.token) : []
  const { scope } = selection
  return (
    <SendSteps selection={selection} tokens={tokens} onBack={onBack}>
      {(recipient) => <AmountStep {...{ scope, recipient, balances, draft, onQueued }} onDraft={setDraft} />}
    </SendSteps>
  )
}
