import type { Hex } from 'viem'
import { isUnlimitedIn } from '../action/asset.ts'
import type { Message } from '../action/message.ts'
import { limitsOfKind } from '../decode/limits.ts'
import { type MessageReading, outlaysOf } from '../decode/message.ts'
import { unlimitedAmount } from '../decode/messages/orders.ts'
import { beneficiariesOf, limitsOf } from '../decode/reading.ts'
import type { SafeEffects } from '../decode/safe-effects.ts'
import { breakdownOf, sourceRows, summaryRows } from './breakdown.ts'
import { grantWarnings, innerGrantWarnings } from './grants.ts'
import { imitationWarnings } from './imitations.ts'
import { limitRows } from './limits.ts'
import { amountLine, ceilingOf, inDetails, shownAs } from './lines.ts'
import type { Card, Row, Warning } from './model.ts'
import { voucherRows } from './name-only.ts'
import { type CardContext, contractRows, partyWarnings, subjectOf } from './parties.ts'
import { powerWarnings } from './powers.ts'
import { linesTellAll, safeRows, safeTrades, safeWarnings } from './safes.ts'
import { orderedTrades } from './trades.ts'
import { callTree, ownBeneficiaries } from './tree.ts'
import { addressValue, foreign, formatAmount, formatTime, isNever, textRow } from './values.ts'
import { loudestFirst, readingWarnings } from './warnings.ts'
import { simulationRow, type Witnesses } from './witnesses.ts'

const unknownEffects: Warning = {
  text: 'Effects unknown: Countersign can show these fields, but not what a contract will do with your signature.',
  tone: 'caution',
}

function deadlineRow({ deadline, isBuiltIn, described }: MessageReading): Row {
  const row = (words: string, time?: Row['time']) => ({ ...textRow('Signature deadline', words), time })
  if (deadline !== undefined)
    return isNever(deadline) ? row('none', 'never') : row(formatTime(deadline), Number(deadline))
  // Unless a built-in decoder read the whole message, any of its fields could be a deadline.
  return isBuiltIn && described ? row('none', 'never') : row('none that Countersign can read')
}

function beforeFeesRows(context: CardContext, { beforeFees }: MessageReading): Row[] {
  if (!beforeFees) return []
  const figure = ceilingOf(context, beforeFees.asset, beforeFees.amount, 'at most')
  const line = amountLine(`${subjectOf(context)} pay`, figure, {
    flow: 'out',
    remarks: [{ text: 'before fees', tone: 'plain' }],
  })
  return shownAs([line], { label: 'Pay at most, before fees', value: figure.amount, flow: 'out' })
}

export function messageCard(
  context: CardContext,
  message: Message,
  reviewHash: Hex,
  reading: MessageReading,
  namedChain?: bigint,
  run?: { safes: SafeEffects[]; block: number; witnesses: Witnesses },
): Card {
  const safes = run?.safes ?? []
  const grants = limitsOfKind([reading], 'grant')
  const addresses = beneficiariesOf(reading).map(({ address }) => address)
  const [limits, ownParties] = [limitsOf(reading), ownBeneficiaries(context, [reading])]
  const alreadyShown = { amounts: limits, parties: ownParties.map(({ address }) => address) }
  // Only a sign-in may name another chain, because many sites write a fixed chain id into theirs.
  const isElsewhere = namedChain !== undefined && namedChain !== BigInt(message.chain_id)
  const validOn = isElsewhere ? `chain ${namedChain}, not ${context.chain}` : context.chain
  const hasNoLimit = outlaysOf(reading).some(({ asset, amount }) => isUnlimitedIn(context.supplies, asset, amount))
  const amounts = [
    ...beforeFeesRows(context, reading),
    ...limitRows(context, limits, ownParties, message.account),
    ...safeRows(context, safes),
  ]
  const [fields, vouchers] = [summaryRows(context, reading, alreadyShown), voucherRows([reading])]
  const validity = textRow('Valid on', reading.service ?? (reading.anyChain ? 'any chain' : validOn))
  return {
    kind: 'message',
    title: reading.intent,
    requester: message.requester,
    chain: context.chain,
    chainId: message.chain_id,
    reviewHash,
    expiresAt: message.expires_at,
    warnings: loudestFirst([
      ...imitationWarnings(context, amounts),
      ...partyWarnings(context, addresses),
      ...(hasNoLimit ? [unlimitedAmount] : []),
      ...grantWarnings(context, grants),
      ...powerWarnings(context, [reading], message.account),
      ...(reading.described ? [] : [unknownEffects]),
      ...innerGrantWarnings(context, [reading]),
      ...safeWarnings(context, safes),
      ...readingWarnings([reading]),
    ]),
    rows: [
      ...amounts,
      ...fields,
      ...contractRows(context, reading.target ? [reading.target] : [], amounts),
      { label: 'Signed by', role: 'signer', value: addressValue(context, message.account) },
      // The window's header names the chain.
      ...(reading.service || reading.anyChain || isElsewhere ? [validity] : inDetails(validity)),
      deadlineRow(reading),
      ...(run ? [simulationRow(run.witnesses)] : []),
      ...sourceRows([reading], [...fields, ...vouchers]),
      ...vouchers,
    ],
    trades: [...orderedTrades(context, reading), ...safeTrades(context, safes)],
    tree: callTree(context, [reading], message.account, linesTellAll(safes)),
    notes: [],
    breakdown: [breakdownOf(context, reading)],
    bound: [
      { label: 'Intent', value: foreign(message.intent_id) },
      textRow('Chain id', message.chain_id),
      textRow('Scheme', message.scheme),
      { label: 'Digest', value: { type: 'hex', hex: message.digest } },
      ...(run ? [textRow('Block', formatAmount(run.block))] : []),
      textRow('Policy version', message.policy_version),
      textRow('Expires', formatTime(message.expires_at)),
    ],
    edits: { allowances: [] },
  }
}
