import { useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Balances, Holding } from '../../lib/portfolio/balances.ts'
import { useAction } from '../hooks/use-action.ts'
import type { Query } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddressView } from '../values/value.tsx'
import { AmountFigure, Empty, LoadedList, Monogram, Page } from './layout.tsx'
import { type ScreenProps, sendLabel } from './selection.ts'

const TokenMark = ({ token, symbol = '' }: Holding) => <Monogram text={symbol} seed={Number(token.slice(0, 8))} />

function HeldAmount({ amount }: Holding) {
  return amount ? <AmountFigure {...amount} /> : <span className="muted">No balance given</span>
}

type ListProps = { balances: Query<Balances>; onOpen: (token: Address) => void; onAdd: () => void }

export function TokenList({ balances, onOpen, onAdd }: ListProps) {
  return (
    <LoadedList query={balances}>
      {({ tokens }) => (
        <>
          {tokens.length === 0 ? (
            <Empty icon="in" title="No tokens yet">
              Well-known tokens appear here by themselves. Add any other by its address.
            </Empty>
          ) : (
            <ul className="items">
              {tokens.map((holding) => (
                <li key={holding.token}>
                  <button type="button" className="item" onClick={() => onOpen(holding.token)}>
                    <TokenMark {...holding} />
                    <span className="item-text">
                      <strong>
                        <UntrustedText
                          text={holding.name ?? holding.symbol ?? 'Unnamed token'}
                          kind={holding.name ? 'line' : 'symbol'}
                        />
                      </strong>
                      {!holding.name && <span className="remark tone-caution">unlisted token</span>}
                    </span>
                    <span className="item-amount">
                      <HeldAmount {...holding} />
                    </span>
                  </button>
                </li>
              ))}
            </ul>
          )}
          <Button look="link" onClick={onAdd}>
            <Icon name="plus" />
            Add a token
          </Button>
        </>
      )}
    </LoadedList>
  )
}

type TokenProps = ScreenProps & { holding: Holding; onSend: () => void }

export function TokenScreen({ selection: { account, chain }, holding, onBack, onSend }: TokenProps) {
  const { token, name, amount, isAdded } = holding
  const { run, busy, error } = useAction()
  const remove = () => callOwner('tokens.remove', { chainId: chain.id, address: token }).then(onBack)
  return (
    <Page name="token" title="Token" aside={<UntrustedText text={chain.name} />} onBack={onBack}>
      <div className="summary">
        <TokenMark {...holding} />
        <p className="balance">
          <HeldAmount {...holding} />
        </p>
      </div>
      <div className="panel party">
        <p className="party-label">
          Contract
          <CopyButton text={token}>Copy address</CopyButton>
        </p>
        <AddressView address={token} name={name} />
      </div>
      {!name && (
        <Notice tone="caution">
          No list knows this token. Anyone can make a token with any symbol, so go by its address.
        </Notice>
      )}
      <div className="popup-actions">
        <ErrorNotice error={error} />
        <div className="button-row">
          {isAdded && (
            <Button busy={busy} onClick={() => run(remove)}>
              Remove from list
            </Button>
          )}
          {amount && (
            <Button look="primary" onClick={onSend}>
              {sendLabel(account)}
            </Button>
          )}
        </div>
      </div>
    </Page>
  )
}

export function AddToken({ selection: { chain }, onBack }: ScreenProps) {
  const [address, setAddress] = useState('')
  const { run, busy, error } = useAction(address)
  return (
    <Page name="add-token" title="Add a token" aside={<UntrustedText text={chain.name} />} onBack={onBack}>
      <Form onSubmit={() => run(() => callOwner('tokens.add', { chainId: chain.id, address }).then(onBack))}>
        <Field
          label="Contract address"
          placeholder="0x…"
          autoFocus
          value={address}
          onChange={setAddress}
          error={error}
          hint="Its symbol and decimals are read from the chain. Adding a token shows its balance and does not make it trusted."
        />
        <div className="popup-actions">
          <Button look="primary" type="submit" busy={busy}>
            Add token
          </Button>
        </div>
      </Form>
    </Page>
  )
}
