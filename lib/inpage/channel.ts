// The provider and the relay talk through events on the page's window, which the page can read and forge.
// That gives it nothing: the worker takes the origin from the browser. Details are strings, which cross worlds.

export const toRelay = 'countersign:request'
export const toProvider = 'countersign:reply'

export type State = { accounts: string[]; chainId: string }
export type Reply = { result?: unknown; error?: { code: number; message: string; data?: unknown }; state?: State }

/** The id of a reply that nobody asked for, which only brings the state up to date. */
export const unasked = 0

export function post(name: string, id: number, json: string): void {
  window.dispatchEvent(new CustomEvent(name, { detail: `${id} ${json}` }))
}

export function listen(name: string, listener: (id: number, json: string) => void): void {
  window.addEventListener(name, (event) => {
    const { detail } = event as CustomEvent<unknown>
    if (typeof detail !== 'string') return
    const space = detail.indexOf(' ')
    listener(Number(detail.slice(0, space)), detail.slice(space + 1))
  })
}
