import { setTimeout as pause } from 'node:timers/promises'

/** Shorter than Playwright's own 30 s for a test, so that our message is the one that is shown. */
export const defaultTimeout = 20_000

/** Polls until the answer is truthy. Unlike a listener, polling survives closed windows and stopped workers. */
export async function until<Value>(
  poll: () => Promise<Value | false | undefined>,
  explain: () => string | Promise<string>,
  timeout = defaultTimeout,
): Promise<Value> {
  // As in Playwright, 0 means no limit.
  const deadline = performance.now() + (timeout || Number.POSITIVE_INFINITY)
  for (;;) {
    const answer = await poll()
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

/** The wallet closes its window whenever it has nothing more to show, even in the middle of a click. */
export const ignoreClosed = ignoring(/Target closed|has been closed|context was destroyed/)
