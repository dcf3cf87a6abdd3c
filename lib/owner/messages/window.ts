import { z } from '../../action/zod.ts'
import { listNotices } from '../../prompts/notices.ts'
import { queueView } from '../../prompts/view.ts'
import { nothing, query } from '../message.ts'

/** What the review window draws. A worker that has just started answers these before it loads the other messages. */
export const windowMessages = {
  // A locked wallet's view holds only who asks.
  'queue.view': query('none', nothing, queueView),
  'refusals.list': query('none', z.strictObject({ requester: z.string() }), ({ requester }) => listNotices(requester)),
}
