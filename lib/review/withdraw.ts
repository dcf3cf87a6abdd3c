import { read } from '../store/database.ts'
import { cancel, isUndecided } from './endings.ts'
import { latestOf } from './outcome.ts'

/** Cancels the review that one request waits for, unless another request joined it. */
export async function withdrawRequest(requester: string, request: string): Promise<void> {
  const review = await read(async (reader) => {
    const found = await reader.objectStore('reviews').index('request').getAll(request)
    const own = found.find((each) => each.requester === requester && each.requests.length === 1)
    return own && latestOf(reader, own.id)
  })
  if (review && isUndecided(review)) await cancel(review, 'The requester stopped waiting for it.')
}
