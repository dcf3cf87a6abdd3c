import { Refusal } from '../action/refusal.ts'
import { read, write } from '../store/database.ts'
import { isUndecided } from '../store/review.ts'
import { cancel } from './endings.ts'
import { endProposal } from './inbox/endings.ts'
import { latestOf } from './successors.ts'

/** Cancels the review that one request waits for, unless another request joined it. */
export async function withdrawRequest(requester: string, request: string): Promise<void> {
  const review = await read(async (reader) => {
    const found = await reader.objectStore('reviews').index('request').getAll(request)
    const own = found.find((each) => each.requester === requester && each.requests.length === 1)
    return own && latestOf(reader, own.id)
  })
  const cause = 'The requester stopped waiting for it.'
  if (review && isUndecided(review)) await cancel(review, cause)
  // A message keeps waiting for its approvers, since asking for it again joins it.
  const filed = review?.subject.kind === 'action' && review.deferredTo
  if (filed) await write((writer) => endProposal(writer, filed, new Refusal('CANCELLED', cause)))
}
