import { randomUUID } from 'node:crypto'
import { chmodSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** A path may come from an MCP client's settings, which no shell reads, so a ~ arrives as it was typed. */
export const typedPath = (typed: string) => resolve(typed.replace(/^~(?=$|\/)/, homedir))

/** The folder of the host's launcher, its sockets and the agents' credentials. */
export function homeOf(given = process.env.COUNTERSIGN_HOME): string {
  if (process.platform === 'win32') throw new Error('The bridge does not serve Windows yet.')
  return typedPath(given || '~/.countersign')
}

export const launcherOf = (home: string) => join(home, 'bin', 'host')

/** Throws unless the path is the user's own, and others lack the permissions in `barred`. */
export function requireOwn(path: string, barred = 0o077): void {
  const { uid, mode } = statSync(path)
  if (uid !== process.getuid?.())
    throw new Error(`${path} belongs to another user. Set COUNTERSIGN_HOME to your own folder.`)
  if (mode & barred) throw new Error(`${path} is open to other users. Close it with chmod go-rwx.`)
}

export function privateFolder(home: string, name: 'agents' | 'bin' | 'sockets'): string {
  const folder = join(home, name)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  // Whoever can write to the home can swap what is in it. A user's own group often can, and is nobody else.
  requireOwn(home, 0o002)
  requireOwn(folder)
  return folder
}

/** A reader sees the old file or the new one, never a part. */
export function replaceFile(path: string, text: string, mode: number): void {
  const draft = `${path}.${randomUUID()}`
  writeFileSync(draft, text, { mode, flag: 'wx' })
  chmodSync(draft, mode)
  renameSync(draft, path)
}
