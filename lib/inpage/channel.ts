// The provider and the relay talk through window events, which the page can read and forge. Forging gains nothing,
// because the worker takes the origin from the browser. An event's detail is a string, so it crosses isolated worlds.

export const toRelay = 'countersign:request'
export const toProvider = 'countersign:reply'

export type ProviderState = { accounts: string[]; chainId: string }
export type Reply = {
  result?: unknown
  error?: { code: number; message: string; data?: unknown }
  state?: ProviderState
}

/** The id of the relay's own requests. No caller waits for their replies, which only update the provider's state. */
export const refreshId = 0

export const providerError = ({ code, message, data }: NonNullable<Reply['error']>) =>
  Object.assign(new Error(message), { code, ...(data !== undefined && { data }) })

/** Sixteen random bytes. */
export const randomHex = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('')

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
