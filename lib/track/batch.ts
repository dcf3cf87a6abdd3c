import type { Action } from '../action/action.ts'
import { describeBreach, findBreach } from '../action/bounds.ts'
import { Refusal } from '../action/refusal.ts'
import type { Step } from '../action/simulation.ts'
import { simulate, type Workbench } from '../bind/workbench.ts'
import { type Block, presentTime } from '../chain/blocks.ts'
import type { Receipt } from '../chain/receipts.ts'
import { record } from '../journal/transitions.ts'
import { quorumOf, rulesFor } from '../policy/document.ts'
import { loadPolicy } from '../settings/policy.ts'
import { measureMined } from '../simulate/mined.ts'
import { requireSuccess } from '../simulate/panel.ts'
import { nowSeconds } from '../store/clock.ts'
import { read } from '../store/database.ts'
import { amend, type Sent, withTransaction } from './delivery.ts'

/** Kept once measured: a pruned node soon forgets the state of a mined call's block. */
async function effectsOf({ network }: Workbench, review: Sent, action: Action, receipt: Receipt, call: number) {
  const known = review.delivery.transactions[call]?.effects
  if (known) return known
  const effects = await measureMined(network, action, receipt, action.calls[call])
  await amend(review.id, (writer, current) =>
    record(writer, withTransaction(current, call, { effects }), 'measured', { call, effects }),
  )
  return effects
}

/**
 * Why the rest of a batch must not be sent, if it must not: what is mined and what is still to come must
 * together keep the approved bounds. Throws SIMULATION_UNAVAILABLE while that cannot be told.
 */
export async function objectionToRest(bench: Workbench, head: Block, review: Sent, action: Action, mined: Receipt[]) {
  try {
    const done: Step[] = await Promise.all(
      mined.map((receipt, call) => effectsOf(bench, review, action, receipt, call)),
    )
    const quorum = quorumOf(rulesFor(await read(loadPolicy), review.requester))
    const sendable = { ...action, nonce: action.nonce + mined.length, calls: action.calls.slice(mined.length) }
    const time = await presentTime(bench.network, head, nowSeconds())
    const rest = requireSuccess(await simulate(bench, { sendable, interest: action, block: head, time, ...quorum }))
    const breach = findBreach(action, { steps: [...done, ...rest.simulation.steps] })
    return breach && `The rest would break the approved bounds: ${describeBreach(breach)}.`
  } catch (error) {
    if (!(error instanceof Refusal) || error.reason === 'SIMULATION_UNAVAILABLE') throw error
    return `The rest did not pass its check: ${error.message}`
  }
}
