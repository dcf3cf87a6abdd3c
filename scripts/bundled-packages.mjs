// Records which npm packages end up in the extension. package.json cannot say that: its `dependencies` are what the
// SDK and the command line need, and its `devDependencies` mix what is bundled with what only builds and tests.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))

/** Each build writes this file: for each part of the extension, the `{ name, version }` of every package in it. */
export const bundledPackagesFile = join(root, 'dist', 'bundled-packages.json')

// The build copies token lists, logos, wordlists, descriptors and signatures out of these packages, so the bundler does not see them.
const dataPackages = [
  '@uniswap/default-token-list',
  '@aave-dao/aave-address-book',
  '@web3icons/core',
  '@scure/bip39',
  'bip39-mnemonic',
  'micro-eth-signer',
  ...['sevm', '@0x/contract-artifacts', '@ensdomains/resolver', '@maticnetwork/meta', '@openzeppelin/contracts'],
]

const folders = {
  worker: new Set(),
  pages: new Set(),
  injected: new Set(),
  data: new Set(dataPackages.map((name) => join(root, 'node_modules', name))),
}

function partOf(fileName) {
  if (fileName === 'background.js') return 'worker'
  return fileName.startsWith('content-scripts/') ? 'injected' : 'pages'
}

/** A Vite plugin that only reads the output. WXT runs several builds, and it collects from all of them. */
export const recordBundledPackages = () => ({
  name: 'record-bundled-packages',
  generateBundle(_, bundle) {
    for (const { fileName, moduleIds = [] } of Object.values(bundle)) {
      for (const id of moduleIds) {
        const [folder] = /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(id) ?? []
        if (folder) folders[partOf(fileName)].add(folder)
      }
    }
  },
})

export const bundledFolders = () => Object.values(folders).flatMap((part) => [...part])

/** npm may install one version of a package in several folders, and it is listed once. */
function packagesIn(part) {
  const manifests = [...part].map((folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')))
  const byId = new Map(manifests.map(({ name, version }) => [`${name} ${version}`, { name, version }]))
  return [...byId.keys()].sort().map((id) => byId.get(id))
}

export function writeBundledPackages() {
  const parts = Object.entries(folders).map(([name, part]) => [name, packagesIn(part)])
  writeFileSync(bundledPackagesFile, `${JSON.stringify(Object.fromEntries(parts), null, 2)}\n`)
}
