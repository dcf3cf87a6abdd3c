import type { Hex } from 'viem'
import { isSigned } from '../core/action/states.ts'
import type { Reader } from './database.ts'
import type { ArchivedReview } from './schema.ts'

// Archiving the journal must not let an intent be signed again, or an expired hash be used.

const wasSigned = ({ state }: ArchivedReview) => isSigned(state)

const lookUp = async (reader: Reader, index: 'intent' | 'hash' | 'proposal', key: [string, string]) =>
  reader.objectStore('archivedReviews').index(index).getAll(key)

export const archivedSignatureOf = async (reader: Reader, requester: string, intentId: string) =>
  (await lookUp(reader, 'intent', [requester, intentId])).find(wasSigned)

export const archivedExpiryOf = async (reader: Reader, requester: string, hash: Hex) =>
  (await lookUp(reader, 'hash', [requester, hash])).find(({ expiry }) => expiry)?.expiry

/** The archived review that answers for a review hash or a proposal hash: the signed one, if there is one. */
export async function archivedReviewOf(reader: Reader, requester: string, hash: Hex) {
  const found = await Promise.all([
    lookUp(reader, 'hash', [requester, hash]),
    lookUp(reader, 'proposal', [requester, hash]),
  ])
  return found.flat().find(wasSigned) ?? found.flat()[0]
}
