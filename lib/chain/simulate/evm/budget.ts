import { Abstention } from '../witness.ts'

/** The limits for one run of an action's calls, summed over all passes of that run. `gas` leaves out state gas. */
export const limits = { gas: 60_000_000n, computeMs: 4000, totalMs: 20_000, reads: 2000, trips: 48 }
export type Limits = typeof limits

/** After computing for this long, the EVM yields so that the worker can answer other requests. */
const sliceMs = 25

export type Budget = {
  /** The EVM calls this often. It yields to the worker's other tasks, and throws once the time limit is reached. */
  tick(): Promise<void> | undefined
  /** Makes one round trip for state, which is not counted as computing time. `reads` is the run's total so far. */
  trip(reads: number, fetch: () => Promise<void>): Promise<void>
}

export function openBudget({ computeMs, totalMs, reads: maxReads, trips: maxTrips }: Limits): Budget {
  const startedAt = performance.now()
  let sliceStartedAt = startedAt
  let computedMs = 0
  let trips = 0

  async function pause(wait: () => Promise<unknown>): Promise<void> {
    computedMs += performance.now() - sliceStartedAt
    if (computedMs > computeMs) throw new Abstention(`the calls take more than ${computeMs / 1000} s to run`)
    if (performance.now() - startedAt > totalMs)
      throw new Abstention(`their state takes over ${totalMs / 1000} s to fetch`)
    await wait()
    sliceStartedAt = performance.now()
  }

  return {
    tick: () =>
      performance.now() - sliceStartedAt < sliceMs ? undefined : pause(() => new Promise((done) => setTimeout(done))),
    async trip(reads, fetch) {
      if (reads > maxReads) throw new Abstention(`the calls read more than ${maxReads} accounts and slots`)
      if (++trips > maxTrips) throw new Abstention(`their state takes more than ${maxTrips} round trips to fetch`)
      await pause(fetch)
    },
  }
}
