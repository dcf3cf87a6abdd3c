import { useEffect, useState } from 'react'

/** Polls `read`, which depends on the current time, and renders the component again when its result changes. */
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
