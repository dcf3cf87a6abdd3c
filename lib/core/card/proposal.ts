import { stringify } from '../action/json.ts'
import type { ProposalTerms } from '../action/proposal-terms.ts'
import type { Card, Row, Value } from './model.ts'
import { formatTime, textRow } from './values.ts'

const maxSummaryRows = 8
const summaryRoles: Row['role'][] = ['signer', 'spender', 'message', 'relayed']

/** The short form of a card, for a list. Remarks are left out, because they go stale while a proposal waits. */
export function summaryOf({ title, rows }: Card): Pick<Card, 'title' | 'rows'> {
  const account = stringify(rows.find(({ role }) => role === 'signer')?.value)
  const paysAnother = ({ role, value }: Row) => role === 'recipient' && stringify(value) !== account
  const main = rows.filter((row) => row.flow || paysAnother(row) || summaryRoles.includes(row.role))
  // A long list of payees must not crowd out the account and the amounts.
  const kept = main.toSorted((a, b) => Number(paysAnother(a)) - Number(paysAnother(b))).slice(0, maxSummaryRows)
  return {
    title,
    rows: main
      .filter((row) => kept.includes(row))
      .map(({ label, value, flow, role }) => ({ label, value, flow, role })),
  }
}

/** The card of an action made from a proposal. It offers no edits, since an edit could depart from the proposal. */
export function ofProposal(card: Card, { hash, deadline }: ProposalTerms): Card {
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
