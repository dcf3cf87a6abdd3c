import { browser } from 'wxt/browser'
import { sessionValue } from './session.ts'

/** The id of each open window, by what it is for: `queue`, or the requester whose refusals it shows. */
const windows = sessionValue<Record<string, number>>('windows', {})

/** The outer size, which gives about 400 by 640 inside a title bar. */
const size = { width: 400, height: 668 }

let lastTurn: Promise<unknown> = Promise.resolve()

/** Windows are opened and closed one at a time, so that two requests cannot both find that none is open. */
function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const turn = lastTurn.then(work)
  lastTurn = Promise.allSettled([turn])
  return turn
}

const opening = new Set<string>()

function forget(purpose: string) {
  return windows.update(({ [purpose]: _, ...others }) => others)
}

const exists = async (purpose: string) => (await windows.get())[purpose] !== undefined

export const isWindowOpen = async (purpose: string) => opening.has(purpose) || exists(purpose)

/** Does nothing if that window is open, so that a requester cannot use it to take the focus again. */
export function openWindow(purpose: string, path: string, focused: boolean): Promise<void> {
  return inTurn(async () => {
    if (await exists(purpose)) return
    opening.add(purpose)
    try {
      const { id } = (await browser.windows.create({ url: path, type: 'popup', focused, ...size })) ?? {}
      if (id !== undefined) await windows.update((all) => ({ ...all, [purpose]: id }))
    } finally {
      opening.delete(purpose)
    }
  })
}

/** Finds the review windows that are open, since a worker that was stopped while opening one never stored its id. */
export function adoptWindows(): Promise<void> {
  return inTurn(async () => {
    for (const { documentUrl = location.origin, windowId } of await browser.runtime.getContexts({
      contextTypes: ['TAB'],
    })) {
      const { pathname, searchParams } = new URL(documentUrl)
      const purpose = searchParams.get('refusals') ?? 'queue'
      if (pathname !== '/review.html' || (await exists(purpose))) continue
      // The page can be open in a tab too, and that window is not ours to close.
      const { type } = await browser.windows.get(windowId)
      if (type === 'popup') await windows.update((all) => ({ ...all, [purpose]: windowId }))
    }
  })
}

/** Gives an open window another purpose. False if there is none, or that purpose has one already. */
export function repurposeWindow(from: string, purpose: string, path: string): Promise<boolean> {
  return inTurn(async () => {
    const { [from]: id, ...others } = await windows.get()
    const [tab] = id === undefined || purpose in others ? [] : await browser.tabs.query({ windowId: id })
    if (id === undefined || !tab) return false
    await windows.set({ ...others, [purpose]: id })
    await browser.tabs.update(tab.id, { url: path })
    return true
  })
}

export function focusWindow(purpose: string): Promise<void> {
  return inTurn(async () => {
    const id = (await windows.get())[purpose]
    if (id !== undefined) await browser.windows.update(id, { focused: true })
  })
}

export function closeWindow(purpose: string): Promise<void> {
  return inTurn(async () => {
    const id = (await windows.get())[purpose]
    if (id === undefined) return
    await forget(purpose)
    await browser.windows.remove(id)
  })
}

/** Runs `react` if the owner closed one of our windows, before any other can open. One that we closed is not reported. */
export function windowClosed(id: number, react: (purpose: string) => Promise<void>): Promise<void> {
  return inTurn(async () => {
    const [purpose] = Object.entries(await windows.get()).find(([, open]) => open === id) ?? []
    if (purpose === undefined) return
    await react(purpose).finally(() => forget(purpose))
  })
}

/** The browser does not reuse a window's id, even after it restarts. */
export const listWindowIds = async () => (await browser.windows.getAll()).flatMap(({ id }) => id ?? [])

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms))

/**
 * Never resolves if the browser is quitting. A browser that quits reports our window as closed, just as if the owner
 * had closed it. So this waits a moment, or longer if no window is left, and a quitting browser stops the worker first.
 */
export async function unlessQuitting(): Promise<void> {
  await pause(400)
  if ((await browser.windows.getAll()).length === 0) await pause(10_000)
}
