import { type Address, formatGwei } from 'viem'
import { type Action, maxFeeOf, type Receive } from '../action/action.ts'
import { type Asset, isUnlimited } from '../action/asset.ts'
import { stringify } from '../action/json.ts'
import type { Message } from '../action/message.ts'
import { assetsMoved, changesOf, sum } from '../action/simulation.ts'
import type { Evidence } from '../decode/limits.ts'
import { type Beneficiary, type Reading, withRole } from '../decode/reading.ts'
import type { Term } from './diff.ts'
import { recipientsOf } from './flows.ts'
import type { Value } from './model.ts'
import { type CardContext, partyRemarks } from './parties.ts'
import {
  addressValue,
  amountValue,
  ceilingValue,
  fieldValue,
  foreign,
  formatAmount,
  formatPercent,
  formatTime,
  isDebt,
  text,
} from './values.ts'

// What the diff compares of each kind of card.

function term(label: string, exact: unknown, value: Value, key = label): Term {
  return { key, label, identity: stringify(exact), value }
}

const quiet = (label: string, words: string): Term => ({ ...term(label, words, text(words)), quiet: true })

function partyTerms(context: CardContext, label: string, addresses: Address[]): Term[] {
  return [...new Set(addresses)].map((address, index) => ({
    ...term(label, address, addressValue(context, address), `${label} ${index}`),
    remarks: partyRemarks(context, address),
  }))
}

/** `place` tells one call from another, and is part of each label where there are several. */
function readingTerms(context: CardContext, reading: Reading, place: string): Term[] {
  const method = term(
    `${place}Method`,
    reading.method,
    foreign(reading.method || (reading.target ? 'a plain send' : 'a deployment')),
  )
  const argumentTerms = [...reading.fields, ...reading.unexplained].map(({ label, value }, index) => ({
    ...term(`${place}${label}`, [label, value], fieldValue(context, value), `${place}argument ${index}`),
    under: method.key,
    brief:
      value.type === 'amount' && isUnlimited(value.amount)
        ? ceilingValue(context, value.asset, value.amount)
        : undefined,
    remarks: value.type === 'address' ? partyRemarks(context, value.address) : undefined,
  }))
  const target = reading.target ? partyTerms(context, `${place}Target`, [reading.target]) : []
  return [
    ...target,
    method,
    ...argumentTerms,
    ...reading.children.flatMap((child, index) => readingTerms(context, child, `${place}Inner ${index + 1}: `)),
  ]
}

function commonTerms(context: CardContext, bound: Action | Message): Term[] {
  return [
    term('Chain', bound.chain_id, text(`${context.chain} (${bound.chain_id})`)),
    term('Account', bound.account, addressValue(context, bound.account)),
    term('Policy version', bound.policy_version, text(bound.policy_version)),
    quiet('Expiry', formatTime(bound.expires_at)),
  ]
}

function outcomeTerms(context: CardContext, action: Action, evidence: Evidence): Term[] {
  const holders = [...new Set([action.account, ...recipientsOf(action, evidence)])]
  const changes = holders.flatMap((holder) =>
    assetsMoved(evidence.simulation, holder).map((asset) => {
      const change = sum(changesOf(evidence.simulation, asset, holder))
      const [less, more] = isDebt(context, asset) ? ['repay', 'owe'] : ['send', 'receive']
      const label = `Expected to ${change < 0n ? less : more}`
      const value = amountValue(context, asset, change < 0n ? -change : change)
      return { ...term(label, change, value, `${label} ${asset} ${holders.indexOf(holder)}`), echo: true }
    }),
  )
  // Catches what the net changes do not show, such as a grant or the order of the steps.
  const whole = term('Simulation hash', action.simulation_hash, { type: 'hex', hex: action.simulation_hash })
  return [...changes, { ...whole, lastResort: true }]
}

export function actionTerms(context: CardContext, action: Action, evidence: Evidence): Term[] {
  const { readings } = evidence
  const recipients = recipientsOf(action, evidence)
  const named = withRole(readings, 'spender')
  const spenders = [...action.grant_max.map(({ spender }) => spender), ...named.map(({ address }) => address)]
  const bound = (label: string, asset: Asset, amount: bigint, position: number) =>
    term(label, amount, ceilingValue(context, asset, amount), `${label} ${asset} ${position}`)
  function minimumLabel({ asset, recipient }: Receive): string {
    if (isDebt(context, asset)) return 'Owe at least'
    return recipient === action.account ? 'Receive at least' : 'Recipient gets at least'
  }
  return [
    ...partyTerms(context, 'Recipient', recipients),
    ...partyTerms(context, 'Spender', spenders),
    ...action.send_max.map(({ asset, amount }) => bound('Send at most', asset, amount, 0)),
    ...action.receive_min.map((each) =>
      bound(minimumLabel(each), each.asset, each.amount, recipients.indexOf(each.recipient)),
    ),
    ...action.grant_max.map((each) => bound('Allow', each.asset, each.amount, spenders.indexOf(each.spender))),
    ...readings.flatMap((reading, index) => readingTerms(context, reading, index > 0 ? `Call ${index + 1}: ` : '')),
    term('Slippage', action.slippage_bps, text(formatPercent(action.slippage_bps))),
    term('Quote', action.quote_id, foreign(action.quote_id || 'none')),
    ...outcomeTerms(context, action, evidence),
    ...commonTerms(context, action),
    quiet('Nonce', String(action.nonce)),
    quiet('Block', formatAmount(action.state_block)),
    quiet('Tip', `${formatGwei(action.max_priority_fee_per_gas)} gwei`),
    { ...term('Network fee', maxFeeOf(action), amountValue(context, 'native', maxFeeOf(action))), quiet: true },
  ]
}

export function messageTerms(context: CardContext, message: Message, reading: Reading): Term[] {
  const digest = term('Digest', message.digest, { type: 'hex', hex: message.digest })
  // An inner call's arguments are not compared once its method has changed, but its parties must be.
  const inner = (role: Beneficiary['role']) => withRole(reading.children, role).map(({ address }) => address)
  return [
    ...partyTerms(context, 'Recipient', inner('recipient')),
    ...partyTerms(context, 'Spender', inner('spender')),
    ...readingTerms(context, reading, ''),
    { ...digest, lastResort: true },
    ...commonTerms(context, message),
  ]
}
