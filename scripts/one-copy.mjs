// npm installs a package once for each dependent when another version of it has the top folder. The copies are the same
// bytes, so the build takes the first. No version is exchanged for another.
import { resolve } from 'node:path'
import { normalizePath } from 'vite'
import lockfile from '../package-lock.json' with { type: 'json' }

/** These have exact dependencies and no state, so it makes no difference which copy is used. */
const scope = '@noble/'

const installed = Object.entries(lockfile.packages)
  .filter(([folder]) => folder.includes(`node_modules/${scope}`))
  .map(([folder, { integrity }]) => ({ folder: `${normalizePath(resolve(folder))}/`, integrity }))

export const oneCopyOfEachVersion = () => ({
  name: 'one-copy-of-each-version',
  enforce: 'pre',
  async resolveId(source, importer, options) {
    if (!source.startsWith(scope)) return undefined
    const resolved = await this.resolve(source, importer, options)
    const own = installed.findLast(({ folder }) => resolved?.id.startsWith(folder))
    const first = own?.integrity && installed.find(({ integrity }) => integrity === own.integrity)
    return first ? { ...resolved, id: first.folder + resolved.id.slice(own.folder.length) } : resolved
  },
})
