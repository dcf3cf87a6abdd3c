import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import type { Socket } from 'node:net'
import { setTimeout as pause } from 'node:timers/promises'
import { type BridgeRequest, type RequestLine, wireVersion } from '../../api/bridge/wire.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { launcherOf } from './home.ts'
import { connectTo, listSockets, liveSockets } from './sockets.ts'

const replySchema = z.union([
  z.object({ error: z.object({ code: z.int(), message: z.string(), data: z.unknown().optional() }) }),
  z.object({ result: z.unknown() }),
])

/** How long to keep trying to connect. It is longer than the wallet's alarm takes to restart a stopped worker. */
const defaultConnectTimeoutMs = 15_000
/** How long to keep trying once the wallet may hold the request. It is long enough for the browser to restart. */
const restartMs = 120_000
const retryMs = 100
/** Limits the retries, in case the request itself is what crashes the host. */
const maxSends = 20

export const disconnected = (message: string) => new RpcError(codes.disconnected, message)

export function requireInstalled(home: string): void {
  if (existsSync(launcherOf(home))) return
  throw disconnected(`The bridge is not installed in ${home}. Run: countersign bridge install`)
}

async function connectToWallet(home: string, wallet: string): Promise<Socket | undefined> {
  for (const { path } of listSockets(home).filter((each) => each.wallet === wallet)) {
    const socket = await connectTo(path).catch(() => undefined)
    if (socket) return socket
  }
  return undefined
}

async function whyUnreachable(home: string, wasSent: boolean): Promise<string> {
  if (wasSent)
    return 'The wallet went away before it answered, and may still hold the request. Check it before you ask again.'
  return (await liveSockets(home)).length > 0
    ? 'The wallet that paired this agent is not running, though another is. Open its browser, or pair again.'
    : 'The wallet is not running. Open the browser that has Countersign. If it is open, run: countersign doctor'
}

/** `close` only disconnects. `withdraw` asks the wallet to cancel the review, and still waits for its reply. */
export type ExchangeOptions = { close?: AbortSignal; withdraw?: AbortSignal; connectTimeoutMs?: number }

/** Resolves to the reply, or to `undefined` if the connection ended before a whole line arrived. */
function sendLine(socket: Socket, line: string, { close, withdraw }: ExchangeOptions): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = ''
    const hangUp = () => socket.destroy()
    const sendWithdrawal = () => socket.write('withdraw\n')
    socket.setEncoding('utf8')
    socket.on('data', (chunk) => {
      text += chunk
    })
    // A socket also emits 'close' after an error, so the handler below covers both.
    socket.on('error', () => undefined)
    socket.on('close', () => {
      close?.removeEventListener('abort', hangUp)
      withdraw?.removeEventListener('abort', sendWithdrawal)
      resolve(text.endsWith('\n') ? text : undefined)
    })
    if (close?.aborted) return void hangUp()
    close?.addEventListener('abort', hangUp)
    withdraw?.addEventListener('abort', sendWithdrawal)
    socket.write(line)
    if (withdraw?.aborted) sendWithdrawal()
  })
}

/** Sends one request to a wallet. After a restart it resends with the same key, so that no second review is opened. */
export async function exchange(
  home: string,
  wallet: string,
  request: BridgeRequest,
  options: ExchangeOptions = {},
): Promise<unknown> {
  const line: RequestLine = { ...request, version: wireVersion, key: randomBytes(16).toString('hex') }
  let deadline = performance.now() + (options.connectTimeoutMs ?? defaultConnectTimeoutMs)
  let sends = 0
  for (;;) {
    if (options.close?.aborted) throw disconnected('The connection to the wallet was closed.')
    if (sends === 0 && options.withdraw?.aborted) throw disconnected('The request was withdrawn before it was sent.')
    const socket = await connectToWallet(home, wallet)
    const text = socket && (await sendLine(socket, `${JSON.stringify(line)}\n`, options))
    if (text) {
      const reply = replySchema.parse(JSON.parse(text))
      if ('error' in reply) throw new RpcError(reply.error.code, reply.error.message, reply.error.data)
      return reply.result
    }
    if (socket) {
      sends += 1
      deadline = performance.now() + restartMs
    }
    requireInstalled(home)
    if (sends === maxSends || performance.now() > deadline) throw disconnected(await whyUnreachable(home, sends > 0))
    await pause(retryMs)
  }
}
