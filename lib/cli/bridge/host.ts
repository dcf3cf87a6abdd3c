import { once } from 'node:events'
import { chmodSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { type FromHost, maxLineLength, type ToHost, wireVersion } from '../../api/bridge/wire.ts'
import { messageOf } from '../command.ts'
import { readFrames, toFrame } from './frames.ts'
import { privateFolder } from './home.ts'
import { liveSockets, socketName, withShortPath } from './sockets.ts'

// The native messaging host, which the browser starts. It only forwards text between a Unix socket and the extension.

const [home = ''] = process.argv.slice(2)
const clients = new Map<number, Socket>()
let lastClient = 0

const post = (message: FromHost, done?: () => void) => process.stdout.write(toFrame(message), done)

/** The browser drops a host whose message is over 1 MB. Escaping makes a character at most 6 bytes. */
const pieces = /[\s\S]{1,65536}/gu

function serve(socket: Socket): void {
  const client = ++lastClient
  let length = 0
  clients.set(client, socket)
  socket.setEncoding('utf8')
  socket.on('data', (chunk: string) => {
    // The extension has already received enough of this line to refuse it as too long.
    if (length > maxLineLength) return
    length += chunk.length
    for (const text of chunk.match(pieces) ?? []) post({ type: 'text', client, text })
  })
  // A socket also emits 'close' after an error, so the handler below covers both.
  socket.on('error', () => undefined)
  socket.on('close', () => {
    clients.delete(client)
    if (length > 0) post({ type: 'closed', client })
  })
}

async function listen({ version, wallet }: Extract<ToHost, { type: 'listen' }>): Promise<void> {
  if (version !== wireVersion || !/^[0-9a-f]{8}$/.test(wallet)) {
    throw new Error('The host and the extension are of different versions. Update both, and install the bridge again.')
  }
  const path = join(privateFolder(home, 'sockets'), socketName(wallet))
  await liveSockets(home)
  await withShortPath(path, (short) => once(createServer(serve).listen(short), 'listening'))
  process.on('exit', () => rmSync(path, { force: true }))
  chmodSync(path, 0o600)
  post({ type: 'listening' })
}

const quit = () => process.exit()

readFrames<ToHost>(process.stdin, (message) => {
  if (message.type === 'reply') clients.get(message.client)?.end(message.text)
  else listen(message).catch((error) => post({ type: 'failed', cause: messageOf(error) }, quit))
})
process.stdin.on('end', quit)
process.stdout.on('error', quit)
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, quit)
