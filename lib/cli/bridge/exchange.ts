import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import type { Socket } from 'node:net'
import { setTimeout as pause } from 'node:timers/promises'
import { codes, RpcError } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { type Ask, type Line, wireVersion } from '../../bridge/wire.ts'
import { launcherOf } from './home.ts'
import { dial, listSockets, liveSockets } from './sockets.ts'

const replySchema = z.union([
  z.object({ error: z.object({ code: z.int(), message: z.string(), data: z.unknown().optional() }) }),
  z.object({ result: z.unknown() }),
])

/** Longer than the wallet's alarm takes to bring back a stopped worker. */
const patienceMs = 15_000
/** For a request that the wallet may hold: time enough for the browser to restart. */
const restartMs = 120_000
const retryMs = 100
/** A request that itself brings the host down must not do so for ever. */
const maxSends = 20

export const disconnected = (message: string) => new RpcError(codes.disconnected, message)

export function requireInstalled(home: string): void {
  if (existsSync(launcherOf(home))) return
  throw disconnected(`The bridge is not installed in ${home}. Run: countersign bridge install`)
}

async function reach(home: string, wallet: string): Promise<Socket | undefined> {
  for (const { path } of listSockets(home).filter((each) => each.wallet === wallet)) {
    const socket = await dial(path).catch(() => undefined)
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

/** `close` only hangs up. `withdraw` also cancels the review, and the wallet's answer then says how that went. */
export type Options = { close?: AbortSignal; withdraw?: AbortSignal; patience?: number }

/** Resolves to the reply, or to nothing if the connection ended before the whole of one. */
function converse(socket: Socket, line: string, { close, withdraw }: Options): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = ''
    const hangUp = () => socket.destroy()
    const retract = () => socket.write('withdraw\n')
    socket.setEncoding('utf8')
    socket.on('data', (chunk) => {
      text += chunk
    })
    // A broken connection is also closed.
    socket.on('error', () => undefined)
    socket.on('close', () => {
      close?.removeEventListener('abort', hangUp)
      withdraw?.removeEventListener('abort', retract)
      resolve(text.endsWith('\n') ? text : undefined)
    })
    if (close?.aborted) return void hangUp()
    close?.addEventListener('abort', hangUp)
    withdraw?.addEventListener('abort', retract)
    socket.write(line)
    if (withdraw?.aborted) retract()
  })
}

/** Asks one wallet one thing. If either side restarts, it asks again under the same key, which joins the original. */
export async function exchange(home: string, wallet: string, ask: Ask, options: Options = {}): Promise<unknown> {
  const line: Line = { ...ask, version: wireVersion, key: randomBytes(16).toString('hex') }
  let deadline = performance.now() + (options.patience ?? patienceMs)
  let sends = 0
  for (;;) {
    if (options.close?.aborted) throw disconnected('The connection to the wallet was closed.')
    if (sends === 0 && options.withdraw?.aborted) throw disconnected('The request was withdrawn before it was sent.')
    const socket = await reach(home, wallet)
    const text = socket && (await converse(socket, `${JSON.stringify(line)}\n`, options))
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
