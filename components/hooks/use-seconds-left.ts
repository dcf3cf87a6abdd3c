import { useEffect, useState } from 'preact/hooks'

/** Draws the component again whenever `read`, which looks at the clock, gives something new. */
function useClock<Value>(read: () => Value): Value {
  const value = read()
  const [, redraw] = useState({})
  useEffect(() => {
    const timer = setInterval(() => read() === value || redraw({}), 250)
    return () => clearInterval(timer)
  })
  return value
}

/** Whole seconds until a Unix time, and never below zero. */
export const useSecondsLeft = (until: number) => useClock(() => Math.max(0, Math.ceil(until - Date.now() / 1000)))

export const useHasPassed = (time: number) => useClock(() => Date.now() >= time * 1000)
