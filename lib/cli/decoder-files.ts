import { existsSync } from 'node:fs'
import { readdir, readFile, stat } from 'node:fs/promises'
import { basename, join, posix, resolve, sep } from 'node:path'
import type { ImportedDecoder } from '../core/decode/imported/decoder.ts'
import { checkExtent, decodersIn, isWorthReading } from '../core/decode/imported/files.ts'
import { messageOf } from './command.ts'

async function filesAt(given: string) {
  const root = resolve(given)
  if (!(await stat(root)).isDirectory()) return [{ path: basename(root), file: root }]
  const paths = (await readdir(root, { recursive: true })).map((path) => path.split(sep).join('/'))
  return paths
    .filter(isWorthReading)
    .sort()
    .map((path) => ({ path, file: join(root, path) }))
}

/** The descriptors and ABIs in a file or a folder, read as the settings page reads them. */
export async function decodersAt(given: string): Promise<ImportedDecoder[]> {
  try {
    const files = await filesAt(given)
    checkExtent(await Promise.all(files.map(async ({ path, file }) => ({ path, size: (await stat(file)).size }))))
    const texts = []
    for (const { path, file } of files) {
      const text = new TextDecoder().decode(await readFile(file))
      texts.push({ path, text })
      // A descriptor may include a file outside the folder, such as one in the ERC-7730 registry's ercs/ folder.
      const [, includes] = /"includes"\s*:\s*"([^"\\]+\.json)"/.exec(text) ?? []
      const included = includes && { path: posix.join(path, '..', includes), file: join(file, '..', includes) }
      if (included && existsSync(included.file) && !files.some((each) => each.file === included.file))
        files.push(included)
    }
    return decodersIn(texts)
  } catch (error) {
    throw new Error(`Cannot import ${given}. ${messageOf(error)}`)
  }
}
