import type { Hex } from 'viem'
import type { Message } from '../action/message.ts'
import { limitsOfKind } from '../decode/limits.ts'
import type { MessageReading } from '../decode/message.ts'
import { beneficiariesOf } from '../decode/reading.ts'
import { breakdownOf, fieldRow, readingWarnings, textRow } from './breakdown.ts'
import { grantRows, grantWarnings } from './flows.ts'
import type { Card, Row, Warning } from './model.ts'
import { type CardContext, partyRow, partyWarnings } from './parties.ts'
import { addressValue, ceilingValue, foreign, formatTime } from './values.ts'

const unknownEffects: Warning = {
  text: 'Effects unknown: Countersign can show these fields, but not what a contract will do with your signature.',
  tone: 'caution',
}

export function messageCard(context: CardContext, message: Message, reviewHash: Hex, reading: MessageReading): Card {
  const grants = limitsOfKind([reading], 'grant')
  const beneficiaries = beneficiariesOf(reading)
  const others = beneficiaries.filter(({ address }) => !grants.some(({ spender }) => spender === address))
  const deadline = reading.deadline === undefined ? 'Never' : formatTime(reading.deadline)
  const sends = limitsOfKind([reading], 'send').map(
    ({ asset, amount }): Row => ({ label: 'Send', value: ceilingValue(context, asset, amount), flow: 'out' }),
  )
  const cautions = readingWarnings([reading])
  const isFlagged = reading.described || cautions.some(({ text }) => /effects unknown/i.test(text))
  return {
    kind: 'message',
    title: reading.intent,
    requester: message.requester,
    chain: context.chain,
    reviewHash,
    expiresAt: message.expires_at,
    warnings: [
      ...partyWarnings(
        context,
        beneficiaries.map(({ address }) => address),
      ),
      ...grantWarnings(context, grants),
      ...(isFlagged ? [] : [unknownEffects]),
      ...cautions,
    ],
    rows: [
      ...sends,
      ...grants.flatMap((grant) => grantRows(context, grant)),
      ...others.map(({ role, address }) => partyRow(context, role === 'spender' ? 'Spender' : 'Recipient', address)),
      // A field may be named like one of the card's own rows, so an undescribed one is marked as the requester's.
      ...reading.summary.map((field): Row => {
        const row = fieldRow(context, field)
        return reading.described ? row : { ...row, remarks: [{ text: 'field of the message', tone: 'plain' }] }
      }),
      ...(reading.target ? [partyRow(context, 'Contract', reading.target)] : []),
      { label: 'Signed by', value: addressValue(context, message.account) },
      textRow('Valid on', reading.anyChain ? 'any chain' : context.chain),
      textRow('Signature deadline', deadline === 'Never' ? 'none' : deadline),
    ],
    notes: [],
    breakdown: [breakdownOf(context, reading)],
    bound: [
      { label: 'Intent', value: foreign(message.intent_id) },
      textRow('Chain id', message.chain_id),
      textRow('Scheme', message.scheme),
      { label: 'Digest', value: { type: 'hex', hex: message.digest } },
      textRow('Policy version', message.policy_version),
      textRow('Expires', formatTime(message.expires_at)),
    ],
    edits: { allowances: [] },
  }
}
