import { useSecondsLeft } from '../hooks/use-seconds-left.ts'

export function Countdown({ expiresAt }: { expiresAt: number }) {
  const left = useSecondsLeft(expiresAt)
  return (
    <span role="timer" className={left <= 30 ? 'countdown countdown-low' : 'countdown'}>
      {left > 0 ? `${Math.floor(left / 60)}:${String(left % 60).padStart(2, '0')} to decide` : 'expired'}
    </span>
  )
}
