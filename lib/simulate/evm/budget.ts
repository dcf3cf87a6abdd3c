import { Abstention } from './abstention.ts'

/** For one run of an action's calls, over all its passes. */
export const limits = { gas: 60_000_000n, computeMs: 4000, totalMs: 20_000, reads: 2000, trips: 48 }
export type Limits = typeof limits

/** How long the worker may go without answering anything else. */
const sliceMs = 25

export type Budget = {
  /** Called often while the EVM runs. It yields to the worker's other work, and throws once time is up. */
  tick(): Promise<void> | undefined
  /** Waits for the network, which is not computing time. */
  trip(reads: number, fetch: () => Promise<void>): Promise<void>
}

export function openBudget({ computeMs, totalMs, reads: maxReads, trips: maxTrips }: Limits): Budget {
  const startedAt = performance.now()
  let sliceAt = startedAt
  let computed = 0
  let trips = 0

  async function pause(wait: () => Promise<unknown>): Promise<void> {
    computed += performance.now() - sliceAt
    if (computed > computeMs) throw new Abstention(`the calls take more than ${computeMs / 1000} s to run`)
    if (performance.now() - startedAt > totalMs)
      throw new Abstention(`their state takes over ${totalMs / 1000} s to fetch`)
    await wait()
    sliceAt = performance.now()
  }

  return {
    tick: () =>
      performance.now() - sliceAt < sliceMs ? undefined : pause(() => new Promise((done) => setTimeout(done))),
    async trip(reads, fetch) {
      if (reads > maxReads) throw new Abstention(`the calls read more than ${maxReads} accounts and slots`)
      if (++trips > maxTrips) throw new Abstention(`their state takes more than ${maxTrips} round trips to fetch`)
      await pause(fetch)
    },
  }
}
