const relative = new Intl.RelativeTimeFormat('en')

const units = [
  ['year', 365 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const

function inWords(time: number): string {
  const seconds = time - Date.now() / 1000
  const [unit, size] = units.find(([, each]) => Math.abs(seconds) >= 2 * each) ?? units[3]
  return relative.format(Math.round(seconds / size), unit)
}

/** Says how far off a time is, such as "in 30 days". `time` is in Unix seconds. */
export function TimeHint({ time }: { time: number | 'never' | undefined }) {
  if (time === undefined) return null
  return <span className="remark tone-plain">{time === 'never' ? 'it never expires' : inWords(time)}</span>
}
