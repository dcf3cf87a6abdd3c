import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once, setMaxListeners } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { maxRequestBytes } from '../../core/action/parse.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { messageOf, warn } from '../command.ts'
import type { AgentConnection } from './client.ts'

// JSON-RPC 2.0 over HTTP, for tools that know nothing of Countersign. Each call reaches the wallet as one paired agent.

const maxBatch = 100
const parseError = -32700

const callSchema = z.object({
  id: z.union([z.string(), z.number(), z.null()]).optional(),
  method: z.string(),
  params: z.unknown().optional(),
})

const failure = (code: number, message: string) => ({ jsonrpc: '2.0', id: null, error: { code, message } })

async function answerCall(agent: AgentConnection, input: unknown, signal: AbortSignal) {
  const { data: call } = callSchema.safeParse(input)
  if (!call) return failure(codes.invalidRequest, 'A call needs a method, and an id that is a string or a number.')
  const outcome = await agent.request(call, { signal }).then(
    (result) => ({ result }),
    (error) => {
      const { code, data } = error instanceof RpcError ? error : { code: codes.internal, data: undefined }
      if (signal.aborted && code === codes.refused) {
        warn(`The tool stopped waiting for ${call.method}, so its review was cancelled. Give it a longer timeout.`)
      }
      return { error: { code, message: messageOf(error), data } }
    },
  )
  return call.id === undefined ? undefined : { jsonrpc: '2.0', id: call.id, ...outcome }
}

async function answerBody(agent: AgentConnection, body: string, signal: AbortSignal) {
  let input: unknown
  try {
    input = JSON.parse(body)
  } catch {
    return failure(parseError, 'The body is not JSON.')
  }
  if (!Array.isArray(input)) return answerCall(agent, input, signal)
  if (input.length === 0 || input.length > maxBatch) {
    return failure(codes.invalidRequest, `A batch must hold 1 to ${maxBatch} calls.`)
  }
  const answers = (await Promise.all(input.map((call) => answerCall(agent, call, signal)))).filter(Boolean)
  return answers.length > 0 ? answers : undefined
}

/** Bytes past the limit are read and dropped, so that the tool gets an error response and not a broken connection. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of request) {
    size += chunk.length
    if (size <= maxRequestBytes) chunks.push(chunk)
  }
  return size <= maxRequestBytes ? new TextDecoder().decode(Buffer.concat(chunks)) : undefined
}

function holdsSecret(url: string, secret: string): boolean {
  const [given, wanted] = [Buffer.from(url.replace(/\/$/, '')), Buffer.from(`/${secret}`)]
  return given.length === wanted.length && timingSafeEqual(given, wanted)
}

function httpRefusalOf({ headers, url = '', method }: IncomingMessage, secret: string): [number, string] | undefined {
  // The Host check stops DNS rebinding: a page whose domain resolves to this computer still sends that domain.
  const isLoopback = /^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(headers.host ?? '')
  if (headers.origin !== undefined || headers['sec-fetch-site'] !== undefined || !isLoopback) {
    return [403, 'This endpoint serves no web page. A site uses the wallet through its provider.']
  }
  if (!holdsSecret(url, secret))
    return [401, 'Use the whole URL that countersign rpc printed. It is new at each start.']
  return method === 'POST' ? undefined : [405, 'Send JSON-RPC with POST.']
}

export async function serveEndpoint(agent: AgentConnection, port: number) {
  const secret = randomBytes(24).toString('hex')

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const send = (status: number, body: unknown) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    const refusal = httpRefusalOf(request, secret)
    if (refusal) return send(refusal[0], failure(codes.unauthorized, refusal[1]))
    // Closing the connection cancels its reviews, so that a tool that times out and retries does not leave two cards.
    const waiting = new AbortController()
    setMaxListeners(maxBatch, waiting.signal)
    response.on('close', () => waiting.abort())
    const body = await readBody(request)
    if (body === undefined) return send(413, failure(codes.invalidParams, 'The request must be at most 1 MiB.'))
    const answer = await answerBody(agent, body, waiting.signal)
    return send(answer ? 200 : 204, answer)
  }

  const server = createServer((request, response) => serve(request, response).catch(() => response.destroy()))
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${secret}`,
    stop: () => server.close().closeAllConnections(),
  }
}
