import { address, chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { hurry } from '../../../delivery/tracker.ts'
import { listActivity } from '../../../portfolio/activity-page.ts'
import { look } from '../../../portfolio/history/look.ts'
import { poisonWarnings } from '../../../portfolio/history/poison.ts'
import { reachOf } from '../../../portfolio/history/reach.ts'
import { emptyHistory, histories } from '../../../portfolio/history/store.ts'
import { inOwnersWords } from '../../../signing/units.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { query } from '../message.ts'

const scope = z.strictObject({ chainId, account: address })

const parties = z.strictObject({ chainId: chainId.optional(), addresses: z.array(address) })

const pageRequest = z.strictObject({
  account: address,
  before: z.strictObject({ signedAt: z.number(), id: z.string() }).optional(),
  search: z.string().max(200, 'must be at most 200 characters').optional(),
  isFolded: z.boolean().optional(),
})

export const activityMessages = {
  'activity.list': query('unlocked', pageRequest, async (request) => {
    hurry(request.account)
    const { items, ...page } = await listActivity(request)
    const worded = items.map(async (item) => ({
      ...item,
      cause: item.cause && (await inOwnersWords(item.chainId, item.cause)),
    }))
    return { ...page, items: await Promise.all(worded) }
  }),

  /** Warns of those of a card's parties that the logs read so far show to be planted. It asks no RPC. */
  'history.planted': query('unlocked', parties, async ({ chainId, addresses }) => {
    const warnings = addresses.map(async (party) =>
      (chainId ? await poisonWarnings(chainId, party) : []).map((each) => ({
        ...each,
        text: `${each.text} This request has ${party}`,
      })),
    )
    return (await Promise.all(warnings)).flat()
  }),
  /** How far the logs have been read. It asks no RPC. */
  'history.reach': query('unlocked', scope, async (wanted) => reachOf((await histories.get(wanted)) ?? emptyHistory())),
  /**
   * Reads the account's new logs, and with `goesFurther` older ones. It announces a change, so a page must call it and
   * never watch it. It is no command, because a page repeats it on a timer, which must not keep the wallet unlocked.
   */
  'history.look': query('unlocked', scope.extend({ goesFurther: z.boolean().optional() }), async (wanted) =>
    look(await requireChain(wanted.chainId), wanted.account, wanted.goesFurther),
  ),
}
