import type { Silence } from './reply.ts'

/** A larger reply would stall the worker, and could not be passed on to a page. */
export const maxReplyMiB = 16

/** `body` is undefined if it is not JSON. */
export type Posted = { status: 'posted'; body: unknown }

const tooManyRequests = { error: { code: 429, message: 'Too many requests' } }

/** Stops the download as soon as it passes the limit, whatever length the headers claim. */
async function readText({ body }: Response): Promise<string | undefined> {
  const [reader, decoder] = [body?.getReader(), new TextDecoder()]
  let [text, bytes] = ['', 0]
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    bytes += chunk.value.length
    if (bytes > maxReplyMiB * 2 ** 20) return void (await reader?.cancel())
    text += decoder.decode(chunk.value, { stream: true })
  }
  return text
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
    const text = await readText(response)
    if (text === undefined) return { status: 'silent', cause: 'size', message: `its reply is over ${maxReplyMiB} MiB` }
    return { status: 'posted', body: response.status === 429 ? tooManyRequests : JSON.parse(text) }
  } catch (error) {
    if (error instanceof SyntaxError) return { status: 'posted', body: undefined }
    return error instanceof DOMException && error.name === 'TimeoutError'
      ? { status: 'silent', cause: 'timeout', message: 'it did not answer in time' }
      : { status: 'silent', cause: 'connection', message: 'it could not be reached' }
  }
}
