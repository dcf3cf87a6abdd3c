import { browser } from 'wxt/browser'

// The browser is slow to hand a page a file while it opens that page's window. The worker shares the page's process,
// so it reads the review window's script ahead, and hands it over itself. It answers no other request.

const path = '/review-window.js'
let script: string | undefined

export async function readScriptAhead(): Promise<void> {
  script ??= await (await fetch(path)).text()
}

/** TypeScript has this only in its library for workers, which cannot be used beside that for pages. */
type FetchEvent = Event & { request: Request; respondWith(response: Response): void }

export function onFetch(event: Event): void {
  const asked = event as FetchEvent
  if (script === undefined || asked.request.url !== browser.runtime.getURL(path)) return
  asked.respondWith(new Response(script, { headers: { 'content-type': 'text/javascript; charset=utf-8' } }))
}
