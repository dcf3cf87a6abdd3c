import type { Address } from 'viem'
import type { DraftCall } from '../chain/bind/draft.ts'
import type { Notes } from '../core/action/notes.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { focusWindow } from '../platform/windows.ts'
import { read } from '../storage/database.ts'
import type { Summary } from '../storage/proposal.ts'
import { owner, type Subject } from '../storage/review.ts'
import { getReview } from '../storage/review-transitions.ts'
import { admit } from './intake.ts'
import { showNewEntry } from './queue/queue.ts'
import { replacementFor } from './replacements.ts'

// The owner's own transactions take the same road as any site's.

type Sender = { chainId: number; account: Address }

export async function queueAsOwner({ chainId, account }: Sender, subject: Subject, notes?: Notes): Promise<string> {
  const callId = crypto.randomUUID()
  const id = await admit({ requester: owner, intentId: callId, callId, chainId, account, subject, notes })
  await showNewEntry((await read((reader) => getReview(reader, id))).place)
  await focusWindow('queue')
  return id
}

/** `preview` is shown while the request waits for its card. */
export function requestAsOwner(sender: Sender, call: DraftCall, preview: Summary): Promise<string> {
  return queueAsOwner(sender, { kind: 'action', draft: { calls: [call] }, preview })
}

/** Asks for a transaction at the nonce of a review's unmined one: the same call at a higher fee, or an empty one. */
export async function requestReplacement(id: string, how: 'speedUp' | 'cancel'): Promise<string> {
  const review = await read((reader) => reader.objectStore('reviews').get(id))
  if (!review?.delivery) throw invalidParams('This is not a transaction that was sent, so it cannot be replaced.')
  return queueAsOwner(review, await replacementFor(review, how))
}
