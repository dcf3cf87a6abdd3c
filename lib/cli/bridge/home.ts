import { randomUUID } from 'node:crypto'
import { chmodSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** Expands a leading ~, because a path from an MCP client's settings does not pass through a shell. */
export const expandPath = (typed: string) => resolve(typed.replace(/^~(?=$|\/)/, homedir))

/** The folder of the host's launcher, its sockets and the agents' credentials. */
export function homeOf(given = process.env.COUNTERSIGN_HOME): string {
  if (process.platform === 'win32') throw new Error('The bridge does not serve Windows yet.')
  return expandPath(given || '~/.countersign')
}

export const launcherOf = (home: string) => join(home, 'bin', 'host')

/** Throws unless this user owns the path and it has none of the permission bits in `forbiddenMode`. */
export function requireOwn(path: string, forbiddenMode = 0o077): void {
  const { uid, mode } = statSync(path)
  if (uid !== process.getuid?.())
    throw new Error(`${path} belongs to another user. Set COUNTERSIGN_HOME to your own folder.`)
  if (mode & forbiddenMode) throw new Error(`${path} is open to other users. Close it with chmod go-rwx.`)
}

export function privateFolder(home: string, name: 'agents' | 'bin' | 'sockets'): string {
  const folder = join(home, name)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  // Anyone who can write to `home` can replace its folders. Group write is allowed: the group is often only the user.
  requireOwn(home, 0o002)
  requireOwn(folder)
  return folder
}

/** Replaces the file atomically, so that a reader never sees it half written. */
export function replaceFile(path: string, text: string, mode: number): void {
  const draft = `${path}.${randomUUID()}`
  writeFileSync(draft, text, { mode, flag: 'wx' })
  chmodSync(draft, mode)
  renameSync(draft, path)
}
