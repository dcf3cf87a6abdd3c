import type { Address } from 'viem'
import type { Beneficiary, Limit } from '../decode/reading.ts'
import { beneficiaryRow } from './flows.ts'
import { grantRows } from './grants.ts'
import { amountLine, ceilingOf, gainOf, partyLines, shownAs } from './lines.ts'
import type { Row } from './model.ts'
import { type CardContext, roleRow, subjectOf } from './parties.ts'
import { payeeRows, sendLabel, withEmptyHands, withLines } from './payees.ts'
import { amountValue, ceilingValue } from './values.ts'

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
      .flatMap(({ asset, amount, exact }) => {
        const isOwn = address === holder
        const [flow, label] = isOwn ? (['in', `${subjectOf(context)} get`] as const) : [undefined, 'who gets']
        return shownAs([amountLine(label, gainOf(context, asset, amount, exact ? undefined : 'at least'), { flow })], {
          label: `${isOwn ? 'Receive' : 'Recipient gets'}${exact ? '' : ' at least'}`,
          value: amountValue(context, asset, amount),
          flow,
        })
      })
  const label = sendLabel(context, sends, receipts)
  const isOneOfMany = others.filter(({ role, address }) => role === 'recipient' && address !== holder).length > 1
  const payments = sends.flatMap(({ asset, amount, exact }) =>
    shownAs([amountLine(label, ceilingOf(context, asset, amount, exact ? undefined : 'at most'), { flow: 'out' })], {
      label: exact ? 'Send' : 'Send at most',
      value: ceilingValue(context, asset, amount),
      flow: 'out',
    }),
  )
  return [
    ...(others.some(({ isRemote }) => isRemote)
      ? payments
      : withEmptyHands(context, holder, sends, receipts, payments)),
    ...withLines(
      receiptRows(holder),
      context.isForApprover ? [] : partyLines('To', roleRow(context, 'recipient', holder)),
    ),
    ...grants.flatMap((grant) => grantRows(context, grant)),
    ...others.flatMap((one) => {
      const party = beneficiaryRow(context, one)
      if (one.role !== 'recipient') return [party]
      const gains = receiptRows(one.address)
      if (one.address === holder && gains.length > 0) return []
      const isPaid = limits.some((limit) => limit.kind === 'receive' && limit.recipient === one.address)
      return payeeRows(party, gains, { isPaid, isOneOfMany })
    }),
  ]
}
