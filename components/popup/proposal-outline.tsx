import { useState } from 'react'
import type { Row } from '../../lib/core/card/model.ts'
import type { InboxItem } from '../../lib/inbox/view.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { NamedAddress } from '../values/named-address.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AmountView } from '../values/value.tsx'
import './proposal-outline.css'

const firstPayments = 3

function Payments({ payments }: Pick<InboxItem, 'payments'>) {
  const [showsAll, setShowsAll] = useState(false)
  const shown = showsAll ? payments : payments.slice(0, firstPayments)
  return (
    <>
      <ul className="proposal-payments" aria-label="Payments">
        {mapByIndex(shown, ({ payee, amount, reference }) => (
          <li>
            <span>
              <NamedAddress {...payee} />
              {reference && (
                <q>
                  <UntrustedText text={reference} />
                </q>
              )}
            </span>
            <span>
              <AmountView {...amount} />
            </span>
          </li>
        ))}
      </ul>
      {payments.length > firstPayments && (
        <Button look="link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${payments.length} payments`}
        </Button>
      )}
    </>
  )
}

function Claim({ label, text }: { label: string; text: string | undefined }) {
  if (!text) return null
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        <q>
          <UntrustedText text={text} />
        </q>
      </dd>
      <dd className="remark tone-plain">not verified</dd>
    </div>
  )
}

/** The summary's rows name only the first few payees, so several payments get a list in their place. */
export function ProposalOutline({ item: { rows, payments, reference, note } }: { item: InboxItem }) {
  const isPayee = ({ role, value }: Row) =>
    role === 'recipient' && value.type === 'address' && payments.some(({ payee }) => payee.address === value.address)
  const isList = payments.length > 1
  return (
    <>
      <Rows rows={isList ? rows.filter((row) => !isPayee(row)) : rows} />
      {isList && <Payments payments={payments} />}
      {(reference || note) && (
        <dl className="proposal-claims">
          <Claim label="Reference" text={reference} />
          <Claim label="Note" text={note} />
        </dl>
      )}
    </>
  )
}

export function InboxTotals({ count }: { count: number }) {
  const totals = useOwnerQuery('inbox.totals', {})
  if (count < 2 || totals.state !== 'ready' || totals.data.length === 0) return null
  const rows = totals.data.flatMap(({ chain, amounts }) =>
    amounts.map((value, at) => ({ label: at === 0 ? chain : 'and', value })),
  )
  return (
    <li className="panel proposal-totals" aria-label="Totals">
      <p className="item-detail">
        <strong>Total to send</strong> · {count} proposals, without fees
      </p>
      <Rows rows={rows} />
    </li>
  )
}
