import { stringify } from '../action/json.ts'
import type { Mandate } from '../action/within.ts'
import type { Card, Row, Value } from './model.ts'
import { isOwnRow, isSignerRow } from './summary.ts'
import { formatTime, textRow } from './values.ts'

const maxSummaryRows = 8

/** What a list shows of a card. Its remarks are left out, since they are true only of the moment of its binding. */
export function summaryOf({ title, rows }: Card): Pick<Card, 'title' | 'rows'> {
  const account = rows.findLast(isSignerRow)?.value
  const isElse = (row: Row) => isOwnRow(row, 'Recipient') && stringify(row.value) !== stringify(account)
  const main = rows.filter(
    (row) => row.flow || isElse(row) || isOwnRow(row, 'Spender', 'Message') || row.value === account,
  )
  return { title, rows: main.slice(0, maxSummaryRows).map(({ label, value, flow }) => ({ label, value, flow })) }
}

/** The card of what was bound from a proposal. An edit would take it outside that, so none is offered. */
export function ofProposal(card: Card, { hash, deadline }: Mandate): Card {
  return {
    ...card,
    bound: [
      ...card.bound,
      { label: 'Proposal hash', value: { type: 'hex', hex: hash } },
      textRow('Proposal deadline', formatTime(deadline)),
    ],
    edits: { allowances: [] },
  }
}

/** Says who else has signed, and whether Approve will ask for a passkey. */
export function withSafeguards(card: Card, approvers: Value[], needsPasskey: boolean): Card {
  const remarks = [{ text: 'signature verified', tone: 'good' as const }]
  const rows = [...card.rows, ...approvers.map((value) => ({ label: 'Approved by', value, remarks }))]
  return { ...card, rows, ...(needsPasskey && { needsPasskey }) }
}
