import type { Address } from 'viem'
import type { Action, Receive, Send } from '../action/action.ts'
import { type Asset, collectionOf, isFungible } from '../action/asset.ts'
import { debtCapsOf, distanceBps, isRounding } from '../action/bounds.ts'
import { checkOn } from '../action/guard/checks.ts'
import { assetsMoved, changesOf, largest, peakOutflow, smaller, sum } from '../action/simulation.ts'
import {
  type Evidence,
  isPriced,
  type Leg,
  legsOf,
  limitsOfKind,
  localPayees,
  worstOf,
  worstOutflow,
} from '../decode/limits.ts'
import type { Beneficiary, Limit } from '../decode/reading.ts'
import { isUnknownCall } from '../decode/reading.ts'
import { assuranceOf, guarded, heldByWallet, isGuarded, predicted } from './assurance.ts'
import { grantRows } from './grants.ts'
import type { AmountValue, Remark, Row, Warning } from './model.ts'
import { type CardContext, partyRow, roleRow } from './parties.ts'
import { amountValue, ceilingValue, formatPercent, isDebt, text } from './values.ts'

// The rows that say what leaves and what arrives.

/** A lender mints debt tokens to the borrower, so gaining them is a cost. */
function debtRow(context: CardContext, label: string, asset: Asset, amount: bigint, flow?: Row['flow']): Row {
  return { label, value: amountValue(context, asset, amount), remarks: [predicted], flow }
}

function ownDebtRows(context: CardContext, { account, simulation }: Evidence, asset: Asset, gain: bigint): Row[] {
  const caps = debtCapsOf([asset], account, simulation)
  return [
    debtRow(context, 'You owe', asset, gain, 'out'),
    ...caps.map(({ amount }) => leewayRow('Not signed above', amountValue(context, asset, amount))),
  ]
}

/** The row above has already given an unlisted token's address. */
const briefly = (value: AmountValue): AmountValue => ({ ...value, unlisted: undefined })

/** The bound that only the wallet holds: it is checked in a last simulation, and nothing on the chain enforces it. */
const leewayRow = (label: string, value: AmountValue): Row => ({
  label,
  value: briefly(value),
  remarks: [heldByWallet],
})

/** Only the distance from a price limit is slippage. */
function slippageRemarks(legs: Leg[], bound: bigint, simulated: bigint, words: string): Remark[] {
  if (!legs.some(isPriced) || simulated <= 0n) return []
  const bps = distanceBps(bound, simulated)
  return [{ text: `${words} ${formatPercent(bps)}`, tone: bps > 300 ? 'caution' : 'plain' }]
}

/** The labels of one amount's rows, such as "Send", "at most", "Expected to send" and "Not signed above". */
type Wording = { verb: string; limit: string; expected: string; leeway: string }

/** `named` is the worst that the calldata allows, and is the simulated amount where it sets no limit. */
type Figures = { asset: Asset; legs: Leg[]; simulated: bigint; named: bigint; bound: bigint }

/** `byGuard` is set if the guard enforces the bound. Otherwise `asides` are added to the remarks. */
type Lead = Pick<Row, 'flow'> & { byGuard?: Remark; asides?: Remark[] }

/** The calldata's own limit, if the guard's bound is tighter than that or the calldata has none. */
function looserRows(context: CardContext, { asset, legs, named, bound }: Figures, isSend: boolean): Row[] {
  const hasOwn = legs.some(({ limit }) => limit !== undefined) && named > 1n
  if (!isFungible(asset) || (hasOwn && (isSend ? bound >= named : bound <= named))) return []
  // A call that is known only by its name, or not at all, may hold a limit that nothing recognises.
  const mayHideOne = ({ reading, simulated, limit }: Leg) =>
    simulated !== 0n && (isUnknownCall(reading) || (limit === undefined && !reading.isBuiltIn))
  if (legs.some(mayHideOne)) return []
  const noun = isSend ? 'limit' : 'minimum'
  const value = hasOwn ? briefly(ceilingValue(context, asset, named)) : text(`no ${noun}`)
  return [{ label: 'The call sets', value, remarks: [{ text: `the guard adds the ${noun} above`, tone: 'plain' }] }]
}

/** The guard can count the tokens of an ERC-721 collection, but cannot tell them apart. */
function countRemarks({ checks }: Evidence, asset: Asset, holder: Address): Remark[] {
  const isCounted = asset.startsWith('erc721:') && checkOn(checks, collectionOf(asset), holder)
  return isCounted ? [{ text: 'the guard checks only the net count', tone: 'plain' }] : []
}

/** A bound is worded as a promise only if something on the chain keeps it. Otherwise the simulated amount leads. */
function amountRows(
  context: CardContext,
  figures: Figures,
  words: Wording,
  { byGuard, asides = [], ...lead }: Lead,
): Row[] {
  const { asset, legs, simulated, named, bound } = figures
  const [expected, worst] = [amountValue(context, asset, simulated), ceilingValue(context, asset, bound)]
  const assurance = assuranceOf(context, asset, legs)
  const remarks = byGuard ? [byGuard] : [...assurance.remarks, ...asides]
  if (isRounding(asset, bound, simulated))
    return [{ label: words.verb, value: amountValue(context, asset, bound), remarks, ...lead }]
  if (byGuard || assurance.isPromised) {
    return [
      { label: `${words.verb} ${words.limit}`, value: worst, remarks, ...lead },
      { label: words.expected, value: expected, remarks: slippageRemarks(legs, bound, simulated, 'slippage at most') },
      ...(byGuard ? looserRows(context, figures, lead.flow === 'out') : []),
    ]
  }
  const asked: Row = {
    label: `The call asks for ${words.limit}`,
    value: briefly(worst),
    remarks: slippageRemarks(legs, bound, simulated, 'if that is kept, slippage of up to'),
  }
  return [
    { label: `${words.verb} about`, value: expected, remarks, ...lead },
    bound === named ? asked : leewayRow(words.leeway, worst),
  ]
}

function sendRows(context: CardContext, evidence: Evidence, { asset, amount }: Send): Row[] {
  const legs = legsOf(evidence, asset, evidence.account)
  const simulated = peakOutflow(legs.map((leg) => leg.simulated))
  if (isDebt(context, asset)) return [debtRow(context, 'Debt repaid', asset, simulated)]
  const named = worstOutflow(legs)
  const words = { verb: 'Send', limit: 'at most', expected: 'Expected to send', leeway: 'Not signed above' }
  const figures = { asset, legs, simulated, named, bound: amount }
  const asides = countRemarks(evidence, asset, evidence.account)
  if (asides.length > 0 || !isGuarded(evidence, asset, evidence.account, -amount))
    return amountRows(context, { ...figures, bound: largest([amount, named]) }, words, { flow: 'out', asides })
  // The bound is the peak of a batch, and the guard does not look between the calls.
  const isPeak = simulated > -sum(legs.map((leg) => leg.simulated))
  const byGuard = isPeak ? { ...guarded, text: `${guarded.text}, net of what comes back` } : guarded
  return amountRows(context, figures, words, { flow: 'out', byGuard })
}

/** A contract that is paid in the native asset may forward it, as an exchange's deposit address does. */
const isPassedOn = ({ account }: Evidence, recipient: Address, { reading, simulated, limit = simulated }: Leg) =>
  reading.method === '' && recipient !== account && simulated < limit

function receiveRows(
  context: CardContext,
  evidence: Evidence,
  { asset, amount, recipient }: Receive,
  isNamed: boolean,
): Row[] {
  const legs = legsOf(evidence, asset, recipient)
  const simulated = sum(legs.map((leg) => leg.simulated))
  const isOwn = recipient === evidence.account
  if (isDebt(context, asset))
    return isOwn
      ? ownDebtRows(context, evidence, asset, simulated)
      : [debtRow(context, 'Recipient owes', asset, simulated)]
  if (simulated === 0n && legs.some((leg) => isPassedOn(evidence, recipient, leg))) return []
  const named = sum(legs.map(worstOf))
  const verb = isOwn ? 'Receive' : isNamed ? 'Gets' : 'Recipient gets'
  const words = { verb, limit: 'at least', expected: 'Expected', leeway: 'Not signed below' }
  const [figures, flow] = [{ asset, legs, simulated, named, bound: amount }, isOwn ? 'in' : undefined] as const
  if (amount > 0n && isGuarded(evidence, asset, recipient, amount))
    return amountRows(context, figures, words, { flow, byGuard: guarded })
  // A requester's bound may be tighter than a limit that it did not know of, and then only the limit is kept on chain.
  const bound = largest([smaller(amount, named)])
  return amountRows(context, { ...figures, bound }, words, { flow, asides: countRemarks(evidence, asset, recipient) })
}

/** A payment to the account itself changes no balance, and so has no bound. */
function selfPaymentRows(context: CardContext, { account, readings, simulation }: Evidence): Row[] {
  return readings.flatMap((reading, call) =>
    limitsOfKind([reading], 'receive').flatMap(({ asset, amount, recipient, exact }): Row[] => {
      const isSent = limitsOfKind([reading], 'send').some((send) => send.asset === asset && send.amount === amount)
      const isUnchanged = changesOf(simulation, asset, account)[call] === 0n
      if (recipient !== account || !exact || !isSent || !isUnchanged) return []
      const remarks: Remark[] = [{ text: 'to yourself', tone: 'plain' }]
      return [{ label: 'Send', value: amountValue(context, asset, amount), remarks, flow: 'out' }]
    }),
  )
}

/** In a plain payment the recipient gets exactly what is sent, so the receipt needs no row of its own. */
function repeatsSend({ account, send_max }: Action, { simulation }: Evidence, receipt: Receive): boolean {
  const { asset, amount, recipient } = receipt
  const isSent = send_max.some((send) => send.asset === asset && isRounding(asset, send.amount, amount))
  return recipient !== account && isSent && isRounding(asset, sum(changesOf(simulation, asset, recipient)), amount)
}

/** A bound on sending is the peak of a batch's outflow, of which later calls may bring some back. */
function returnRows(context: CardContext, { account, simulation }: Evidence, asset: Asset): Row[] {
  const changes = changesOf(simulation, asset, account)
  const returned = peakOutflow(changes) + smaller(sum(changes), 0n)
  if (returned <= 0n || isDebt(context, asset)) return []
  return [
    {
      label: 'Comes back in a later call',
      value: amountValue(context, asset, returned),
      remarks: [predicted],
      flow: 'in',
    },
  ]
}

function unboundGainRows(context: CardContext, { account, receive_min }: Action, evidence: Evidence): Row[] {
  const { simulation } = evidence
  const bound = new Set(receive_min.filter(({ recipient }) => recipient === account).map(({ asset }) => asset))
  return assetsMoved(simulation, account).flatMap((asset): Row[] => {
    const gain = sum(changesOf(simulation, asset, account))
    if (gain <= 0n || bound.has(asset) || bound.has(collectionOf(asset))) return []
    if (isDebt(context, asset)) return ownDebtRows(context, evidence, asset, gain)
    return [{ label: 'Also expected', value: amountValue(context, asset, gain), remarks: [predicted] }]
  })
}

export function recipientsOf({ account, receive_min }: Action, { readings }: Evidence): Address[] {
  const named = localPayees(readings)
  const all = new Set([...receive_min.map(({ recipient }) => recipient), ...named.map(({ address }) => address)])
  return [...all].sort((a, b) => Number(b === account) - Number(a === account))
}

export function movementRows(context: CardContext, action: Action, evidence: Evidence): Row[] {
  const recipients = recipientsOf(action, evidence)
  const named = localPayees(evidence.readings)
  const isPlain = (payee: Address) => named.some(({ address, label }) => address === payee && !label)
  const labelOf = (payee: Address) => named.find(({ address }) => address === payee && !isPlain(payee))?.label
  const receipts = action.receive_min.filter(
    (receipt) => recipients.length > 1 || !repeatsSend(action, evidence, receipt),
  )
  return [
    ...action.send_max.flatMap((send) => [
      ...sendRows(context, evidence, send),
      ...returnRows(context, evidence, send.asset),
    ]),
    ...selfPaymentRows(context, evidence),
    ...unboundGainRows(context, action, evidence),
    ...recipients.flatMap((address) => {
      const label = labelOf(address)
      const gains = receipts
        .filter(({ recipient }) => recipient === address)
        .flatMap((each) => receiveRows(context, evidence, each, label !== undefined))
      return label ? [partyRow(context, label, address), ...gains] : [...gains, roleRow(context, 'recipient', address)]
    }),
  ]
}

/** Warns if a recipient gains less than the calldata says, as with a transfer tax, a rebase or a deceptive contract. */
export function shortfallWarnings(context: CardContext, evidence: Evidence): Warning[] {
  const texts = limitsOfKind(evidence.readings, 'receive').flatMap(({ asset, recipient }) =>
    legsOf(evidence, asset, recipient).flatMap((leg) => {
      const { simulated, limit } = leg
      if (limit === undefined || limit <= 0n || limit <= simulated || isRounding(asset, simulated, limit)) return []
      const figures = [limit, simulated, limit - simulated].map((amount) => amountValue(context, asset, amount))
      const [named, real, missing] = figures.map(({ number, unit }) => `${number} ${unit}`)
      if (isPassedOn(evidence, recipient, leg))
        return [`The recipient is a contract, and passes ${missing} on at once.`]
      if (isPriced(leg))
        return [`The call asks for at least ${named}, but only ${real} arrives, as with a token that takes a tax.`]
      return [`The call names ${named} for the recipient, who keeps only ${real}.`]
    }),
  )
  return [...new Set(texts)].map((text) => ({ text, tone: 'caution' }))
}

export const beneficiaryRow = (context: CardContext, { role, address, label }: Beneficiary) =>
  label ? partyRow(context, label, address) : roleRow(context, role, address)

/** Rows for limits that no simulation measures: those of a message, or of an inner call that a contract sends. */
export function limitRows(context: CardContext, limits: Limit[], beneficiaries: Beneficiary[], holder: Address): Row[] {
  const sends = limits.filter((limit) => limit.kind === 'send')
  const grants = limits.filter((limit) => limit.kind === 'grant')
  const others = [...new Map(beneficiaries.map((one) => [one.role + one.address, one])).values()].filter(
    ({ role, address }) => role !== 'spender' || !grants.some(({ spender }) => spender === address),
  )
  // In a plain payment the only receipt repeats the send, so it is left out.
  const receipts = limits
    .filter((limit) => limit.kind === 'receive')
    .filter(
      ({ asset, amount }, _, all) =>
        all.length > 1 || !sends.some((send) => send.asset === asset && send.amount === amount),
    )
  const receiptRows = (address: Address) =>
    receipts
      .filter(({ recipient }) => recipient === address)
      .map(
        ({ asset, amount, exact }): Row => ({
          label: `${address === holder ? 'Receive' : 'Recipient gets'}${exact ? '' : ' at least'}`,
          value: amountValue(context, asset, amount),
          flow: address === holder ? 'in' : undefined,
        }),
      )
  return [
    ...sends.map(
      ({ asset, amount, exact }): Row => ({
        label: exact ? 'Send' : 'Send at most',
        value: ceilingValue(context, asset, amount),
        flow: 'out',
      }),
    ),
    ...receiptRows(holder),
    ...grants.flatMap((grant) => grantRows(context, grant)),
    ...others.flatMap((one) => {
      const gains = one.role === 'recipient' ? receiptRows(one.address) : []
      if (one.address !== holder) return [...gains, beneficiaryRow(context, one)]
      return gains.length > 0 ? [] : [beneficiaryRow(context, one)]
    }),
  ]
}
