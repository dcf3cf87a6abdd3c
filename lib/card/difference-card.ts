import type { Hex } from 'viem'
import type { Card, RefusalCard, Row } from './model.ts'

/** For an action that was mined outside its approved bounds. It is shown where refusals are. */
export function differenceCard(
  { requester, chain, reviewHash, rows }: Card,
  difference: string,
  hashes: Hex[],
): RefusalCard {
  const approved = rows
    .filter(({ flow }) => flow)
    .map(({ label, value }): Row => ({ label: `Approved: ${label}`, value }))
  return {
    outcome: 'MINED',
    reason: 'OUTSIDE_BOUNDS',
    title: 'This did not end as you approved',
    requester,
    chain,
    reviewHash,
    cause: `In base units, ${difference}.`,
    wayOut:
      'The chain changed before it was mined, or a contract behaved differently than in the simulation. It cannot be undone. Check your balances, and revoke any allowance that you do not trust.',
    rows: [...approved, ...hashes.map((hex): Row => ({ label: 'Transaction', value: { type: 'hex', hex } }))],
  }
}
