import { passkeyProofSchema } from '../../action/passkey.ts'
import { bytes32 } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { isLocal } from '../../chain/chain.ts'
import { listNotices } from '../../prompts/notices.ts'
import { bringToFront, loadQueue } from '../../prompts/queue.ts'
import { queueView } from '../../prompts/view.ts'
import { focusWindow } from '../../prompts/windows.ts'
import { reviewAgain } from '../../review/again.ts'
import { approve } from '../../review/approve.ts'
import { changeFee, lowerAllowanceOf } from '../../review/edit.ts'
import { replace } from '../../review/owner-request.ts'
import { rejectEntry } from '../../review/scheduler.ts'
import { listChains } from '../../settings/chains.ts'
import { startingWith, write } from '../../store/database.ts'
import { abandon } from '../../track/delivery.ts'
import { accept, changesSettings } from '../accept.ts'
import { byId, command, guarded, nothing, query } from '../message.ts'
import { choiceSchema } from '../pairing.ts'

async function entriesAround(id: string) {
  const { entries } = await loadQueue()
  return { entries, entry: entries.find((each) => each.id === id) }
}

const edit = z.union([
  byId.extend({ fee: z.enum(['slow', 'normal', 'fast']) }),
  byId.extend({ allowance: z.strictObject({ call: z.int().min(0), amount: z.string().max(256) }) }),
])

export const queueMessages = {
  // A locked wallet's view holds only who asks, and saying no needs no password.
  'queue.view': query('none', nothing, queueView),
  'queue.show': command('none', byId, async ({ id }) => {
    const { entry } = await entriesAround(id)
    if (entry) await bringToFront(entry.place)
    await focusWindow('queue')
  }),
  'queue.reject': command('none', byId, async ({ id }) => {
    const { entry } = await entriesAround(id)
    if (entry) await rejectEntry(entry)
  }),
  'queue.rejectAll': command('none', byId, async ({ id }) => {
    const { entries, entry } = await entriesAround(id)
    await Promise.all(entries.filter(({ requester }) => requester === entry?.requester).map(rejectEntry))
  }),
  'refusals.list': query('none', z.strictObject({ requester: z.string() }), ({ requester }) => listNotices(requester)),

  'prompt.accept': guarded(
    'unlocked',
    choiceSchema.partial().extend(byId.shape),
    ({ id, ...chosen }) => accept(id, chosen),
    ({ id }) => changesSettings(id),
  ),
  'review.approve': command(
    'unlocked',
    z.strictObject({ review_hash: bytes32, proofs: z.array(passkeyProofSchema).max(1) }),
    approve,
  ),
  'review.again': command('unlocked', byId, ({ id }) => reviewAgain(id)),
  'review.edit': command('unlocked', edit, (wanted) =>
    'fee' in wanted
      ? changeFee(wanted.id, wanted.fee)
      : lowerAllowanceOf(wanted.id, wanted.allowance.call, wanted.allowance.amount),
  ),

  'activity.speedUp': command('unlocked', byId, async ({ id }) => ({ id: await replace(id, 'speedUp') })),
  'activity.cancel': command('unlocked', byId, async ({ id }) => ({ id: await replace(id, 'cancel') })),
  // Only a local chain can be reverted, and forgetting a live transaction would free a nonce that is in use.
  'activity.reset': command('unlocked', nothing, () =>
    write(async (writer) => {
      const local = (await listChains(writer)).filter(isLocal).map(({ id }) => id)
      await abandon(writer, local)
      await Promise.all(local.map((id) => writer.objectStore('deployments').delete(startingWith(id))))
    }),
  ),
}
