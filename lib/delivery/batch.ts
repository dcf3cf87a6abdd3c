import { type ChainContext, simulate } from '../chain/bind/context.ts'
import { type Block, nextBlockTime } from '../chain/rpc/blocks.ts'
import type { Receipt } from '../chain/rpc/receipts.ts'
import { requireSuccess } from '../chain/simulate/consensus.ts'
import { disguised } from '../chain/simulate/disguise.ts'
import { measureMined } from '../chain/simulate/mined.ts'
import type { Action } from '../core/action/action.ts'
import { describeBreach, findBreach } from '../core/action/bounds.ts'
import { Refusal } from '../core/action/refusal.ts'
import type { Step } from '../core/action/simulation.ts'
import { quorumOf, rulesFor } from '../core/policy/document.ts'
import { nowSeconds } from '../platform/clock.ts'
import { read } from '../storage/database.ts'
import { recordEvent } from '../storage/review-transitions.ts'
import { loadPolicy } from '../storage/settings/policy.ts'
import { type Sent, updateDelivery, withTransaction } from './status.ts'

/** A mined call's effects are stored once measured, because a pruned node soon forgets the state of its block. */
async function effectsOf({ network }: ChainContext, review: Sent, action: Action, receipt: Receipt, call: number) {
  const known = review.delivery.transactions[call]?.effects
  if (known) return known
  const effects = await measureMined(network, action, receipt, action.calls[call])
  await updateDelivery(review.id, (writer, current) =>
    recordEvent(writer, withTransaction(current, call, { effects }), 'measured', { call, effects }),
  )
  return effects
}

/** The simulation of the rest counts its calls from one, and the owner knows them by their place in the whole batch. */
const renumbered = (cause: string, made: number, { calls }: Action) =>
  cause.replace(/^(?:The call|Call (\d+) of \d+)/, (_, nth = 1) => `Call ${made + Number(nth)} of ${calls.length}`)

/**
 * Why the rest of a batch must not be sent, if it must not: what is mined and what is still to come must
 * together keep the approved bounds. Throws SIMULATION_UNAVAILABLE while that cannot be told.
 */
export async function reasonToStopBatch(
  context: ChainContext,
  head: Block,
  review: Sent,
  action: Action,
  mined: Receipt[],
): Promise<{ message: string; mayPass?: boolean } | undefined> {
  try {
    const done: Step[] = await Promise.all(
      mined.map((receipt, call) => effectsOf(context, review, action, receipt, call)),
    )
    const quorum = quorumOf(rulesFor(await read(loadPolicy), review.requester))
    const sendable = { ...action, nonce: action.nonce + mined.length, calls: action.calls.slice(mined.length) }
    const time = await nextBlockTime(context.network, head, nowSeconds())
    const block = disguised({ ...head, next: { time } })
    const rest = requireSuccess(await simulate(context, { sendable, watchlist: action, block, ...quorum }))
    const breach = findBreach({ ...action, debt_max: review.debt_max }, { steps: [...done, ...rest.simulation.steps] })
    return breach && { message: `The rest would break the approved bounds: ${describeBreach(breach)}.` }
  } catch (error) {
    if (!(error instanceof Refusal) || error.reason === 'SIMULATION_UNAVAILABLE') throw error
    // Honest RPCs disagree for a moment when the newest block is replaced.
    const mayPass = error.reason === 'PROVIDER_CONFLICT'
    return { message: `The rest did not pass its check: ${renumbered(error.message, mined.length, action)}`, mayPass }
  }
}
