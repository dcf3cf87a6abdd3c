import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { zipSync } from 'fflate'

const built = fileURLToPath(new URL('../dist/extension', import.meta.url))

/** A store assigns the key itself, and refuses a first upload that has one. */
function forStore(manifest) {
  const { key: _, ...rest } = JSON.parse(manifest)
  return Buffer.from(JSON.stringify(rest))
}

/** The same files give the same bytes, whatever their dates, their order on disk and the time zone. */
export function zipExtension(folder = built) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile())
  const names = paths.map((path) => path.replaceAll('\\', '/')).sort()
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))]))
  // A zip holds local time, so the date is made in local time too.
  return zipSync(
    { ...files, 'manifest.json': forStore(files['manifest.json']) },
    { level: 9, mtime: new Date(2000, 0, 1) },
  )
}
