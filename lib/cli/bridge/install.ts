import { mkdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import { z } from '../../action/zod.ts'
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

const manifestSchema = z.object({ allowed_origins: z.array(z.string()) })

/** The builds that a registration admits beside the unpacked one. A missing or damaged one admits none. */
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

/** Without `otherId`, each registration keeps the one that it has. */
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
