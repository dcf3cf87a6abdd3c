import type { Address } from 'viem'
import { type Fees, maxFeeOf } from '../action/action.ts'
import type { Notes } from '../action/notes.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { largest } from '../action/simulation.ts'
import type { DraftCall } from '../bind/draft.ts'
import { getReview } from '../journal/transitions.ts'
import { bringToFront } from '../prompts/queue.ts'
import { focusWindow } from '../prompts/windows.ts'
import { read } from '../store/database.ts'
import { actionOf, type Subject } from '../store/review.ts'
import { pendingOf } from '../track/delivery.ts'
import { admit } from './intake.ts'
import { owner } from './standing.ts'

// The owner's own transactions take the same road as any site's.

type Origin = { chainId: number; account: Address }

export async function queueAsOwner({ chainId, account }: Origin, subject: Subject, notes?: Notes): Promise<string> {
  const request = crypto.randomUUID()
  const id = await admit({ requester: owner, intentId: request, request, chainId, account, subject, notes })
  await bringToFront((await read((reader) => getReview(reader, id))).place)
  await focusWindow('queue')
  return id
}

export function requestAsOwner({ calls, ...origin }: Origin & { calls: DraftCall[] }): Promise<string> {
  return queueAsOwner(origin, { kind: 'action', draft: { calls } })
}

/** A new intent at the nonce of a review's unmined transaction: the same call at a higher fee, or nothing at all. */
export async function replace(id: string, how: 'speedUp' | 'cancel'): Promise<string> {
  const review = await read((reader) => reader.objectStore('reviews').get(id))
  const action = review && actionOf(review)
  const transactions = review?.delivery?.transactions ?? []
  const index = transactions.findIndex(({ progress }) => progress === 'offered' || progress === 'accepted')
  const [call, pending] = [action?.calls[index], transactions[index]]
  if (!review || !action || !call || !pending || !review.delivery?.holdsNonce) {
    throw invalidParams('This transaction is not waiting to be mined, so it cannot be replaced.')
  }
  const { target, value, calldata } = call
  const cancels = how === 'cancel' || (review.subject.kind === 'action' && review.subject.replaces?.cancels === true)
  // An earlier speed-up may already hold the nonce at a higher fee.
  const rivals = (await read((reader) => pendingOf(reader, review.chainId, review.account))).flatMap(
    (each) => actionOf(each) ?? [],
  )
  const highest = (fee: keyof Fees) => largest([action, ...rivals].map((each) => each[fee]))
  return queueAsOwner(review, {
    kind: 'action',
    draft: {
      calls: [cancels ? { target: action.account, value: 0n, calldata: '0x' } : { target, value, calldata }],
      nonce: action.nonce + index,
      feeLevel: 'fast',
      outbid: {
        max_fee_per_gas: highest('max_fee_per_gas'),
        max_priority_fee_per_gas: highest('max_priority_fee_per_gas'),
      },
    },
    replaces: {
      review: id,
      title: review.card?.title ?? '',
      discards: transactions.length - 1 - index,
      hash: pending.hash,
      cancels,
      maxFee: maxFeeOf({ ...action, calls: [call] }),
    },
  })
}
