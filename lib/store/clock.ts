let latest = 0

/** Milliseconds. It never runs backwards, so what has expired stays expired. */
export function now(): number {
  latest = Math.max(latest, Date.now())
  return latest
}

export const nowSeconds = () => Math.floor(now() / 1000)

/** Tells the clock of a time that an earlier worker saw. */
export function rememberTime(time: number): void {
  latest = Math.max(latest, time)
}

/** How far the system's clock is behind the latest time seen, in milliseconds. */
export const setBackBy = () => now() - Date.now()

/** Follows the system's clock again. Only safe once all that was bound under the later time is void. */
export function acceptSystemTime(): void {
  latest = Date.now()
}
