import type { Hex } from 'viem'
import type { Message } from '../action/message.ts'
import type { Notes } from '../action/notes.ts'
import { type ApprovalRequest, requestTermsOf } from '../policy/approval-request.ts'
import type { ChangeGroup } from '../policy/changes.ts'
import { noteRows } from './breakdown.ts'
import { networkFeeRow } from './fee.ts'
import type { Card, Row } from './model.ts'
import { type CardContext, partyRow } from './parties.ts'
import { addressValue, foreign, formatTime, textRow } from './values.ts'
import { loudestFirst } from './warnings.ts'

// A second approver's card. It shows another wallet's request, as this wallet decoded and simulated it.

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

type CardBody = Pick<Card, 'title' | 'warnings' | 'rows' | 'tree' | 'breakdown'>

export const looseningCardBody = (groups: ChangeGroup[]): CardBody => ({
  title: looseningTitle,
  warnings: [{ text: 'After this, their wallet needs fewer or other approvals.', tone: 'danger' }],
  rows: changeRows(groups),
  breakdown: [],
})

type CoapprovalInput = { request: ApprovalRequest; message: Message; reviewHash: Hex; notes: Notes; shown: CardBody }

export function coapprovalCard(
  context: CardContext,
  { request, message, reviewHash, notes, shown }: CoapprovalInput,
): Card {
  const { requester, intentId, account, max_fee, deadline } = requestTermsOf(request)
  // The approver agrees to the highest fee that the proposal allows, so that replaces the current estimate.
  const fee = networkFeeRow(context, max_fee)
  const rows = shown.rows.filter(({ role }) => role !== 'signer').map((row) => (row.role === 'fee' ? fee : row))
  const text = 'You are approving what another wallet would sign. None of your own funds move.'
  return {
    ...shown,
    kind: 'message',
    title: `Co-sign: ${shown.title}`,
    requester: message.requester,
    chain: context.chain,
    chainId: message.chain_id,
    reviewHash,
    expiresAt: message.expires_at,
    warnings: loudestFirst([...shown.warnings, ...('change' in request ? [] : [{ text, tone: 'caution' as const }])]),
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
