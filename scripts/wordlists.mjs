import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)

const standard = [
  'czech',
  'french',
  'italian',
  'japanese',
  'korean',
  'portuguese',
  'simplified-chinese',
  'spanish',
  'traditional-chinese',
]
/** Not in BIP-39 itself, but in its reference implementation. Only these two files of the package are read. */
const unofficial = ['russian', 'turkish']

// The package has lost one letter of this word.
const mend = (word) => (word === 'сно\ufffd\ufffdа' ? 'снова' : word)

/** Every wordlist but the English one, in NFKD, as a file beside the worker's script. */
export function wordlistsAsset() {
  const lists = [
    ...standard.map((name) => [name, require(`@scure/bip39/wordlists/${name}`).wordlist]),
    ...unofficial.map((name) => [name, require(`bip39-mnemonic/wordlist/${name}.json`).map(mend)]),
  ].map(([name, words]) => [name, words.map((word) => word.normalize('NFKD'))])
  return { relativeDest: 'wordlists.json', contents: JSON.stringify(Object.fromEntries(lists)) }
}
