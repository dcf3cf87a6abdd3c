import type { Address } from 'viem'
import type { Action, Receive } from '../action/action.ts'
import { type Asset, collectionOf, isFungible } from '../action/asset.ts'
import { isRounding } from '../action/bounds.ts'
import { assetsMoved, changesOf, peakOutflow, smaller, sum } from '../action/simulation.ts'
import { type Evidence, isPriced, legsOf, limitsOfKind, localPayees } from '../decode/limits.ts'
import type { Beneficiary } from '../decode/reading.ts'
import { isPassedOn, ownDebtRows, receiveRows, sendRows } from './amounts.ts'
import { predicted } from './assurance.ts'
import { amountLine, costOf, gainOf, partyLines, shownAs } from './lines.ts'
import type { Line, Remark, Row, Warning } from './model.ts'
import { type CardContext, partyRow, roleRow, subjectOf } from './parties.ts'
import { amountValue, isDebt } from './values.ts'

// The rows that say what leaves, what arrives, and for whom.

/** A payment to the account itself changes no balance, and so has no bound. */
function selfPaymentRows(context: CardContext, { account, readings, simulation }: Evidence): Row[] {
  return readings.flatMap((reading, call) =>
    limitsOfKind([reading], 'receive').flatMap(({ asset, amount, recipient, exact }): Row[] => {
      const isSent = limitsOfKind([reading], 'send').some((send) => send.asset === asset && send.amount === amount)
      const isUnchanged = changesOf(simulation, asset, account)[call] === 0n
      if (recipient !== account || !exact || !isSent || !isUnchanged) return []
      const remarks: Remark[] = [{ text: 'to yourself', tone: 'plain' }]
      const line = amountLine(`${subjectOf(context)} send`, costOf(context, asset, amount), { flow: 'out' })
      return shownAs([line], { label: 'Send', value: amountValue(context, asset, amount), remarks, flow: 'out' })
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
  const said = { remarks: [predicted], flow: 'in' as const }
  return shownAs([amountLine('Comes back', gainOf(context, asset, returned, 'about'), said)], {
    label: 'Comes back in a later call',
    value: amountValue(context, asset, returned),
    ...said,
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

/** One pays if something else is got for it, and otherwise sends. */
export function sendLabel(context: CardContext, sends: { asset: Asset }[], receipts: { asset: Asset }[]): string {
  const isTrade = receipts.some(({ asset }) => sends.every((send) => send.asset !== asset))
  const verb = sends.every(({ asset }) => isFungible(asset)) ? 'pay' : 'give'
  return `${subjectOf(context)} ${isTrade ? verb : 'send'}`
}

/** `isPaid` is false if nothing is seen to reach the payee now, as with an order's proceeds or a deposit in its name. */
type Payee = { isPaid: boolean; isOwn?: boolean; isOneOfMany?: boolean; remarks?: Remark[] }

/** A payee and its gains form one block, so that no amount can seem to be another's. */
export function payeeRows(party: Row, gains: Row[], { isPaid, isOwn, isOneOfMany, remarks = [] }: Payee): Row[] {
  const [to] = partyLines(party.role ? (isPaid ? 'To' : 'For') : party.label, party)
  const amounts = gains.flatMap(({ lines = [] }) => lines)
  const [only] = amounts.length === 1 ? amounts : []

  function block(): Line[] {
    if (!to) return amounts
    if (isOwn) return [...amounts, to]
    const said = [...(to.remarks ?? []), ...remarks]
    const doubts = only?.remarks?.filter(({ tone }) => tone !== 'good') ?? []
    // A bound that nobody holds is not worth a second line in a list of payees.
    if (!isOneOfMany || only?.kind !== 'amount' || (only.bound && doubts.length === 0))
      return [{ ...to, remarks: said }, ...amounts]
    const share = only.figure.qualifier ? only.figure : { ...only.figure, rounding: 'up' as const }
    return [{ ...to, share, remarks: [...said, ...doubts] }]
  }
  return shownAs(block(), ...(party.role ? [...gains, party] : [party, ...gains]))
}

/** A payee's amounts are added up, which would hide that a batch pays it twice. */
function repeatRemarks({ readings }: Evidence, payee: Address): Remark[] {
  const { length } = readings.filter((reading) => localPayees([reading]).some(({ address }) => address === payee))
  return length > 1 ? [{ text: `paid ${length} times`, tone: 'plain' }] : []
}

export function movementRows(context: CardContext, action: Action, evidence: Evidence): Row[] {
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
  const label = sendLabel(context, action.send_max, action.receive_min)
  return [
    ...action.send_max.flatMap((send) => [
      ...sendRows(context, evidence, send, isShared(send.asset) ? `${label}, in total` : label),
      ...returnRows(context, evidence, send.asset),
    ]),
    ...selfPaymentRows(context, evidence),
    ...unboundGainRows(context, action, evidence),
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
      return payeeRows(party, gains, { isPaid, isOwn, isOneOfMany, remarks: repeatRemarks(evidence, address) })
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
