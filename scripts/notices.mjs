import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))

// These give data files, which the bundler never sees.
const dataPackages = ['@uniswap/default-token-list', '@scure/bip39', 'bip39-mnemonic', 'micro-eth-signer']
const bundled = new Set(dataPackages.map((name) => join(root, 'node_modules', name)))

/** Vite's own list covers one build, and the extension is several. */
export const noteBundledPackages = () => ({
  name: 'note-bundled-packages',
  renderChunk(_, { moduleIds }) {
    for (const id of moduleIds) {
      const [folder] = /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(id) ?? []
      if (folder) bundled.add(folder)
    }
  },
})

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim()
  const { name, version, license } = JSON.parse(read('package.json'))
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file))
  return [`== ${name} ${version} (${license})`, ...files.sort().map(read)].join('\n\n')
}

/** Call it once the scripts are built. */
export function noticesAsset() {
  const others = [...new Set([...bundled].map(noticeOf))].sort()
  const lead = 'Countersign includes the npm packages below. Each has its source under that name and version.'
  return { relativeDest: 'LICENSES.txt', contents: `${[noticeOf(root), lead, ...others].join('\n\n')}\n` }
}
