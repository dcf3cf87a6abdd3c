import type { Address } from 'viem'
import { Abstention } from '../witness.ts'
import { type BlockState, countOf, Overlay } from './block-state.ts'
import type { Budget } from './budget.ts'

/** A pass reads missing state as empty, which could make a contract loop for ever, so such a pass is cut short. */
const maxStepsWithoutState = 20_000

type PassContext = {
  blockState: BlockState
  budget: Budget
  /** Throws an `Abstention` for code that must not be run. */
  checkCode?(address: Address, code: Uint8Array): void
}

/** Runs `pass` repeatedly, fetching the state that it missed each time, until it misses nothing. */
export async function runFetchingState<Results>(
  { blockState, budget, checkCode }: PassContext,
  pass: (state: Overlay, tick: Budget['tick']) => Promise<Results>,
) {
  async function onCode(address: Address, code: Uint8Array) {
    checkCode?.(address, code)
    // The library scans a contract's whole code at each call into it. That takes time even if no JUMPDEST is run.
    await budget.tick()
  }
  for (let fetched = 0; ; ) {
    const state = new Overlay(blockState, onCode)
    let stepsWithoutState = 0
    function tick() {
      if (state.missing.size > 0 && ++stepsWithoutState > maxStepsWithoutState) throw new Abstention('it lacks state')
      return budget.tick()
    }
    const [outcome] = await Promise.allSettled([pass(state, tick)])
    if (state.missing.size === 0) {
      if (outcome.status === 'rejected') throw outcome.reason
      return { results: outcome.value, reads: state.reads }
    }
    fetched += countOf(state.missing)
    await budget.trip(fetched, () => blockState.load(state.missing))
  }
}
