import { createHash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** The folder of the unpacked extension. The path is relative to dist/node/cli, where this file runs. */
export function extensionPath(): string {
  const folder = fileURLToPath(new URL('../../extension', import.meta.url))
  if (!existsSync(join(folder, 'manifest.json')))
    throw new Error(`No extension is built in ${folder}. Run npm run build.`)
  return folder
}

/** Chromium's rule: the first 16 bytes of the key's SHA-256, in hex written with the letters a to p. */
export function extensionId(): string {
  const { key } = JSON.parse(readFileSync(join(extensionPath(), 'manifest.json'), 'utf8'))
  const digits = createHash('sha256').update(key, 'base64').digest('hex').slice(0, 32)
  return digits.replace(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 16)))
}
