import type { Row, RowRole } from './model.ts'

/** The labels of cards that were stored without roles. They are stored data, and do not follow the card's wording. */
const storedLabels = new Map<string, RowRole>([
  ['From', 'signer'],
  ['Signed by', 'signer'],
  ['Recipient', 'recipient'],
  ['Spender', 'spender'],
  ['Contract', 'contract'],
  ['Replaces', 'replaces'],
  ['Network fee', 'fee'],
  ['Message', 'message'],
])

/** The rows of a stored card, given their roles if the version that stored the card wrote none. */
export function withRoles(rows: Row[]): Row[] {
  if (rows.some(({ role }) => role)) return rows
  return rows.map((row) => (row.wordedBy ? row : { ...row, role: storedLabels.get(row.label) }))
}
