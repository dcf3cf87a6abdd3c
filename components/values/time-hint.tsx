import { fromNow } from './times.ts'

/** Says how far off a time is, such as "in 30 days". `time` is in Unix seconds. */
export function TimeHint({ time }: { time: number | 'never' | undefined }) {
  if (time === undefined) return null
  return <span className="remark tone-plain">{time === 'never' ? 'it never expires' : fromNow(time)}</span>
}
