import { readFileSync } from 'node:fs'

/** npm nests a package wherever another version holds the top folder. This bundles each version once. */
export function oneCopyOfEachPackage() {
  const { packages } = JSON.parse(readFileSync(new URL('../package-lock.json', import.meta.url), 'utf8'))
  const identityOf = (folder) => `${folder.split('node_modules/').at(-1)} ${packages[folder]?.integrity}`
  const firstFolders = new Map(
    Object.keys(packages)
      .map((folder) => [identityOf(folder), folder])
      .reverse(),
  )
  return {
    name: 'one-copy-of-each-package',
    enforce: 'pre',
    resolveId: {
      filter: { id: /^@(noble|ethereumjs)\// },
      async handler(source, importer, options) {
        const resolved = await this.resolve(source, importer, options)
        const [folder] = /node_modules\/(.+\/node_modules\/)?@[^/]+\/[^/]+/.exec(resolved?.id) ?? []
        const first = folder && firstFolders.get(identityOf(folder))
        return first ? { ...resolved, id: resolved.id.replace(folder, first) } : resolved
      },
    },
  }
}
