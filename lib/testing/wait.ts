import { setTimeout as pause } from 'node:timers/promises'

/** Shorter than Playwright's own 30 s for a test, so that our message is the one that is shown. */
export const defaultTimeout = 20_000

/** Asks until the answer is truthy. Polling outlives the closed windows and stopped workers that break a listener. */
export async function until<Value>(
  ask: () => Promise<Value | false | undefined>,
  explain: () => string | Promise<string>,
  timeout = defaultTimeout,
): Promise<Value> {
  // As in Playwright, 0 means no limit.
  const deadline = performance.now() + (timeout || Number.POSITIVE_INFINITY)
  for (;;) {
    const answer = await ask()
    if (answer) return answer
    if (performance.now() > deadline) throw new Error(await explain())
    await pause(25)
  }
}

/** Gives `undefined` for an error with such a message, and throws any other. */
export const ignoring = (message: RegExp) => (error: unknown) => {
  if (error instanceof Error && message.test(error.message)) return undefined
  throw error
}

/** The wallet closes its window whenever it has nothing more to show, in the middle of a click too. */
export const ignoreClosed = ignoring(/Target closed|has been closed|context was destroyed/)
