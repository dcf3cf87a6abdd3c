import { read, type Writer, withDuty, write } from '../storage/database.ts'
import { getReview, recordEvent } from '../storage/review-transitions.ts'
import { listChains } from '../storage/settings/chains.ts'
import { asSent, fail, listFollowed, mayStillBeMined, unsendable } from './status.ts'

// Removing a chain from the wallet does nothing to what was sent on it, so that keeps its state until the chain is back.

/** Stops following the actions of chains that were removed. Nothing more of them is sent, even if the chain returns. */
export async function pauseFollowing(writer: Writer, chainIds: number[]): Promise<void> {
  for (const followed of (await listFollowed(writer)).filter(({ chainId }) => chainIds.includes(chainId))) {
    const first = followed.delivery.transactions[0]?.progress
    // Its requester is still waiting for an answer, which can no longer come.
    if (!followed.failure && (first === 'unsent' || first === 'offered')) {
      await fail(writer, followed, 'DROPPED', 'Its chain was removed before an RPC had accepted it.')
    }
    const review = unsendable(asSent(await getReview(writer, followed.id)))
    await (review.delivery.holdsNonce || mayStillBeMined(review)
      ? recordEvent(writer, { ...review, duty: 'paused' }, 'unfollowed')
      : recordEvent(writer, { ...review, duty: undefined }, 'abandoned'))
  }
}

/** Follows again the actions whose chain has been added again. True if there were any. */
export async function resumeFollowing(): Promise<boolean> {
  const paused = await read((reader) => withDuty(reader, 'paused'))
  const chains = paused.length > 0 ? await read(listChains) : []
  const due = paused.filter(({ chainId }) => chains.some(({ id }) => id === chainId))
  for (const { id } of due) {
    await write(async (writer) => {
      const review = asSent(await getReview(writer, id))
      await recordEvent(writer, { ...review, duty: review.delivery.holdsNonce ? 'track' : 'watch' }, 'followed_again')
    })
  }
  return due.length > 0
}
