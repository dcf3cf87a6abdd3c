import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** The unpacked extension. This file runs from dist/node/cli. */
export function extensionPath(): string {
  const folder = fileURLToPath(new URL('../../extension', import.meta.url))
  if (!existsSync(join(folder, 'manifest.json')))
    throw new Error(`No extension is built in ${folder}. Run npm run build.`)
  return folder
}
