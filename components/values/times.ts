const format = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat('en', { hourCycle: 'h23', ...options })

/** In the device's time zone. */
export const times = {
  date: format({ dateStyle: 'medium' }),
  clock: format({ timeStyle: 'medium' }),
  withoutYear: format({ month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' }),
  toTheMinute: format({ dateStyle: 'medium', timeStyle: 'short' }),
  toTheSecond: format({ dateStyle: 'medium', timeStyle: 'medium' }),
}

const relative = new Intl.RelativeTimeFormat('en')
const units = [
  ['year', 365 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const

/** Such as "3 hours ago" or "in 30 days", for a time in Unix seconds. */
export function fromNow(time: number): string {
  const seconds = time - Date.now() / 1000
  const [unit, length] = units.find(([, each]) => Math.abs(seconds) >= each) ?? []
  if (unit && length) return relative.format(Math.round(seconds / length), unit)
  return seconds > 0 ? 'in under a minute' : 'moments ago'
}

/** For a time that has passed. A block's may be a little ahead of this computer's clock. */
export const ago = (time: number) => fromNow(Math.min(time, Date.now() / 1000))
