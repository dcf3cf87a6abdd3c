import { once } from 'node:events'
import { existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { connect, type Socket } from 'node:net'
import { basename, dirname, join } from 'node:path'
import { requireOwn } from './home.ts'

// Each running browser has a host of its own, whose socket is named for the wallet and for the host's process.

export const socketName = (wallet: string) => `${wallet}-${process.pid}.sock`

export function listSockets(home: string): { wallet: string; path: string }[] {
  const folder = join(home, 'sockets')
  if (!existsSync(folder)) return []
  requireOwn(folder)
  return readdirSync(folder).flatMap((name) => {
    const wallet = /^([0-9a-f]{8})-\d+\.sock$/.exec(name)?.[1]
    return wallet ? [{ wallet, path: join(folder, name) }] : []
  })
}

/** A socket path can have 103 bytes on macOS and 107 on Linux. Node silently truncates a longer one. */
const maxPathBytes = 103

/** Calls `use` with the path, or with a temporary symlink to it if the path is too long for a socket. */
export async function withShortPath<Result>(path: string, use: (short: string) => Promise<Result>): Promise<Result> {
  if (Buffer.byteLength(path) <= maxPathBytes) return use(path)
  const shortcut = mkdtempSync('/tmp/countersign-')
  try {
    symlinkSync(dirname(path), join(shortcut, 'to'))
    return await use(join(shortcut, 'to', basename(path)))
  } finally {
    rmSync(shortcut, { recursive: true })
  }
}

export function connectTo(path: string): Promise<Socket> {
  return withShortPath(path, async (short) => {
    const socket = connect(short)
    await once(socket, 'connect')
    return socket
  })
}

export const codeOf = (error: unknown) => (error instanceof Error && 'code' in error ? error.code : undefined)

/** The sockets that a host is listening on. One that a killed host left behind is removed. */
export async function liveSockets(home: string) {
  async function isLive(path: string): Promise<boolean> {
    try {
      ;(await connectTo(path)).destroy()
      return true
    } catch (error) {
      if (codeOf(error) === 'ECONNREFUSED') rmSync(path, { force: true })
      return false
    }
  }
  const sockets = listSockets(home)
  const live = await Promise.all(sockets.map(({ path }) => isLive(path)))
  return sockets.filter((_, index) => live[index])
}
