import { smaller } from '../../core/action/simulation.ts'
import type { Block } from '../rpc/blocks.ts'
import { isNitro } from '../rpc/nitro.ts'
import { askEach, outcomesOf, type Panel } from '../simulate/consensus.ts'
import type { Outcome } from '../simulate/outcome.ts'
import type { WitnessCall } from '../simulate/witness.ts'

/** A call, the limit to try first, and how many logs the call leaves when it has all the gas that it wants. */
type Trial = { call: WitnessCall; gas: bigint; logCount: number }

type SearchOptions = { ceiling: bigint; mayAskRpcs: boolean }

/** After a limit has been doubled, this many runs find the need to within an eighth. */
const bisections = 3

/**
 * Finds by simulation how much gas each call needs. An entry is undefined if the call's first limit is enough, or if no
 * limit is. The wallet's own EVM runs the trials where it can, and the RPCs otherwise.
 */
export async function searchGas(
  { chain, simulators }: Panel,
  block: Block,
  trials: Trial[],
  { ceiling, mayAskRpcs }: SearchOptions,
): Promise<(bigint | undefined)[]> {
  const own = isNitro(chain.id, block) ? [] : simulators.filter(({ isOwn }) => isOwn)
  const rpcs = mayAskRpcs ? simulators.filter(({ isOwn }) => !isOwn) : []
  const needs: (bigint | undefined)[] = trials.map(() => undefined)

  const isWhole = (outcome: Outcome) =>
    outcome.ok && outcome.results.every(({ logs }, at) => logs.length === trials[at]?.logCount)

  /** Runs the first `count` calls, the last of them with `lastGas` if that is given. */
  async function works(count: number, lastGas?: bigint): Promise<boolean> {
    const calls = trials
      .slice(0, count)
      .map(({ call, gas }, at) => ({ ...call, gas: (at === count - 1 ? lastGas : undefined) ?? needs[at] ?? gas }))
    const ask = async (witnesses: typeof simulators) =>
      outcomesOf(await askEach(witnesses, (each) => each.measureGas({ block, calls })))
    const fromOwn = await ask(own)
    const outcomes = fromOwn.length > 0 ? fromOwn : await ask(rpcs)
    // One RPC of several cannot raise the limit, and neither can a trial that no witness ran.
    return outcomes.filter(isWhole).length * 2 >= outcomes.length
  }

  /** The least limit above `tooLow` that works for the last of the first `count` calls. */
  async function needOf(count: number, tooLow: bigint): Promise<bigint | undefined> {
    if (tooLow >= ceiling || !(await works(count, ceiling))) return undefined
    let [low, high] = [tooLow, smaller(tooLow * 2n + 1n, ceiling)]
    while (high < ceiling && !(await works(count, high))) [low, high] = [high, smaller(high * 2n, ceiling)]
    for (let step = 0; step < bisections; step += 1) {
      const middle = (low + high) / 2n
      if (await works(count, middle)) high = middle
      else low = middle
    }
    return high
  }

  if (await works(trials.length)) return needs
  for (const [index, { gas }] of trials.entries()) {
    if (await works(index + 1)) continue
    needs[index] = await needOf(index + 1, gas)
    if (needs[index] === undefined) break
  }
  return needs
}
