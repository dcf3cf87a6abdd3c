import { isDevelopmentNode } from '../../../chain/rpc/development.ts'
import { openNetwork } from '../../../chain/rpc/network.ts'
import { passkeyProofSchema } from '../../../core/action/passkey.ts'
import { bytes, bytes32 } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { abandon } from '../../../delivery/status.ts'
import { isStillDelegated } from '../../../keys/confirmed-guards.ts'
import { focusWindow } from '../../../platform/windows.ts'
import { changeFee, lowerAllowanceOf, reviewAgain } from '../../../signing/edits.ts'
import { turnOnGuardFirst } from '../../../signing/guard/first.ts'
import { requestReplacement } from '../../../signing/owner-requests.ts'
import { acceptDeviceSignature, approve } from '../../../signing/pipeline.ts'
import { listNotices } from '../../../signing/queue/notices.ts'
import { displacePooled } from '../../../signing/queue/pooled.ts'
import { noteDiscarded } from '../../../signing/queue/question-limits.ts'
import { bringToFront, loadQueue, siblingsOf } from '../../../signing/queue/queue.ts'
import { pauseReviews, rejectEntry } from '../../../signing/queue/window.ts'
import { read, startingWith, write } from '../../../storage/database.ts'
import { listChains } from '../../../storage/settings/chains.ts'
import { forgetGuards, type GuardScope, guardsIfReadable, isSameScope } from '../../../storage/settings/guards.ts'
import { accept, acceptNeedsPasskey, choiceSchema } from '../accept.ts'
import { byId, command, guarded, noParams, query } from '../message.ts'
import { queueView } from '../queue-view.ts'

async function findInQueue(id: string) {
  const { entries } = await loadQueue()
  return { entries, entry: entries.find((each) => each.id === id) }
}

export async function showEntry(id: string): Promise<void> {
  const { entry } = await findInQueue(id)
  if (entry) await bringToFront(entry.place)
  await focusWindow('queue')
}

/** The guards whose delegation went when one of these chains was reverted. A chain that is silent keeps its guards. */
async function guardsLostOn(chainIds: number[]): Promise<GuardScope[]> {
  const scopes = (await read(guardsIfReadable))?.filter(({ chainId }) => chainIds.includes(chainId)) ?? []
  const areKept = await Promise.all(scopes.map((scope) => isStillDelegated(scope).catch(() => true)))
  return scopes.filter((_, index) => !areKept[index])
}

const reviewEdit = z.union([
  byId.extend({ fee: z.enum(['slow', 'normal', 'fast']) }),
  byId.extend({ allowance: z.strictObject({ call: z.int().min(0), amount: z.string().max(256) }) }),
])

export const queueMessages = {
  // These work while the wallet is locked: the view then names only the requester, and rejecting is always safe.
  'queue.view': query('none', noParams, queueView),
  'queue.show': command('none', byId, ({ id }) => showEntry(id)),
  'queue.reject': command('none', byId, async ({ id }) => {
    const { entry } = await findInQueue(id)
    if (entry) await rejectEntry(entry)
  }),
  'queue.rejectAll': command('none', byId, async ({ id }) => {
    const { entries, entry } = await findInQueue(id)
    const siblings = entry ? siblingsOf(entries, entry) : []
    await noteDiscarded(siblings.flatMap(({ asked }) => asked ?? []))
    await Promise.all(siblings.map(rejectEntry))
  }),
  'queue.pause': command('none', noParams, pauseReviews),
  'refusals.list': query('none', z.strictObject({ requester: z.string() }), ({ requester }) => listNotices(requester)),

  'prompt.accept': guarded(
    'unlocked',
    choiceSchema.partial().extend(byId.shape),
    ({ id, ...chosen }) => accept(id, chosen),
    ({ id }) => acceptNeedsPasskey(id),
  ),
  'review.approve': command(
    'unlocked',
    z.strictObject({ review_hash: bytes32, proofs: z.array(passkeyProofSchema).max(1) }),
    approve,
  ),
  'review.deviceSigned': command(
    'unlocked',
    byId.extend({ request: z.string().max(64), signature: bytes }),
    ({ id, request, signature }) => acceptDeviceSignature(id, request, signature),
  ),
  'review.again': command('unlocked', byId, ({ id }) => reviewAgain(id)),
  'review.guard': command('unlocked', byId, ({ id }) => turnOnGuardFirst(id)),
  'review.displace': command('unlocked', byId, ({ id }) => displacePooled(id)),
  'review.edit': command('unlocked', reviewEdit, (wanted) =>
    'fee' in wanted
      ? changeFee(wanted.id, wanted.fee)
      : lowerAllowanceOf(wanted.id, wanted.allowance.call, wanted.allowance.amount),
  ),

  'activity.speedUp': command('unlocked', byId, async ({ id }) => ({ id: await requestReplacement(id, 'speedUp') })),
  'activity.cancel': command('unlocked', byId, async ({ id }) => ({ id: await requestReplacement(id, 'cancel') })),
  // Only development nodes are reset. On any other, forgetting a pending transaction would free a nonce in use.
  'activity.reset': command('unlocked', noParams, async () => {
    const chains = await read(listChains)
    const areDevelopment = await Promise.all(chains.map((chain) => isDevelopmentNode(openNetwork(chain))))
    const local = chains.filter((_, index) => areDevelopment[index]).map(({ id }) => id)
    const lost = await guardsLostOn(local)
    await write(async (writer) => {
      await abandon(writer, local)
      await forgetGuards(writer, (scope) => lost.some(isSameScope(scope)))
      await Promise.all(local.map((id) => writer.objectStore('deployments').delete(startingWith(id))))
    })
  }),
}
