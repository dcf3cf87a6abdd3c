import { browser } from 'wxt/browser'
import { once } from './once.ts'

const storedAtStart = once(() => browser.storage.session.get())

async function take<Value>(key: string): Promise<Value | undefined> {
  const stored = await storedAtStart()
  const value = stored[key] as Value | undefined
  // No copy of the password's key may outlast the lock.
  delete stored[key]
  return value
}

/**
 * A value that outlives the worker but not the browser, and never reaches the disk or a content script.
 * The worker is its only writer, so it is read from storage once, and updates apply in the order made.
 */
export function sessionValue<Value>(key: string, initial: Value) {
  let current: Promise<Value> | undefined
  function get(): Promise<Value> {
    current ??= take<Value>(key).then((stored) => stored ?? initial)
    return current
  }
  async function update(change: (value: Value) => Value): Promise<void> {
    current = get().then(change)
    await browser.storage.session.set({ [key]: await current })
  }
  return { get, update, set: (value: Value) => update(() => value) }
}
