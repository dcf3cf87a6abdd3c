let latest = 0
let lastPlace = 0

/** Unix milliseconds. It never runs backwards, so what has expired stays expired. */
export function now(): number {
  latest = Math.max(latest, Date.now())
  return latest
}

export const nowSeconds = () => Math.floor(now() / 1000)

/** A number that orders the queue. It follows the clock, so that the order holds when the worker restarts. */
export function nextPlace(): number {
  lastPlace = Math.max(lastPlace + 0.01, now())
  return lastPlace
}

/** Tells the clock of a time that an earlier worker saw. */
export function rememberTime(time: number): void {
  latest = Math.max(latest, time)
}

/** How far the system's clock is behind the latest time seen, in milliseconds. */
export const setBackBy = () => now() - Date.now()

/** Follows the system's clock again. That is safe only once everything bound under the later time has been voided. */
export function acceptSystemTime(): void {
  latest = Date.now()
}
