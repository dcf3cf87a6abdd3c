import { type Address, formatGwei, type Hex, zeroAddress } from 'viem'
import { partiesIn } from '../action/account-records.ts'
import type { Action, Fees } from '../action/action.ts'
import { type Execution, maxFeeUnder } from '../action/execution.ts'
import type { Notes } from '../action/notes.ts'
import { largest } from '../action/simulation.ts'
import { isLowerable } from '../decode/allowance.ts'
import { noMinimum } from '../decode/effects.ts'
import { type Evidence, innerGrantsOf, isPayment, limitsOfKind } from '../decode/limits.ts'
import { paymentsIn } from '../decode/payments.ts'
import { beneficiariesOf, flatten, type Reading } from '../decode/reading.ts'
import { type SafeEffects, safeGrantsOf } from '../decode/safe-effects.ts'
import { breakdownOf, noteRows, sourceRows, summaryRows } from './breakdown.ts'
import { delegationBody, restatement } from './delegation.ts'
import { type FeeFacts, feeRow } from './fee.ts'
import { beneficiaryRow, movementRows, recipientsOf, shortfallWarnings } from './flows.ts'
import { grantRows, grantsShown, grantWarnings, innerGrantWarnings, strayGrantWarnings } from './grants.ts'
import { guardRows, guardWarnings, mendsMinimums, wouldGainFromGuard } from './guard.ts'
import { imitationWarnings } from './imitations.ts'
import type { Card, Edits, FeeLevel, Row } from './model.ts'
import { noMovementRows, voucherRows } from './name-only.ts'
import { type CardContext, contractRows, partyWarnings } from './parties.ts'
import { noApprovalRows, powerWarnings } from './powers.ts'
import { handoverRows, handoverWarnings, recordRows } from './records.ts'
import { withReferences } from './references.ts'
import { linesTellAll, safePayees, safeRows, safeTrades, safeWarnings } from './safes.ts'
import { simulatedTrades } from './trades.ts'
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
import {
  atomicityWarnings,
  callWarnings,
  feeWarnings,
  loudestFirst,
  lowTipWarnings,
  readingWarnings,
} from './warnings.ts'
import { simulationRow, type Witnesses } from './witnesses.ts'

type ActionCardInput = FeeFacts & {
  /** One transaction for each call, unless this says otherwise. */
  execution?: Execution
  /** Whether the request could wait while the owner turns the guard on. */
  mayAwaitGuard?: boolean
  reviewHash: Hex
  evidence: Evidence
  notes: Notes
  witnesses: Witnesses
  safes?: SafeEffects[]
  /** Set if the wallet built the action itself, and can therefore build it again with the owner's edits. */
  editable?: { current?: FeeLevel; fees: Record<FeeLevel, Fees> }
  /** The pending transaction that this one speeds up or cancels. */
  replaces?: { title: string; hash: Hex; cancels: boolean; discards: number }
}

const executionIn = ({ action, execution }: ActionCardInput): Execution =>
  execution ?? { kind: 'sequential', sent: action.calls }

/** What the calls do, in order. Payments that follow one another are one step. */
function stepsOf(readings: Reading[]): string[] {
  const runs: Reading[][] = []
  for (const reading of readings) {
    const run = runs.at(-1)
    if (run?.every(isPayment) && isPayment(reading)) run.push(reading)
    else runs.push([reading])
  }
  return runs.map((run) => (run.length > 1 ? `Send ${run.length} payments` : (run[0]?.intent ?? '')))
}

/** The title lists up to two steps. */
function stepRows(readings: Reading[]): Row[] {
  const steps = stepsOf(readings).map((step, at) => `${at + 1}.\u00a0${step}`)
  return steps.length > 2 ? [{ ...textRow('Steps', steps.join('  ')), role: 'steps' }] : []
}

export function titleOf(readings: Reading[]): string {
  const [first = '', ...rest] = stepsOf(readings)
  if (rest.length > 1) return `Batch of ${readings.length} calls`
  return [first, ...rest.map((step) => step.charAt(0).toLowerCase() + step.slice(1))].join(', then ')
}

/** In a batch, a payment's note would seem to belong to whichever payee is drawn above it. */
function withPayee(rows: Row[], { method, target }: Reading, batch: Reading[]): Row[] {
  if (batch.length === 1 || method !== '' || !target) return rows
  return rows.map((row) => ({ ...row, remarks: [{ text: `sent to ${target}`, tone: 'plain' }] }))
}

const calledContracts = ({ calls }: Action) =>
  calls.filter(({ target, method }) => method !== '' && target !== zeroAddress).map(({ target }) => target)

const feeRowOf = (context: CardContext, input: ActionCardInput) =>
  feeRow(context, input, maxFeeUnder(input.action, executionIn(input)))

function replacedRow({ hash, title }: { hash: Hex; title: string }): Row {
  const value = { type: 'hex', hex: hash } as const
  return { label: 'Replaces', role: 'replaces', value, remarks: [{ text: title, tone: 'plain' }] }
}

function boundRows(context: CardContext, action: Action, { sent }: Execution): Row[] {
  return [
    { label: 'Intent', value: foreign(action.intent_id) },
    textRow('Chain id', action.chain_id),
    { label: 'Account', value: addressValue(context, action.account) },
    textRow('Nonce', action.nonce),
    textRow('Gas limit', sent.map(({ gas_limit }) => formatAmount(gas_limit)).join(' + ')),
    textRow('Fee cap', `${formatGwei(action.max_fee_per_gas)} gwei`),
    textRow('Tip', `${formatGwei(action.max_priority_fee_per_gas)} gwei`),
    { label: 'Quote', value: foreign(action.quote_id || 'none') },
    textRow('Widest gap to a bound', formatPercent(action.slippage_bps)),
    textRow('Block', formatAmount(action.state_block)),
    { label: 'Block hash', value: { type: 'hex', hex: action.state_block_hash } },
    { label: 'Simulation hash', value: { type: 'hex', hex: action.simulation_hash } },
    textRow('Policy version', action.policy_version),
    textRow('Expires', formatTime(action.expires_at)),
  ]
}

function editsOf(context: CardContext, input: ActionCardInput): Edits {
  const { action, evidence, editable, dataFee, mayAwaitGuard } = input
  if (!editable) return { allowances: [] }
  const levels = (['slow', 'normal', 'fast'] as const).map((level) => ({
    level,
    amount: amountValue(
      context,
      'native',
      maxFeeUnder({ ...action, ...editable.fees[level] }, executionIn(input)) + dataFee,
    ),
  }))
  const allowances = evidence.readings.flatMap((reading, call) => {
    const [grant] = isLowerable(reading) ? limitsOfKind([reading], 'grant') : []
    if (!grant) return []
    const { asset, amount, spender } = grant
    return [{ call, amount: ceilingValue(context, asset, amount), spender: addressValue(context, spender) }]
  })
  const offersGuard = mayAwaitGuard && wouldGainFromGuard(context, action, evidence)
  return { fee: { current: editable.current, levels }, allowances, ...(offersGuard && { guard: true }) }
}

type Body = Pick<Card, 'title' | 'warnings' | 'rows' | 'tree' | 'trades' | 'breakdown'>

const signerRow = (context: CardContext, { account }: Action): Row => ({
  label: 'From',
  role: 'signer',
  value: addressValue(context, account),
})

const marketWarnings = (context: CardContext, { action, market }: ActionCardInput) => [
  ...feeWarnings(action, market),
  ...lowTipWarnings(context, action, market),
]

function ofDelegation(context: CardContext, input: ActionCardInput, delegate: Address): Body {
  const { action, guard, replaces } = input
  const { title, warnings, rows } = replaces?.cancels ? restatement : delegationBody(delegate, guard?.delegation)
  const replaced = replaces ? [replacedRow(replaces)] : []
  return {
    title,
    warnings: [...warnings, ...marketWarnings(context, input)],
    rows: [...replaced, { ...signerRow(context, action), label: 'Account' }, feeRowOf(context, input), ...rows],
    breakdown: [],
  }
}

function ofCalls(context: CardContext, input: ActionCardInput): Body {
  const { action, evidence, witnesses, replaces, guard, safes = [] } = input
  const { readings } = evidence
  const grants = grantsShown(action, evidence)
  const recipients = recipientsOf(action, evidence)
  const spenders = grants.map(({ spender }) => spender)
  const appointed = partiesIn(evidence.records)
  // Some calls, such as increaseAllowance, name a spender without fixing the resulting allowance.
  const otherParties = ownBeneficiaries(context, readings)
    .filter(
      ({ role, address, power, isRemote }) =>
        power || isRemote || (role !== 'recipient' && !spenders.includes(address)),
    )
    .filter(({ role, address }) => role !== 'unknown' || !appointed.includes(address))
  const named = readings.flatMap(beneficiariesOf).map(({ address }) => address)
  const targets = readings.flatMap(flatten).flatMap(({ target }) => target ?? [])
  const parties = [...recipients, ...spenders, ...named, ...targets, ...appointed]
  const moved = evidence.simulation.steps.flatMap(({ movements }) => movements)
  const alreadyShown = {
    amounts: [
      ...action.send_max,
      ...action.receive_min,
      ...grants,
      ...moved.map(({ asset, change }) => ({ asset, amount: largest([change, -change]) })),
    ],
    parties: [...recipients, ...spenders, ...otherParties.map(({ address }) => address)],
  }
  const approvesNothing = [...grants, ...innerGrantsOf(readings), ...safeGrantsOf(safes), ...appointed].length === 0
  const warnings = [
    ...partyWarnings(context, parties),
    ...grantWarnings(context, grants),
    ...strayGrantWarnings(context, grants, readings),
    ...innerGrantWarnings(context, readings),
    ...powerWarnings(context, readings, action.account),
    ...handoverWarnings(context, evidence),
    ...safeWarnings(context, safes),
    ...marketWarnings(context, input),
    ...(guard ? guardWarnings(action) : []),
    ...callWarnings(context, action, evidence, replaces?.discards),
    ...atomicityWarnings(context, action, evidence),
    ...shortfallWarnings(context, evidence),
    ...readingWarnings(readings).filter((warning) => warning !== noMinimum || !mendsMinimums(evidence)),
  ]
  const payments = paymentsIn(action.account, readings, input.notes)
  const amounts = [
    ...safeRows(context, safes),
    ...withReferences(context, movementRows(context, action, evidence, safePayees(safes)), payments),
    ...noMovementRows(evidence),
    ...grants.flatMap((grant) => grantRows(context, grant)),
  ]
  const fields = readings.flatMap((reading) =>
    withPayee(summaryRows(context, reading, alreadyShown), reading, readings),
  )
  const vouchers = voucherRows(readings)
  return {
    title: titleOf(readings),
    warnings: [...imitationWarnings(context, amounts), ...warnings],
    rows: [
      ...amounts,
      ...otherParties.map((one) => beneficiaryRow(context, one)),
      ...handoverRows(context, evidence),
      ...stepRows(readings),
      ...fields,
      ...(replaces ? [replacedRow(replaces)] : []),
      ...contractRows(context, calledContracts(action), amounts),
      signerRow(context, action),
      ...(approvesNothing ? noApprovalRows(context, readings) : []),
      ...(guard && !replaces?.cancels ? guardRows(context, action, evidence, guard) : []),
      feeRowOf(context, input),
      ...recordRows(context, evidence),
      simulationRow(witnesses),
      ...sourceRows(readings, [...fields, ...vouchers]),
      ...vouchers,
    ],
    trades: [...simulatedTrades(context, action.account, readings, evidence.simulation), ...safeTrades(context, safes)],
    tree: callTree(context, readings, action.account, linesTellAll(safes)),
    breakdown: readings.map((reading) => breakdownOf(context, reading)),
  }
}

export function actionCard(context: CardContext, input: ActionCardInput): Card {
  const { action, replaces } = input
  const execution = executionIn(input)
  const { title, warnings, ...body } =
    execution.kind === 'delegation' ? ofDelegation(context, input, execution.delegate) : ofCalls(context, input)
  return {
    kind: 'action',
    title: replaces ? (replaces.cancels ? 'Cancel a transaction' : `Speed up: ${title}`) : title,
    requester: action.requester,
    chain: context.chain,
    chainId: action.chain_id,
    reviewHash: input.reviewHash,
    expiresAt: action.expires_at,
    warnings: loudestFirst(warnings),
    ...body,
    notes: noteRows(input.notes),
    bound: boundRows(context, action, execution),
    edits: editsOf(context, input),
  }
}
