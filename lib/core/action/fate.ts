import type { Hex } from 'viem'

/**
 * Whether a signed action's calls were made. `unknown`: it was dropped and could still be mined, or its nonce was used
 * by a transaction that the wallet could not find.
 */
export type Fate = 'pending' | 'yes' | 'partly' | 'no' | 'unknown'

/** The transaction that was mined at another's nonce. `succeeded` is absent if no RPC had its receipt. */
export type NonceWinner = { hash: Hex; isSameCall: boolean; succeeded?: boolean }

/** What became of an intent that was signed. `transaction_hashes` made its calls, or still may. */
export type SignedIntent = { review_hash: Hex; carried_out: Fate; transaction_hashes: Hex[] }

const accounts: Record<Fate, (hashes: string) => string> = {
  yes: (hashes) => `was already carried out, by the transaction ${hashes}. Asking for it anew would do it twice.`,
  pending: (hashes) =>
    `was already signed, and waits to be mined${hashes && ` as ${hashes}`}. Do not ask for it again.`,
  partly: (hashes) => `was already carried out in part, by the transaction ${hashes}. Its other calls were not made.`,
  unknown: (hashes) => `was already signed and sent as ${hashes}, and may have been carried out, or may still be.`,
  no: () => 'was already signed, and was not carried out. If it is still wanted, it needs a new intent_id.',
}

/** A long batch would bury the sentence, and `transaction_hashes` has them all. */
const listed = (hashes: Hex[]) =>
  hashes.length > 3 ? `${hashes[0]} and ${hashes.length - 1} more` : hashes.join(' and ')

export const describeSignedIntent = (intentId: string, { carried_out, transaction_hashes }: SignedIntent) =>
  `The intent "${intentId}" ${accounts[carried_out](listed(transaction_hashes))}`
