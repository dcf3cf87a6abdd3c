import { formatGwei, type Hex, zeroAddress } from 'viem'
import { type Action, type Fees, maxFeeOf } from '../action/action.ts'
import type { Notes } from '../action/notes.ts'
import { largest } from '../action/simulation.ts'
import { isLowerable } from '../decode/allowance.ts'
import { type Evidence, innerGrantsOf, limitsOfKind } from '../decode/limits.ts'
import { beneficiariesOf, flatten, type Reading } from '../decode/reading.ts'
import { feeWarnings, shapeWarnings } from './action-warnings.ts'
import { breakdownOf, noteRows } from './breakdown.ts'
import { movementRows, recipientsOf, shortfallWarnings } from './flows.ts'
import { grantRows, grantsShown, grantWarnings, innerGrantWarnings } from './grants.ts'
import { beneficiaryRow } from './limit-rows.ts'
import type { Card, Edits, FeeLevel, Row } from './model.ts'
import { type CardContext, partyRow, partyWarnings } from './parties.ts'
import { sourceRow, summaryRows } from './summary.ts'
import { callTree, ownBeneficiaries } from './tree.ts'
import {
  addressValue,
  amountValue,
  ceilingValue,
  foreign,
  formatAmount,
  formatPercent,
  formatTime,
  textRow,
} from './values.ts'
import { loudestFirst, readingWarnings } from './warnings.ts'

/** What stands behind a simulation. `absence` is why the wallet's own EVM gave no answer. */
type Backing = { answered: number; proven: boolean; absence?: string }

type ActionDossier = {
  action: Action
  reviewHash: Hex
  evidence: Evidence
  notes: Notes
  witnesses: Backing
  market: { price: bigint; baseFee?: bigint }
  /** What a rollup charges beyond gas. */
  dataFee: bigint
  /** Set where the wallet bound the action, and so can bind it again with changes. */
  editable?: { current?: FeeLevel; fees: Record<FeeLevel, Fees> }
  /** The unmined transaction that this one would take the place of. */
  replaces?: { title: string; hash: Hex; cancels: boolean; discards: number }
}

function titleOf(readings: Reading[]): string {
  const [first = '', ...rest] = readings.map(({ intent }) => intent)
  if (rest.length > 1) return `Batch of ${readings.length} calls`
  return [first, ...rest.map((intent) => intent.charAt(0).toLowerCase() + intent.slice(1))].join(', then ')
}

function contractRows(context: CardContext, { calls, policy_version }: Action): Row[] {
  const targets = new Set(
    calls.filter(({ target, calldata }) => calldata !== '0x' && target !== zeroAddress).map(({ target }) => target),
  )
  return [...targets].map((target) => {
    const allowed = { text: `allowed by policy ${policy_version.split('-')[0]}`, tone: 'plain' as const }
    const row = partyRow(context, 'Contract', target)
    return context.directory.has(target) ? { ...row, remarks: [allowed] } : row
  })
}

function feeRow(context: CardContext, { action, dataFee }: ActionDossier): Row {
  const total = amountValue(context, 'native', maxFeeOf(action) + dataFee)
  if (dataFee === 0n) return { label: 'Network fee', value: { ...total, number: `at most ${total.number}` } }
  const { number, unit } = amountValue(context, 'native', dataFee)
  const remarks = [{ text: `includes an L1 data fee of ${number} ${unit}, an estimate`, tone: 'plain' as const }]
  return { label: 'Network fee', value: { ...total, number: `up to about ${total.number}` }, remarks }
}

function simulationRow({ state_block }: Action, { answered, proven, absence }: Backing): Row {
  const agreement = answered === 1 ? '1 witness' : `${answered} witnesses agree`
  const row = textRow(
    'Simulation',
    `block ${formatAmount(state_block)} · ${agreement} · state ${proven ? 'proven' : 'unproven'}`,
  )
  if (proven) return row
  const text = absence
    ? `Countersign's own EVM did not answer: ${absence}`
    : "no RPC proved it, so it rests on the RPCs' word"
  return { ...row, remarks: [{ text, tone: 'caution' }] }
}

function boundRows(context: CardContext, action: Action): Row[] {
  return [
    { label: 'Intent', value: foreign(action.intent_id) },
    textRow('Chain id', action.chain_id),
    { label: 'Account', value: addressValue(context, action.account) },
    textRow('Nonce', action.nonce),
    textRow('Gas limit', action.calls.map(({ gas_limit }) => formatAmount(gas_limit)).join(' + ')),
    textRow('Fee cap', `${formatGwei(action.max_fee_per_gas)} gwei`),
    textRow('Tip', `${formatGwei(action.max_priority_fee_per_gas)} gwei`),
    { label: 'Quote', value: foreign(action.quote_id || 'none') },
    textRow('Slippage', formatPercent(action.slippage_bps)),
    textRow('Block', formatAmount(action.state_block)),
    { label: 'Block hash', value: { type: 'hex', hex: action.state_block_hash } },
    { label: 'Simulation hash', value: { type: 'hex', hex: action.simulation_hash } },
    textRow('Policy version', action.policy_version),
    textRow('Expires', formatTime(action.expires_at)),
  ]
}

function editsOf(context: CardContext, { action, evidence, editable, dataFee }: ActionDossier): Edits {
  if (!editable) return { allowances: [] }
  const levels = (['slow', 'normal', 'fast'] as const).map((level) => ({
    level,
    amount: amountValue(context, 'native', maxFeeOf({ ...action, ...editable.fees[level] }) + dataFee),
  }))
  const allowances = evidence.readings.flatMap((reading, call) => {
    const [grant] = isLowerable(reading) ? limitsOfKind([reading], 'grant') : []
    if (!grant) return []
    return [
      { call, amount: ceilingValue(context, grant.asset, grant.amount), spender: addressValue(context, grant.spender) },
    ]
  })
  return { fee: { current: editable.current, levels }, allowances }
}

export function actionCard(context: CardContext, dossier: ActionDossier): Card {
  const { action, evidence, witnesses, replaces } = dossier
  const { readings } = evidence
  const grants = grantsShown(action, evidence)
  const recipients = recipientsOf(action, evidence)
  const spenders = grants.map(({ spender }) => spender)
  // A decreased allowance, say, has a spender but no known amount.
  const otherSpenders = ownBeneficiaries(readings).filter(
    ({ role, address }) => role === 'spender' && !spenders.includes(address),
  )
  const named = readings.flatMap(beneficiariesOf).map(({ address }) => address)
  const targets = readings.flatMap(flatten).flatMap(({ target }) => target ?? [])
  const parties = [...recipients, ...spenders, ...named, ...targets]
  const moved = evidence.simulation.steps.flatMap(({ movements }) => movements)
  const said = {
    amounts: [
      ...action.send_max,
      ...action.receive_min,
      ...grants,
      ...moved.map(({ asset, change }) => ({ asset, amount: largest([change, -change]) })),
    ],
    parties: [...recipients, ...spenders, ...otherSpenders.map(({ address }) => address)],
  }
  const approvesNothing = grants.length === 0 && innerGrantsOf(readings).length === 0
  const warnings = [
    ...partyWarnings(context, parties),
    ...grantWarnings(context, grants),
    ...innerGrantWarnings(context, readings),
    ...feeWarnings(action, dossier.market),
    ...shapeWarnings(context, action, evidence, replaces?.discards),
    ...shortfallWarnings(context, evidence),
    ...readingWarnings(readings),
  ]
  const replaced: Row[] = replaces
    ? [
        {
          label: 'Replaces',
          value: { type: 'hex', hex: replaces.hash },
          remarks: [{ text: replaces.title, tone: 'plain' }],
        },
      ]
    : []
  const title = titleOf(readings)
  return {
    kind: 'action',
    title: replaces ? (replaces.cancels ? 'Cancel a transaction' : `Speed up: ${title}`) : title,
    requester: action.requester,
    chain: context.chain,
    reviewHash: dossier.reviewHash,
    expiresAt: action.expires_at,
    warnings: loudestFirst(warnings),
    rows: [
      ...movementRows(context, action, evidence),
      ...grants.flatMap((grant) => grantRows(context, grant)),
      ...otherSpenders.map((one) => beneficiaryRow(context, one)),
      ...(readings.length > 2 ? readings.map(({ intent }, at) => textRow(`Step ${at + 1}`, intent)) : []),
      ...readings.flatMap((reading) => summaryRows(context, reading, said)),
      ...replaced,
      ...contractRows(context, action),
      { label: 'From', value: addressValue(context, action.account) },
      ...(approvesNothing ? [textRow('Approvals', 'none')] : []),
      feeRow(context, dossier),
      simulationRow(action, witnesses),
      sourceRow(readings),
    ],
    tree: callTree(context, readings, action.account),
    notes: noteRows(dossier.notes),
    breakdown: readings.map((reading) => breakdownOf(context, reading)),
    bound: boundRows(context, action),
    edits: editsOf(context, dossier),
  }
}
