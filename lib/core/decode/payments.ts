import type { Address } from 'viem'
import type { Asset } from '../action/asset.ts'
import { type Notes, referenceOf } from '../action/notes.ts'
import { limitsOfKind } from './limits.ts'
import type { Reading } from './reading.ts'

/** An exact amount that a call pays to someone else. `reference` is the requester's word, such as an invoice number. */
export type Payment = { call: number; payee: Address; asset: Asset; amount: bigint; reference?: string }

/** The payments that the calls name, in order. A message counts as one call. */
export function paymentsIn(account: Address, readings: Reading[], notes: Notes): Payment[] {
  return readings.flatMap((reading, call) =>
    limitsOfKind([reading], 'receive')
      .filter(({ exact, amount, recipient }) => exact && amount > 0n && recipient !== account)
      .map(({ recipient, asset, amount }) => ({
        call,
        payee: recipient,
        asset,
        amount,
        reference: referenceOf(notes, call),
      })),
  )
}
