import type { Hex } from 'viem'
import type { Failure } from '../action/states.ts'
import type { Card, RefusalCard, Row } from './model.ts'

// For an action that was approved and did not end as approved. These are shown where refusals are.

function about({ requester, chain, reviewHash, rows }: Card, mined: Hex[]) {
  const approved = rows
    .filter(({ flow }) => flow)
    .map(({ label, value }): Row => ({ label: `Approved: ${label}`, value }))
  const hashes = mined.map((hex): Row => ({ label: 'Mined', value: { type: 'hex', hex } }))
  return { requester, chain, reviewHash, rows: [...approved, ...hashes] }
}

export function differenceCard(card: Card, difference: string, mined: Hex[]): RefusalCard {
  return {
    ...about(card, mined),
    outcome: 'MINED',
    reason: 'OUTSIDE_BOUNDS',
    title: 'This did not end as you approved',
    cause: `${difference}.`,
    wayOut:
      'It cannot be undone: the chain changed first, or a contract acted otherwise than in the simulation. Check your balances, and revoke any allowance that you do not trust.',
  }
}

export function failureCard(
  card: Card,
  { reason, message }: { reason: Failure; message: string },
  mined: Hex[],
): RefusalCard {
  const isPartial = reason === 'PARTIAL'
  return {
    ...about(card, mined),
    outcome: 'FAILED',
    reason,
    title: isPartial ? 'This batch stopped part of the way' : 'This was not sent',
    cause: message,
    wayOut: isPartial
      ? 'The calls that were mined stand, with any allowance that they gave. Check Activity before you ask again.'
      : 'Ask again. An RPC that saw the transaction could still pass it on, until your next one is mined.',
  }
}
