import { browser } from 'wxt/browser'
import { now } from './clock.ts'

// A timer is exact but dies with the worker. An alarm can be late, but it starts a worker that was stopped.

const timers = new Map<string, ReturnType<typeof setTimeout>>()
const alarmTimes = new Map<string, number>()

/** Replaces the timer of this name. `at` is in Unix milliseconds, and infinity only cancels. */
export function setTimer(name: string, at: number, wake: () => void): void {
  clearTimeout(timers.get(name))
  if (Number.isFinite(at)) timers.set(name, setTimeout(wake, at - now()))
}

export async function setAlarm(name: string, at: number): Promise<void> {
  if (!Number.isFinite(at) || alarmTimes.get(name) === at) return
  await browser.alarms.create(name, { when: at })
  alarmTimes.set(name, at)
}

/** Calls `wake` on time if this worker is still running, and otherwise has the browser start another. */
export function wakeAt(name: string, at: number, wake: () => void): Promise<void> {
  setTimer(name, at, wake)
  return setAlarm(name, at)
}

/** Without a period, the alarm is cleared. One that already has this period keeps its schedule. */
export async function repeatAlarm(name: string, periodInMinutes?: number): Promise<void> {
  if ((await browser.alarms.get(name))?.periodInMinutes === periodInMinutes) return
  await (periodInMinutes ? browser.alarms.create(name, { periodInMinutes }) : browser.alarms.clear(name))
}
