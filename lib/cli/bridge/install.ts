import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import { hostName } from '../../bridge/wire.ts'
import { extensionId } from '../extension.ts'
import type { Registration } from './browsers.ts'
import { launcherOf, privateFolder, replaceFile } from './home.ts'

const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`

/** The browser has neither the shell's PATH nor its variables, so every path is written out. */
function launcherText(home: string): string {
  const command = [process.execPath, fileURLToPath(new URL('host.js', import.meta.url)), home]
  return `#!/bin/sh
# Written by countersign bridge install. The browser runs it.
unset NODE_OPTIONS
exec ${command.map(shellWord).join(' ')}
`
}

export function manifestText(home: string): string {
  const manifest = {
    name: hostName,
    description: 'Lets paired agents propose actions to Countersign',
    path: launcherOf(home),
    type: 'stdio',
    allowed_origins: [`chrome-extension://${extensionId()}/`],
  }
  return `${JSON.stringify(manifest, null, 2)}\n`
}

export function installHost(home: string, registrations: Registration[]): void {
  privateFolder(home, 'bin')
  privateFolder(home, 'sockets')
  replaceFile(launcherOf(home), launcherText(home), 0o700)
  for (const { manifest } of registrations) {
    mkdirSync(dirname(manifest), { recursive: true, mode: 0o700 })
    replaceFile(manifest, manifestText(home), 0o600)
  }
}
