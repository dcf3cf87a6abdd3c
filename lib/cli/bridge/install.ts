import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { hostName } from '../../api/bridge/wire.ts'
import { z } from '../../core/action/zod.ts'
import { extensionId } from '../extension.ts'
import { expandPath, launcherOf, privateFolder, replaceFile } from './home.ts'

/** A browser, and the path at which it looks for the native messaging host's manifest. */
export type Registration = { browser: string; manifest: string }

const manifestIn = (folder: string) => join(folder, 'NativeMessagingHosts', `${hostName}.json`)

const browsers = [
  { browser: 'Chrome', linux: 'google-chrome', mac: 'Google/Chrome' },
  { browser: 'Chrome Beta', linux: 'google-chrome-beta', mac: 'Google/Chrome Beta' },
  { browser: 'Chromium', linux: 'chromium', mac: 'Chromium' },
  { browser: 'Brave', linux: 'BraveSoftware/Brave-Browser', mac: 'BraveSoftware/Brave-Browser' },
  { browser: 'Edge', linux: 'microsoft-edge', mac: 'Microsoft Edge' },
]

/** The browsers that this user has run, found by their configuration folders. */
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

/** The registration for a browser that is started with --user-data-dir. The folder need not exist yet. */
function profileRegistration(typed: string): Registration {
  if (typed.trim() === '') throw new Error('--profile needs a folder.')
  const folder = expandPath(typed)
  if (statSync(folder, { throwIfNoEntry: false })?.isFile()) throw new Error(`${folder} is a file, not a profile.`)
  // chrome://version shows a subfolder such as Default, but the browser looks for hosts in that folder's parent.
  const isSubprofile = existsSync(join(folder, 'Preferences')) && existsSync(join(dirname(folder), 'Local State'))
  const root = isSubprofile ? dirname(folder) : folder
  return { browser: `the profile ${root}`, manifest: manifestIn(root) }
}

export const registrationsFor = (profile?: string) =>
  profile === undefined ? findBrowsers() : [profileRegistration(profile)]

const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`

/** The browser starts the host without the shell's PATH or variables, so every path in the script is absolute. */
function launcherText(home: string): string {
  const command = [process.execPath, fileURLToPath(new URL('host.js', import.meta.url)), home]
  return `#!/bin/sh
# Written by countersign bridge install. The browser runs it.
unset NODE_OPTIONS
exec ${command.map(shellWord).join(' ')}
`
}

const manifestSchema = z.object({ allowed_origins: z.array(z.string()) })

/** The extension ids that a manifest allows besides the unpacked build's. A missing or damaged manifest has none. */
export function otherIdsIn({ manifest }: Registration): string[] {
  try {
    return manifestSchema
      .parse(JSON.parse(readFileSync(manifest, 'utf8')))
      .allowed_origins.flatMap((origin) => origin.match(/(?<=^chrome-extension:\/\/)[a-p]{32}(?=\/$)/) ?? [])
      .filter((id) => id !== extensionId())
  } catch {
    return []
  }
}

export function manifestText(home: string, otherIds: string[]): string {
  const manifest = {
    name: hostName,
    description: 'Lets paired agents propose actions to Countersign',
    path: launcherOf(home),
    type: 'stdio',
    allowed_origins: [...new Set([extensionId(), ...otherIds])].map((id) => `chrome-extension://${id}/`),
  }
  return `${JSON.stringify(manifest, null, 2)}\n`
}

/** `otherId` is an extension id to allow besides the unpacked build's. Without it, each manifest keeps its own. */
export function installHost(home: string, registrations: Registration[], otherId?: string): void {
  privateFolder(home, 'bin')
  privateFolder(home, 'sockets')
  replaceFile(launcherOf(home), launcherText(home), 0o700)
  for (const registration of registrations) {
    const { manifest } = registration
    mkdirSync(dirname(manifest), { recursive: true, mode: 0o700 })
    replaceFile(manifest, manifestText(home, otherId ? [otherId] : otherIdsIn(registration)), 0o600)
  }
}
