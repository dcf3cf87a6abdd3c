import type { Address } from 'viem'
import type { Action, Receive, Send } from '../action/action.ts'
import { type Asset, collectionOf } from '../action/asset.ts'
import { isRounding } from '../action/bounds.ts'
import { assetsMoved, changesOf, peakOutflow, smaller, sum } from '../action/simulation.ts'
import { type Evidence, isPayment, isPriced, legsOf, limitsOfKind, localPayees } from '../decode/limits.ts'
import type { Beneficiary } from '../decode/reading.ts'
import { isPassedOn, ownDebtRows, receiveRows, sendRows } from './amounts.ts'
import { predicted } from './assurance.ts'
import { amountLine, costOf, gainOf, inDetails, shownAs } from './lines.ts'
import type { Line, Remark, Row, Warning } from './model.ts'
import { type CardContext, partyRow, roleRow, subjectOf } from './parties.ts'
import { payeeLines, payeeRows, sendLabel, withEmptyHands } from './payees.ts'
import { isSettledLater } from './trades.ts'
import { amountValue, isDebt } from './values.ts'
import { divertsProceeds } from './warnings.ts'

// The rows that say what leaves, what arrives, and for whom.

/** A payment to the account itself changes no balance, and so has no bound. */
function selfPaymentRows(context: CardContext, { account, readings, simulation }: Evidence): Row[] {
  return readings.flatMap((reading, call) =>
    limitsOfKind([reading], 'receive').flatMap(({ asset, amount, recipient, exact }): Row[] => {
      const isSent = limitsOfKind([reading], 'send').some((send) => send.asset === asset && send.amount === amount)
      const isUnchanged = changesOf(simulation, asset, account)[call] === 0n
      if (recipient !== account || !exact || !isSent || !isUnchanged) return []
      const remarks: Remark[] = [{ text: 'to yourself', tone: 'plain' }]
      const line = amountLine(
        `${subjectOf(context)} ${readings.length > 1 ? 'move' : 'send'}`,
        costOf(context, asset, amount),
        { flow: 'out', remarks },
      )
      return shownAs([line], { label: 'Send', value: amountValue(context, asset, amount), remarks, flow: 'out' })
    }),
  )
}

/** A payment of nothing has no bound either. One to the account itself is how a transaction is cancelled. */
function emptyPaymentLine(
  context: CardContext,
  { send_max }: Action,
  { account, readings }: Evidence,
): Line | undefined {
  const [reading, ...others] = readings
  if (!reading || others.length > 0 || send_max.some(({ amount }) => amount > 0n)) return undefined
  const [send = { asset: 'native', amount: 0n } as const] = limitsOfKind(readings, 'send')
  const isPlain = isPayment(reading) || (reading.method === '' && !reading.creates)
  if (!isPlain || send.amount > 0n || localPayees(readings).some(({ address }) => address === account)) return undefined
  return amountLine(`${subjectOf(context)} send`, costOf(context, send.asset, 0n), { flow: 'out' })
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
  const said = { remarks: [predicted], flow: 'in' as const }
  return shownAs([amountLine('Comes back', gainOf(context, asset, returned, 'about'), said)], {
    label: 'Comes back in a later call',
    value: amountValue(context, asset, returned),
    ...said,
  })
}

/** What one call brings in and later ones spend. No bound shows it, so payees would seem to get more than is sent. */
function relayedAmounts({ account, receive_min }: Action, { simulation }: Evidence): Send[] {
  const paid = new Set(receive_min.filter(({ recipient }) => recipient !== account).map(({ asset }) => asset))
  return [...paid].flatMap((asset) => {
    const changes = changesOf(simulation, asset, account)
    const amount = -sum(changes.filter((change) => change < 0n)) - peakOutflow(changes)
    return amount > 0n ? { asset, amount } : []
  })
}

function relayedRows(context: CardContext, { asset, amount }: Send): Row[] {
  const remarks: Remark[] = [{ text: 'received, then spent by later calls', tone: 'plain' }]
  const line = amountLine('Passed on', costOf(context, asset, amount, 'about'), { remarks })
  return shownAs([line], {
    label: 'Receive and pass on',
    role: 'relayed',
    value: amountValue(context, asset, amount),
    remarks,
  })
}

function unboundGainRows(context: CardContext, { account, receive_min }: Action, evidence: Evidence): Row[] {
  const { simulation } = evidence
  const bound = new Set(receive_min.filter(({ recipient }) => recipient === account).map(({ asset }) => asset))
  return assetsMoved(simulation, account).flatMap((asset): Row[] => {
    const gain = sum(changesOf(simulation, asset, account))
    if (gain <= 0n || bound.has(asset) || bound.has(collectionOf(asset))) return []
    if (isDebt(context, asset)) return ownDebtRows(context, evidence, asset, gain)
    const remarks = [predicted]
    const line = amountLine(`${subjectOf(context)} get`, gainOf(context, asset, gain, 'about'), { flow: 'in', remarks })
    return shownAs([line], { label: 'Also expected', value: amountValue(context, asset, gain), remarks })
  })
}

export function recipientsOf({ account, receive_min }: Action, { readings }: Evidence): Address[] {
  const named = localPayees(readings)
  const all = new Set([...receive_min.map(({ recipient }) => recipient), ...named.map(({ address }) => address)])
  return [...all].sort((a, b) => Number(b === account) - Number(a === account))
}

/** A payee's amounts are added up, which would hide that a batch pays it twice. */
function repeatRemarks({ readings }: Evidence, payee: Address): Remark[] {
  const { length } = readings.filter((reading) => localPayees([reading]).some(({ address }) => address === payee))
  return length > 1 ? [{ text: `${length} payments, added up`, tone: 'plain' }] : []
}

/** `safePayees` stand under a Safe's own amounts, unless the account could be paying them too. */
export function movementRows(context: CardContext, action: Action, evidence: Evidence, safePayees: Address[]): Row[] {
  const recipients = recipientsOf(action, evidence)
  const named = localPayees(evidence.readings)
  const isPlain = (payee: Address) => named.some(({ address, label }) => address === payee && !label)
  const labelOf = (payee: Address) => named.find(({ address }) => address === payee && !isPlain(payee))?.label
  const receipts = action.receive_min.filter(
    (receipt) => recipients.length > 1 || !repeatsSend(action, evidence, receipt),
  )
  const isOneOfMany = recipients.filter((address) => address !== action.account).length > 1
  const isShared = (asset: Asset) =>
    changesOf(evidence.simulation, asset, action.account).filter((change) => change < 0n).length > 1 ||
    (isOneOfMany && receipts.filter((receipt) => receipt.asset === asset).length > 1)
  const isTotal = action.send_max.some(({ asset }) => isShared(asset))
  const label = sendLabel(context, action.send_max, action.receive_min)
  const relayed = relayedAmounts(action, evidence)
  function sendLabelAt({ asset }: Send, at: number): string {
    if (relayed.some((each) => each.asset === asset)) return `${label}, net`
    return isTotal ? (at === 0 ? `${label}, in total` : `${subjectOf(context)} also send`) : label
  }
  const isDiverted =
    divertsProceeds(context, action.account, evidence.readings) && !evidence.readings.some(isSettledLater)
  const [selfPayments, empty] = [selfPaymentRows(context, evidence), emptyPaymentLine(context, action, evidence)]
  const own = [
    ...action.send_max.flatMap((send, at) => [
      ...sendRows(context, evidence, send, sendLabelAt(send, at)),
      ...returnRows(context, evidence, send.asset),
    ]),
    ...selfPayments,
    ...unboundGainRows(context, action, evidence),
    ...relayed.flatMap((each) => relayedRows(context, each)),
  ]
  return [
    ...(isDiverted ? withEmptyHands(context, action.account, action.send_max, action.receive_min, own) : own),
    ...recipients.flatMap((address) => {
      const label = labelOf(address)
      const gains = receipts
        .filter(({ recipient }) => recipient === address)
        .flatMap((each) => receiveRows(context, evidence, each, label !== undefined))
      const party = label ? partyRow(context, label, address) : roleRow(context, 'recipient', address)
      const isOwn = address === action.account
      const isPaid =
        [...action.receive_min, ...limitsOfKind(evidence.readings, 'receive')].some(
          ({ recipient }) => recipient === address,
        ) || evidence.readings.some(({ method, target }) => method === '' && target === address)
      const rows = payeeRows(party, gains, { isPaid, isOwn, isOneOfMany, remarks: repeatRemarks(evidence, address) })
      // An approver has no name for the other wallet's account, which would read as a stranger.
      if (isOwn && context.isForApprover) return [...gains, ...inDetails(party)]
      if (empty) return shownAs([empty, ...payeeLines(party, [], { isPaid })], ...rows)
      // In a batch, what the account pays to itself or passes on says so on its own line.
      const isTold = isOwn
        ? selfPayments.length + relayed.length > 0 && gains.length === 0 && evidence.readings.length > 1
        : action.send_max.length === 0 && safePayees.includes(address)
      return isTold ? inDetails(...rows) : rows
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
