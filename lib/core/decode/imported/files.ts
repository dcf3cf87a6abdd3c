import { isRecord } from '../../action/json.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { isDescriptor, loadDescriptors } from '../erc7730/load.ts'
import { creationIn, errorsOf, functionsOf } from './abi.ts'
import type { ImportedDecoder } from './decoder.ts'

type TextFile = { path: string; text: string }

export const maxFiles = 5000
const maxFileMegabytes = 32

/** Which files of a folder are read. The others are a build's by-products, which can run to gigabytes. */
export const isWorthReading = (path: string) =>
  /\.(json|abi)$/i.test(path) && !/(^|\/)(\.[^/.][^/]*|node_modules|build-info|cache)\/|\.dbg\.json$/.test(path)

export function checkExtent(files: { path: string; size: number }[]): void {
  if (files.length > maxFiles)
    throw invalidParams(`At most ${maxFiles} files can be imported at once. Choose a smaller folder.`)
  const large = files.find(({ size }) => size > maxFileMegabytes * 2 ** 20)
  if (large) throw invalidParams(`${large.path}: is over ${maxFileMegabytes} MB.`)
}

function parseJson(path: string, text: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    throw invalidParams(`${path}: is not valid JSON. ${(error as Error).message}`)
  }
}

const looksLikeAbi = (items: unknown[]) =>
  items.some((item) => (isRecord(item) ? 'inputs' in item : typeof item === 'string' && item.startsWith('function ')))

/** A bare ABI, a Foundry or Hardhat artifact, solc's metadata, or an explorer's reply. */
function abiIn(path: string, json: unknown): unknown[] | undefined {
  if (typeof json === 'string') return json.startsWith('[') ? abiIn(path, parseJson(path, json)) : undefined
  if (Array.isArray(json)) return looksLikeAbi(json) ? json : abiIn(path, isRecord(json[0]) && json[0].ABI)
  if (!isRecord(json)) return undefined
  return abiIn(path, json.abi ?? (isRecord(json.output) ? json.output.abi : json.result))
}

const baseName = (path: string) => path.slice(path.lastIndexOf('/') + 1)

/** The decoders in some files. One bad file fails the whole import, with an error that names the file. */
export function decodersIn(files: TextFile[]): ImportedDecoder[] {
  const parsed = files.map(({ path, text }) => ({ path, json: parseJson(path, text) }))
  const loaded = loadDescriptors(parsed)
  // A descriptor is named after its file. If two files share a name, each is named by its path.
  const nameOf = (path: string) =>
    loaded.filter((each) => baseName(each.path) === baseName(path)).length > 1 ? path.slice(-256) : baseName(path)
  const descriptors = loaded.map(({ path, descriptor, contracts, formats }): ImportedDecoder => {
    return { kind: 'descriptor', name: nameOf(path), descriptor, contracts, formats }
  })
  const abis = parsed.flatMap(({ path, json }): ImportedDecoder[] => {
    if (isDescriptor(json)) return []
    const abi = abiIn(path, json) ?? []
    const [functions, creation] = [functionsOf(abi, `${path}: abi`), creationIn(json, abi, path)]
    if (functions.length === 0 && !creation) return []
    const errors = errorsOf(abi, `${path}: abi`)
    const extras = { ...(creation && { creation }), ...(errors.length > 0 && { errors }) }
    return [{ kind: 'abi', name: baseName(path), functions, contracts: [], ...extras }]
  })
  if (descriptors.length + abis.length > 0) return [...descriptors, ...abis]
  const where = files.length === 1 ? `${files[0]?.path}: holds` : 'These files hold'
  throw invalidParams(`${where} no ERC-7730 descriptor, and no ABI with a function.`)
}
