import type { Hex } from 'viem'
import type { Message } from '../action/message.ts'
import { limitsOfKind } from '../decode/limits.ts'
import type { MessageReading } from '../decode/message.ts'
import { beneficiariesOf, limitsOf } from '../decode/reading.ts'
import { breakdownOf } from './breakdown.ts'
import { grantWarnings, innerGrantWarnings } from './grants.ts'
import { limitRows } from './limit-rows.ts'
import type { Card, Warning } from './model.ts'
import { type CardContext, partyRow, partyWarnings } from './parties.ts'
import { isBuiltIn, sourceRow, summaryRows } from './summary.ts'
import { callTree, ownBeneficiaries } from './tree.ts'
import { addressValue, foreign, formatTime, textRow } from './values.ts'
import { loudestFirst, readingWarnings } from './warnings.ts'

const unknownEffects: Warning = {
  text: 'Effects unknown: Countersign can show these fields, but not what a contract will do with your signature.',
  tone: 'caution',
}

export function messageCard(
  context: CardContext,
  message: Message,
  reviewHash: Hex,
  reading: MessageReading,
  namedChain?: bigint,
): Card {
  const grants = limitsOfKind([reading], 'grant')
  const beneficiaries = beneficiariesOf(reading)
  const [limits, gainers] = [limitsOf(reading), ownBeneficiaries([reading])]
  const said = { amounts: limits, parties: gainers.map(({ address }) => address) }
  const deadline = reading.deadline === undefined ? 'Never' : formatTime(reading.deadline)
  // Only a sign-in gets here with another chain's id, which many sites write whatever chain they are on.
  const isElsewhere = namedChain !== undefined && namedChain !== BigInt(message.chain_id)
  const validOn = isElsewhere ? `chain ${namedChain}, not ${context.chain}` : context.chain
  // Any field of data that no built-in decoder knows could be a deadline.
  const noDeadline =
    (!isBuiltIn(reading) || !reading.described) && reading.deadline === undefined
      ? 'none that Countersign can read'
      : 'none'
  return {
    kind: 'message',
    title: reading.intent,
    requester: message.requester,
    chain: context.chain,
    reviewHash,
    expiresAt: message.expires_at,
    warnings: loudestFirst([
      ...partyWarnings(
        context,
        beneficiaries.map(({ address }) => address),
      ),
      ...grantWarnings(context, grants),
      ...(reading.described ? [] : [unknownEffects]),
      ...innerGrantWarnings(context, [reading]),
      ...readingWarnings([reading]),
    ]),
    rows: [
      ...limitRows(context, limits, gainers, message.account),
      ...summaryRows(context, reading, said),
      ...(reading.target ? [partyRow(context, 'Contract', reading.target)] : []),
      { label: 'Signed by', value: addressValue(context, message.account) },
      textRow('Valid on', reading.anyChain ? 'any chain' : validOn),
      textRow('Signature deadline', deadline === 'Never' ? noDeadline : deadline),
      sourceRow([reading]),
    ],
    tree: callTree(context, [reading], message.account),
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
