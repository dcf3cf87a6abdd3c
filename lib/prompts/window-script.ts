import { browser } from 'wxt/browser'

// The browser is slow to hand a page a file while it opens that page's window. The worker shares the page's process,
// so it reads the review window's script ahead, and hands it over itself. It answers no other request.

const path = '/review-window.js'
let script: string | undefined

export async function readScriptAhead(): Promise<void> {
  script ??= await (await fetch(path)).text()
}

// TypeScript has these only in its library for workers, which cannot be used beside that for pages.
type InstallEvent = Event & { waitUntil(work: Promise<void>): void; addRoutes(routes: object[]): Promise<void> }
type FetchEvent = Event & { request: Request; respondWith(response: Response): void }

/** Every other file goes past the worker: a request that it holds when it is stopped may never be answered. */
const routes = [
  { condition: { urlPattern: path }, source: 'fetch-event' },
  { condition: { urlPattern: '/*' }, source: 'network' },
]

export function onInstall(event: Event): void {
  const installing = event as InstallEvent
  installing.waitUntil(installing.addRoutes(routes).catch(console.error))
}

export function onFetch(event: Event): void {
  const asked = event as FetchEvent
  if (script === undefined || asked.request.url !== browser.runtime.getURL(path)) return
  asked.respondWith(new Response(script, { headers: { 'content-type': 'text/javascript; charset=utf-8' } }))
}
