import { type Reply, type Silence, toReply, unreadable } from './reply.ts'

/** A larger reply would stall the worker, and could not be passed on to a page. */
export const maxReplyMiB = 16

/** `body` is undefined if it is not JSON. */
export type Posted = { status: 'posted'; httpStatus: number; body: unknown }

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** Stops the download as soon as it passes the limit, whatever length the headers claim, and then gives undefined. */
export async function readJson({ body }: Response, maxMiB: number): Promise<{ body: unknown } | undefined> {
  const [reader, decoder] = [body?.getReader(), new TextDecoder()]
  let [text, bytes] = ['', 0]
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    bytes += chunk.value.length
    if (bytes > maxMiB * 2 ** 20) return void (await reader?.cancel())
    text += decoder.decode(chunk.value, { stream: true })
  }
  return { body: parsed(text) }
}

/** Posts JSON to an RPC, once. */
export async function post(url: string, body: unknown, timeoutMs: number): Promise<Posted | Silence> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      credentials: 'omit',
      redirect: 'error',
      signal: AbortSignal.timeout(timeoutMs),
    })
    const json = await readJson(response, maxReplyMiB)
    if (!json) return { status: 'silent', cause: 'size', message: `its reply is over ${maxReplyMiB} MiB` }
    return { status: 'posted', httpStatus: response.status, body: json.body }
  } catch (error) {
    return error instanceof DOMException && error.name === 'TimeoutError'
      ? { status: 'silent', cause: 'timeout', message: 'it did not answer in time' }
      : { status: 'silent', cause: 'connection', message: 'it could not be reached' }
  }
}

/** What a post's body says as a whole, or else what its HTTP status does. */
export function wholeReplyOf({ httpStatus, body }: Posted, url: string): Reply {
  const reply = toReply(body, url)
  const message = `it answered with HTTP ${httpStatus}`
  // nginx throttles with a 503 page of its own.
  if (httpStatus === 429 || (httpStatus === 503 && body === undefined))
    return { status: 'silent', cause: 'rate', message }
  if (reply !== unreadable || httpStatus < 400) return reply
  return { status: 'silent', message, ...(httpStatus < 500 && httpStatus !== 408 && { cause: 'refused' }) }
}
