import type { Hex } from 'viem'
import type { Message } from '../action/message.ts'
import type { Notes } from '../action/notes.ts'
import type { ChangeGroup } from '../policy/changes.ts'
import { type Petition, particularsOf } from '../policy/petition.ts'
import { noteRows } from './breakdown.ts'
import type { Card, Row } from './model.ts'
import { type CardContext, partyRow } from './parties.ts'
import { isOwnRow, isSignerRow } from './summary.ts'
import { addressValue, amountValue, foreign, formatTime, textRow } from './values.ts'
import { loudestFirst } from './warnings.ts'

// The card of an approver: what another wallet would sign, as this one has worked it out for itself.

export const looseningTitle = 'Loosen the policy'

export function changeRows(groups: ChangeGroup[]): Row[] {
  return groups.flatMap(({ title, changes }) =>
    changes.map(({ what, address, before, after, loosens }) => ({
      label: `${title}: ${what}`,
      value: foreign(`${address ? `${address}\n` : ''}${before}\n→ ${after}`),
      remarks: loosens ? [{ text: 'looser', tone: 'danger' as const }] : [],
    })),
  )
}

type Shown = Pick<Card, 'title' | 'warnings' | 'rows' | 'tree' | 'breakdown'>

export const looseningShown = (groups: ChangeGroup[]): Shown => ({
  title: looseningTitle,
  warnings: [{ text: 'After this, their wallet needs fewer or other approvals.', tone: 'danger' }],
  rows: changeRows(groups),
  breakdown: [],
})

type Dossier = { petition: Petition; message: Message; reviewHash: Hex; notes: Notes; shown: Shown }

export function coapprovalCard(context: CardContext, { petition, message, reviewHash, notes, shown }: Dossier): Card {
  const { requester, intentId, account, max_fee, deadline } = particularsOf(petition)
  const fee = amountValue(context, 'native', max_fee)
  // The fee that counts is the most that the proposal allows, not today's.
  const rows = shown.rows.flatMap((row): Row[] => {
    if (isOwnRow(row, 'Network fee')) return [{ label: row.label, value: { ...fee, number: `at most ${fee.number}` } }]
    return isSignerRow(row) ? [] : [row]
  })
  const text = 'You are approving what another wallet would sign. None of your own funds move.'
  return {
    ...shown,
    kind: 'message',
    title: `Co-sign: ${shown.title}`,
    requester: message.requester,
    chain: context.chain,
    reviewHash,
    expiresAt: message.expires_at,
    warnings: loudestFirst([...shown.warnings, ...('change' in petition ? [] : [{ text, tone: 'caution' as const }])]),
    rows: [
      partyRow(context, 'Their account', account),
      ...rows,
      ...(requester === 'owner' ? [] : [{ label: 'They were asked by', value: foreign(requester) }]),
      textRow('Your approval lasts until', formatTime(deadline)),
      { label: 'You sign as', value: addressValue(context, message.account) },
    ],
    notes: noteRows(notes),
    bound: [
      { label: 'Request hash', value: { type: 'hex', hex: message.digest } },
      { label: 'Intent', value: foreign(intentId) },
      textRow('Chain id', message.chain_id),
      textRow('Policy version', message.policy_version),
      textRow('Expires', formatTime(message.expires_at)),
    ],
    edits: { allowances: [] },
  }
}
