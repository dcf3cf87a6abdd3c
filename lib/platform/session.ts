import { browser } from 'wxt/browser'

// Session storage outlives the worker but not the browser, and never reaches the disk or a content script.
// The worker is its only writer, so it is read once and then served from this copy.
let copy: Promise<Map<string, unknown>> | undefined

function load(): Promise<Map<string, unknown>> {
  copy ??= browser.storage.session.get().then((stored) => new Map(Object.entries(stored)))
  return copy
}

/** One value in session storage. Updates apply in the order in which they were made. */
export function sessionValue<Value>(key: string, initial: Value) {
  const valueIn = (all: Map<string, unknown>) => (all.get(key) as Value | undefined) ?? initial
  async function update(change: (value: Value) => Value): Promise<void> {
    const all = await load()
    all.set(key, change(valueIn(all)))
    await browser.storage.session.set({ [key]: all.get(key) })
  }
  return { get: async () => valueIn(await load()), update, set: (value: Value) => update(() => value) }
}
