import { type Block, timeAfter } from '../chain/rpc/blocks.ts'
import { outcomesOf, type WitnessAnswer } from '../chain/simulate/consensus.ts'
import type { Action } from '../core/action/action.ts'
import { hashSimulation } from '../core/action/hash.ts'
import { sessionValue } from '../platform/session.ts'

// The wallet binds an action at the present time, but an action has no field for that time. So to check a
// simulation_hash, the calls are run at each time that the hash may be for.

const maxRemembered = 128
const boundTimes = sessionValue<[key: string, time: number][]>('simulationTimes', [])

const keyOf = ({ state_block_hash, simulation_hash }: Action) => state_block_hash + simulation_hash

/** Notes the time at which the wallet simulated an action that it has just bound at `head`. */
export async function rememberTime(action: Action, head: Block): Promise<void> {
  await boundTimes.update((all) => [...all.slice(1 - maxRemembered), [keyOf(action), timeAfter(head)]])
}

/**
 * Runs the calls on the pinned block: at the time when the wallet bound them, one second after the block as a requester
 * that binds for itself does, and now. It returns the first run that has the action's hash, or else the first run.
 */
export async function runAsHashed(
  action: Action,
  pinned: Block,
  head: Block,
  run: (block: Block) => Promise<WitnessAnswer[]>,
): Promise<WitnessAnswer[]> {
  const bound = (await boundTimes.get()).findLast(([key]) => key === keyOf(action))?.[1]
  const times = [pinned.next?.time, bound, pinned.timestamp + 1, timeAfter(head)]
  let first: WitnessAnswer[] | undefined
  for (const time of new Set(times.filter((each) => each !== undefined))) {
    const answers = await run({ ...pinned, next: { time } })
    const outcomes = outcomesOf(answers)
    if (outcomes.some((each) => each.ok && hashSimulation(each.simulation) === action.simulation_hash)) return answers
    first ??= answers
    if (outcomes.length === 0) break
  }
  return first ?? []
}
