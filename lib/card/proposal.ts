import type { Mandate } from '../action/within.ts'
import { textRow } from './breakdown.ts'
import type { Card } from './model.ts'
import { formatTime } from './values.ts'

const maxSummaryRows = 8

/** What a list shows of a card. Its remarks are left out, since they are true only of the moment of its binding. */
export function summaryOf({ title, rows }: Card): Pick<Card, 'title' | 'rows'> {
  const main = rows.filter(({ flow, label }) => flow || ['Recipient', 'Spender', 'From'].includes(label))
  return { title, rows: main.slice(0, maxSummaryRows).map(({ label, value, flow }) => ({ label, value, flow })) }
}

/** The card of an action that was bound from a proposal. An edit would take it outside that, so none is offered. */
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
