import { type Address, formatGwei } from 'viem'
import { type Action, type Bounds, maxFeeOf } from '../action/action.ts'
import { type Asset, isUnlimited } from '../action/asset.ts'
import { stringify } from '../action/json.ts'
import type { Message } from '../action/message.ts'
import { assetsMoved, changesOf, sum } from '../action/simulation.ts'
import { type Evidence, legsOf, limitsOfKind } from '../decode/limits.ts'
import { type Beneficiary, type FieldValue, limitsOf, type Reading, withRole } from '../decode/reading.ts'
import { assuranceOf, isGuarded } from './assurance.ts'
import { recipientsOf } from './flows.ts'
import { foldedTerms } from './folded-terms.ts'
import { guardTerms } from './guard.ts'
import type { Term, Value } from './model.ts'
import { type CardContext, partyRemarks } from './parties.ts'
import { handoverLabel, handoversShown } from './records.ts'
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

// The terms that the diff compares. They are stored with a review, so a term's key must not change between versions.

function term(label: string, exact: unknown, value: Value, key = label): Term {
  return { key, label, identity: stringify(exact), value }
}

const quiet = (label: string, words: string): Term => ({ ...term(label, words, text(words)), quiet: true })

function partyTerms(context: CardContext, label: string, addresses: Address[]): Term[] {
  return [...new Set(addresses)].map((address, index) => ({
    ...term(label, address, addressValue(context, address), `${label} ${index}`),
    remarks: partyRemarks(context, address),
    facet: 'party',
  }))
}

const facets: Partial<Record<FieldValue['type'], Term['facet']>> = { address: 'party', amount: 'amount' }

const priceLimitsOf = (readings: Reading[]) =>
  readings.flatMap(limitsOf).flatMap((limit) => (limit.kind === 'grant' || limit.exact ? [] : [limit.amount]))

/** `place` is a prefix for each label, such as "Call 2: ", which tells the calls apart. */
function readingTerms(
  context: CardContext,
  reading: Reading,
  place: string,
  prices = priceLimitsOf([reading]),
): Term[] {
  // A text and a sign-in both have no method, and their fields must not be compared.
  const operation = reading.method || (reading.target ? '' : reading.intent)
  const method = term(`${place}Method`, operation, foreign(operation || 'a plain send'))
  const argumentTerms = [...reading.fields, ...reading.unexplained].map(({ label, value }, index) => ({
    ...term(`${place}${label}`, [label, value], fieldValue(context, value), `${place}argument ${index}`),
    under: method.key,
    time: value.type === 'time' ? value.seconds : undefined,
    price: value.type === 'amount' && prices.includes(value.amount) ? value.amount : undefined,
    facet: facets[value.type],
    asset: 'asset' in value ? value.asset : undefined,
    brief:
      value.type === 'amount' && isUnlimited(value.amount)
        ? ceilingValue(context, value.asset, value.amount)
        : undefined,
    remarks: value.type === 'address' ? partyRemarks(context, value.address) : undefined,
  }))
  const target = reading.target ? partyTerms(context, `${place}Target`, [reading.target]) : []
  return [
    // The target of a plain send is its recipient.
    ...target.map((each) => ({ ...each, echo: true })),
    { ...method, facet: 'operation' },
    ...foldedTerms(argumentTerms, place),
    ...reading.children.flatMap((child, index) => readingTerms(context, child, `${place}Inner ${index + 1}: `, prices)),
  ]
}

function commonTerms(context: CardContext, bound: Action | Message): Term[] {
  return [
    { ...term('Chain', bound.chain_id, text(`${context.chain} (${bound.chain_id})`)), facet: 'operation' },
    { ...term('Account', bound.account, addressValue(context, bound.account)), facet: 'party' },
    // Only the owner can change the policy, and the request has passed the present one.
    quiet('Policy version', bound.policy_version),
    quiet('Expiry', formatTime(bound.expires_at)),
  ]
}

function outcomeTerms(context: CardContext, action: Action, evidence: Evidence): Term[] {
  const holders = [...new Set([action.account, ...recipientsOf(action, evidence)])]
  const changes = holders.flatMap((holder, position) =>
    assetsMoved(evidence.simulation, holder).map((asset): Term => {
      const change = sum(changesOf(evidence.simulation, asset, holder))
      const [isOwn, figure] = [holder === action.account, change < 0n ? -change : change]
      const [less, more] = isDebt(context, asset) ? ['repay', 'owe'] : ['send', 'receive']
      const verb = change < 0n ? less : more
      const label = `${isOwn ? 'Expected' : 'Recipient is expected'} to ${verb}`
      return {
        ...term(label, change, amountValue(context, asset, figure), `Expected to ${verb} ${asset} ${position}`),
        echo: true,
        asset,
        market: { kind: 'simulated', figure },
        isGain: isOwn && change > 0n && !isDebt(context, asset),
      }
    }),
  )
  // The hash catches differences that the net changes hide, such as a grant or the order of the steps.
  const whole = term('Simulation hash', action.simulation_hash, { type: 'hex', hex: action.simulation_hash })
  return [...changes, { ...whole, lastResort: true }]
}

function boundTerms(
  context: CardContext,
  account: Address,
  bounds: Bounds,
  recipients: Address[],
  spenders: Address[],
  isPromised: (asset: Asset, recipient: Address, amount: bigint) => boolean = () => true,
) {
  const bound = (label: string, asset: Asset, amount: bigint, position: number): Term => ({
    ...term(label, amount, ceilingValue(context, asset, amount), `${label} ${asset} ${position}`),
    facet: 'amount',
    asset,
  })
  const priced = (label: string, asset: Asset, amount: bigint, position: number): Term => ({
    ...bound(label, asset, amount, position),
    market: { kind: 'bound', figure: amount },
  })
  return [
    ...bounds.send_max.map(({ asset, amount }) => {
      const sent = priced('Send at most', asset, amount, 0)
      return isDebt(context, asset) ? { ...sent, label: 'Repay at most' } : sent
    }),
    ...bounds.receive_min.map(({ asset, amount, recipient }): Term => {
      const position = recipients.indexOf(recipient)
      if (isDebt(context, asset)) return priced('Owe at least', asset, amount, position)
      const gain: Term =
        recipient === account
          ? { ...priced('Receive at least', asset, amount, 0), isGain: true }
          : { ...priced('Recipient gets at least', asset, amount, position), echo: true }
      return isPromised(asset, recipient, amount) ? gain : { ...gain, label: `${gain.label} (not guaranteed)` }
    }),
    ...bounds.grant_max.map(({ asset, amount, spender }) => bound('Allow', asset, amount, spenders.indexOf(spender))),
  ]
}

/** `maxFee` is that of the transactions that are signed, which under the guard have more gas than the calls. */
export function actionTerms(
  context: CardContext,
  action: Action,
  evidence: Evidence,
  maxFee = maxFeeOf(action),
): Term[] {
  const { readings } = evidence
  const recipients = recipientsOf(action, evidence)
  const named = withRole(readings, 'spender')
  const spenders = [...action.grant_max.map(({ spender }) => spender), ...named.map(({ address }) => address)]
  const isPromised = (asset: Asset, recipient: Address, amount: bigint) =>
    isGuarded(evidence, asset, recipient, amount) ||
    assuranceOf(context, asset, legsOf(evidence, asset, recipient)).isPromised
  const slippage = term(
    'Widest gap to a bound',
    action.slippage_bps,
    text(formatPercent(action.slippage_bps)),
    'Slippage',
  )
  return [
    ...partyTerms(context, 'Recipient', recipients),
    ...partyTerms(context, 'Spender', spenders),
    ...partyTerms(
      context,
      handoverLabel,
      handoversShown(context, evidence).map(({ party }) => party),
    ),
    ...boundTerms(context, action.account, action, recipients, spenders, isPromised).map((bound) => {
      const figure = bound.market?.figure
      return figure !== undefined && priceLimitsOf(readings).includes(figure) ? { ...bound, price: figure } : bound
    }),
    ...guardTerms(context, evidence, [action.account, ...recipients]),
    ...readings.flatMap((reading, index) => readingTerms(context, reading, index > 0 ? `Call ${index + 1}: ` : '')),
    { ...slippage, market: { kind: 'slippage', figure: BigInt(action.slippage_bps) } },
    term('Quote', action.quote_id, foreign(action.quote_id || 'none')),
    ...outcomeTerms(context, action, evidence),
    ...commonTerms(context, action),
    quiet('Nonce', String(action.nonce)),
    quiet('Block', formatAmount(action.state_block)),
    quiet('Tip', `${formatGwei(action.max_priority_fee_per_gas)} gwei`),
    { ...term('Network fee', maxFee, amountValue(context, 'native', maxFee)), quiet: true },
  ]
}

export function messageTerms(context: CardContext, message: Message, reading: Reading): Term[] {
  const digest = term('Digest', message.digest, { type: 'hex', hex: message.digest })
  // The diff skips an inner call's arguments once its method has changed, so its parties are compared separately.
  const inner = (role: Beneficiary['role']) => withRole(reading.children, role).map(({ address }) => address)
  // An order's arguments do not say who gets its proceeds, so what the account itself receives is compared too.
  const gains = limitsOfKind([reading], 'receive').filter(({ recipient }) => recipient === message.account)
  return [
    ...partyTerms(context, 'Recipient', inner('recipient')),
    ...partyTerms(context, 'Spender', inner('spender')),
    ...boundTerms(context, message.account, { send_max: [], receive_min: gains, grant_max: [] }, [], []),
    ...readingTerms(context, reading, ''),
    { ...digest, lastResort: true },
    ...commonTerms(context, message),
  ]
}
