import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import { toAsset } from '../../lib/core/action/asset.ts'
import { parseAmount } from '../../lib/core/action/user-input.ts'
import { formatAmount } from '../../lib/core/card/values.ts'
import type { Holding } from '../../lib/portfolio/balances.ts'
import { dollarValue, formatDollars, type Price } from '../../lib/portfolio/prices/dollars.ts'
import type { Recipient } from '../../lib/portfolio/recipient.ts'
import type { Snapshot } from '../../lib/portfolio/snapshot.ts'
import { useAction } from '../hooks/use-action.ts'
import type { Scope } from '../hooks/use-chain-query.ts'
import type { Query } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form, Select } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { reveal, type TextKind } from '../values/reveal.ts'
import { Rows, Warnings } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AmountFigure } from './layout.tsx'

type Draft = { token: Address | undefined; amount: string }

type AmountProps = {
  scope: Scope
  recipient: Recipient
  balances: Query<Snapshot>
  draft: Draft
  onDraft: (draft: Draft) => void
  onQueued: () => void
}

/** An option can hold only plain text, so hidden characters are written out and an unlisted token names its address. */
function optionText({ token, name, symbol = 'Token' }: Holding): string {
  const written = (text: string, kind: TextKind) => reveal(text, kind).reduce((all, piece) => all + piece.text, '')
  const ticker = written(symbol, 'symbol')
  if (!name) return `Unlisted: ${ticker} ${token}`
  return name === symbol ? ticker : `${ticker} · ${written(name, 'line')}`
}

/** Text that is no clear amount has no value. Review says what is wrong with it. */
function typedValue(text: string, price: Price | undefined): bigint | undefined {
  try {
    return dollarValue(formatAmount(parseAmount(text, 18), 18), price)
  } catch {
    return undefined
  }
}

function AmountForm({ scope, recipient, draft, onDraft, onQueued, held }: AmountProps & { held: Snapshot }) {
  const { token, amount } = draft
  const { run, busy, error } = useAction(`${token} ${amount}`)
  const payment = { ...scope, to: recipient.to.address, token }
  const balance = token ? held.tokens.find((holding) => holding.token === token)?.amount : held.native
  const price = held.prices[token ? toAsset('erc20', token) : 'native']
  const [value, worth] = [typedValue(amount, price), balance && dollarValue(balance.number, price)]
  const fillMax = async () => onDraft({ token, amount: await callOwner('send.max', payment) })
  const max = (
    <Button look="link" onClick={() => run(fillMax)}>
      Max
    </Button>
  )
  return (
    <Form onSubmit={() => run(() => callOwner('send.review', { ...payment, amount }).then(onQueued))}>
      <Select
        label="Asset"
        value={token ?? ''}
        disabled={busy}
        onChange={({ currentTarget: target }) =>
          onDraft({ token: held.tokens.find((holding) => holding.token === target.value)?.token, amount: '' })
        }
      >
        <option value="">{held.native.unit}</option>
        {held.tokens
          .filter((holding) => holding.amount)
          .map((holding) => (
            <option key={holding.token} value={holding.token}>
              {optionText(holding)}
            </option>
          ))}
        {!balance && <option value={token}>{token}</option>}
      </Select>
      <Field
        label="Amount"
        placeholder="0"
        inputMode="decimal"
        autoFocus
        value={amount}
        onChange={(typed) => onDraft({ token, amount: typed })}
        suffix={max}
        error={error}
        hint={
          balance && (
            <span className="amount-hint">
              <span>
                Balance: <AmountFigure {...balance} />
                {worth !== undefined && ` (${formatDollars(worth)})`}
              </span>{' '}
              {value !== undefined && (
                <span title={price?.feed} data-dollars>
                  About {formatDollars(value)}
                </span>
              )}
            </span>
          )
        }
      />
      <div className="popup-actions">
        <Button look="primary" type="submit" busy={busy}>
          Review
        </Button>
      </div>
    </Form>
  )
}

export function RecipientPanel({ to, ens, remarks, warnings }: Recipient) {
  return (
    <>
      <div className="panel recipient" data-recipient>
        {ens && (
          <h2>
            <UntrustedText text={ens} />
          </h2>
        )}
        <Rows rows={[{ label: ens ? 'Resolves to' : 'To', value: to, remarks }]} />
      </div>
      <Warnings warnings={warnings} />
    </>
  )
}

export function AmountStep(props: AmountProps) {
  return (
    <>
      <RecipientPanel {...props.recipient} />
      <Loaded query={props.balances}>{(held) => <AmountForm {...props} held={held} />}</Loaded>
    </>
  )
}
