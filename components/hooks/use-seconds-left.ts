import { useSyncExternalStore } from 'react'

function onTick(listener: () => void) {
  const timer = setInterval(listener, 250)
  return () => clearInterval(timer)
}

/** Whole seconds until a Unix time, and never below zero. */
export const useSecondsLeft = (until: number) =>
  useSyncExternalStore(onTick, () => Math.max(0, Math.ceil(until - Date.now() / 1000)))

export const useHasPassed = (time: number) => useSyncExternalStore(onTick, () => Date.now() >= time * 1000)
