import { servicePrefix } from '../action/notes.ts'
import type { Payment } from '../decode/payments.ts'

// What makes one request look like a repeat of another. Two are alike if they have a mark with the same key.

/** For this long, a payment of the same amount to the same payee is taken for a possible repeat. */
export const recentPaymentMs = 14 * 24 * 3600_000

/**
 * A reference or an intent id without its letter case, spacing and separators. A separator between two digits stays,
 * since 1-12 and 11-2 are two invoices. Stored keys hold its result, so a change here needs a migration.
 */
export function foldName(name: string): string {
  const bare = name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{Cf}]/gu, '')
  const joined = bare.replace(/[\p{Pd}_.:/#]+/gu, '-').replace(/(?<!\d)-|-(?!\d)/g, '')
  return joined || bare
}

export type Likeness = 'reference' | 'intent_id' | 'payment'

export type PayingRequest = { requester: string; intentId: string; chainId: number; payments: Payment[] }

/** A mark without a `payment` is of the whole request. One that `isOfRequester` matches whoever is paid. */
export type Mark = { key: string; same: Likeness; payment?: Payment; isOfRequester?: true }

/** Strongest first. References and intent ids share their keys, since either can hold an invoice's number. */
export function marksOf({ requester, intentId, chainId, payments }: PayingRequest): Mark[] {
  const named = (holder: string, name: string) => `${holder} ${foldName(name)}`
  const marksOfPayment = (payment: Payment): Mark[] => {
    const { payee, asset, amount, reference } = payment
    const byName: Mark[] =
      reference && !reference.startsWith(servicePrefix)
        ? [
            { key: named(payee, reference), same: 'reference', payment },
            { key: named(requester, reference), same: 'reference', payment, isOfRequester: true },
          ]
        : [{ key: named(payee, intentId), same: 'intent_id', payment }]
    return [...byName, { key: `${chainId} ${payee} ${asset} ${amount}`, same: 'payment', payment }]
  }
  const ofIntent: Mark = { key: named(requester, intentId), same: 'intent_id', isOfRequester: true }
  return [...payments.flatMap(marksOfPayment), ofIntent]
}
