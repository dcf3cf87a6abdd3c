import type { Address } from 'viem'
import type { Beneficiary, Limit } from '../decode/reading.ts'
import { grantRows } from './grants.ts'
import type { Row } from './model.ts'
import { type CardContext, partyRow } from './parties.ts'
import { amountValue, ceilingValue } from './values.ts'

const roles = { recipient: 'Recipient', spender: 'Spender' }

export const beneficiaryRow = (context: CardContext, { role, address, label = roles[role] }: Beneficiary) =>
  partyRow(context, label, address)

/** What limits say where nothing is simulated: those of a message, or of a call that a contract sends. */
export function limitRows(context: CardContext, limits: Limit[], beneficiaries: Beneficiary[], holder: Address): Row[] {
  const sends = limits.filter((limit) => limit.kind === 'send')
  const grants = limits.filter((limit) => limit.kind === 'grant')
  const others = [...new Map(beneficiaries.map((one) => [one.role + one.address, one])).values()].filter(
    ({ role, address }) => role !== 'spender' || !grants.some(({ spender }) => spender === address),
  )
  // A payment's one receipt repeats its send.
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
