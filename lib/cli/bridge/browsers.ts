import { existsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { hostName } from '../../bridge/wire.ts'
import { typedPath } from './home.ts'

/** A browser, and the file in which it looks for the host. */
export type Registration = { browser: string; manifest: string }

const manifestIn = (folder: string) => join(folder, 'NativeMessagingHosts', `${hostName}.json`)

const browsers = [
  { browser: 'Chrome', linux: 'google-chrome', mac: 'Google/Chrome' },
  { browser: 'Chrome Beta', linux: 'google-chrome-beta', mac: 'Google/Chrome Beta' },
  { browser: 'Chromium', linux: 'chromium', mac: 'Chromium' },
  { browser: 'Brave', linux: 'BraveSoftware/Brave-Browser', mac: 'BraveSoftware/Brave-Browser' },
  { browser: 'Edge', linux: 'microsoft-edge', mac: 'Microsoft Edge' },
]

/** Each browser that this user has run. */
export function findBrowsers(platform = process.platform): Registration[] {
  const isMac = platform === 'darwin'
  const root = isMac
    ? join(homedir(), 'Library', 'Application Support')
    : process.env.XDG_CONFIG_HOME || join(homedir(), '.config')
  return browsers.flatMap(({ browser, linux, mac }) => {
    const folder = join(root, isMac ? mac : linux)
    // On macOS, Brave reads Chrome's folder.
    const folders = isMac && browser === 'Brave' ? [folder, join(root, 'Google/Chrome')] : [folder]
    return existsSync(folder) ? folders.map((each) => ({ browser, manifest: manifestIn(each) })) : []
  })
}

/** For a browser that is started with --user-data-dir. The folder need not exist yet. */
export function profileRegistration(typed: string): Registration {
  if (typed.trim() === '') throw new Error('--profile needs a folder.')
  const folder = typedPath(typed)
  if (statSync(folder, { throwIfNoEntry: false })?.isFile()) throw new Error(`${folder} is a file, not a profile.`)
  // chrome://version gives the path of one profile, such as Default, and hosts are looked for beside it.
  const isInner = existsSync(join(folder, 'Preferences')) && existsSync(join(dirname(folder), 'Local State'))
  const root = isInner ? dirname(folder) : folder
  return { browser: `the profile ${root}`, manifest: manifestIn(root) }
}
