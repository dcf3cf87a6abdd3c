import { address } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { hurry } from '../../../delivery/tracker.ts'
import { listActivity } from '../../../portfolio/activity.ts'
import { inOwnersWords } from '../../../signing/units.ts'
import { read } from '../../../storage/database.ts'
import { query } from '../message.ts'

const cursor = z.strictObject({ signedAt: z.number(), id: z.string() })

export const activityMessages = {
  'activity.list': query('unlocked', z.strictObject({ account: address, before: cursor.optional() }), async (page) => {
    hurry(page.account)
    const { items, next } = await read((reader) => listActivity(reader, page.account, page.before))
    const worded = items.map(async (item) => ({
      ...item,
      cause: item.cause && (await inOwnersWords(item.chainId, item.cause)),
    }))
    return { items: await Promise.all(worded), next }
  }),
}
