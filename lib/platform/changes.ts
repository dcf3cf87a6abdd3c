const listeners = new Set<() => void>()

/** Hears of every change to what is stored or queued, with no detail: a listener reads again what it cares about. */
export function onChange(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function announceChange(): void {
  for (const listener of [...listeners]) listener()
}

/** Looks now, and again after each change, until there is something to find. */
export async function until<Found>(look: () => Promise<Found | undefined>): Promise<Found> {
  for (;;) {
    const { promise: changed, resolve } = Promise.withResolvers<void>()
    const stop = onChange(resolve)
    try {
      const found = await look()
      if (found !== undefined) return found
      await changed
    } finally {
      stop()
    }
  }
}

/** Runs one pass at a time. Calls made during a pass share the next one, and each resolves when its pass is over. */
export function coalesced(pass: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve()
  let next: Promise<void> | undefined
  return () => {
    next ??= last.then(() => {
      next = undefined
      return pass().catch(console.error)
    })
    last = next
    return next
  }
}
