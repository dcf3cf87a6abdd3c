/** No answer that can be read: the request may or may not have arrived. */
export type Silence = { status: 'silent'; message: string }

/** `body` is undefined if it is not JSON. */
type Posted = { status: 'posted'; body: unknown }

const patienceMs = 8000
/** For a server that has just timed out, so that it does not hold up every review by the full time. */
const shortPatienceMs = 1500
/** For one that has used up its patience over several answers. */
const lastPatienceMs = 3000
const suspicionMs = 60_000

const timedOutAt = new Map<string, number>()

const tooManyRequests = { error: { code: 429, message: 'Too many requests' } }

/**
 * Posts JSON for one piece of work. Once the server has failed to answer, it is not tried again.
 * Only one that `hasPeers` is hurried: to give up on a lone one early gains nothing.
 */
export function openTransport(url: string, hasPeers: boolean): (body: unknown) => Promise<Posted | Silence> {
  let down: Silence | undefined
  const isSuspect = hasPeers && Date.now() - (timedOutAt.get(url) ?? 0) < suspicionMs
  let waitedMs = 0
  const patience = () =>
    isSuspect ? shortPatienceMs : Math.max(lastPatienceMs, patienceMs - (hasPeers ? waitedMs : 0))
  return async (body) => {
    if (down) return down
    const [sentAt, before] = [Date.now(), waitedMs]
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
        credentials: 'omit',
        redirect: 'error',
        signal: AbortSignal.timeout(patience()),
      })
      waitedMs = Math.max(waitedMs, before + Date.now() - sentAt)
      return { status: 'posted', body: response.status === 429 ? tooManyRequests : await response.json() }
    } catch (error) {
      if (error instanceof SyntaxError) return { status: 'posted', body: undefined }
      const timedOut = error instanceof DOMException && error.name === 'TimeoutError'
      if (timedOut && hasPeers && !isSuspect) timedOutAt.set(url, Date.now())
      down ??= { status: 'silent', message: timedOut ? 'it did not answer in time' : 'it could not be reached' }
      return down
    }
  }
}
