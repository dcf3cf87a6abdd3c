import { isRecord } from '../../action/json.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { isDescriptor, loadDescriptors } from '../erc7730/load.ts'
import { functionsOf } from './abi.ts'
import { creationIn } from './artifact.ts'
import type { Lesson } from './lesson.ts'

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

/** All that some files teach. One bad file is an error that names it, and nothing is learnt from the rest. */
export function lessonsIn(files: TextFile[]): Lesson[] {
  const parsed = files.map(({ path, text }) => ({ path, json: parseJson(path, text) }))
  const loaded = loadDescriptors(parsed)
  // A descriptor goes by its file's name, so two files of one name in an import keep their folders.
  const nameOf = (path: string) =>
    loaded.filter((each) => baseName(each.path) === baseName(path)).length > 1 ? path.slice(-256) : baseName(path)
  const descriptors = loaded.map(
    ({ path, descriptor, contracts, formats }): Lesson => ({
      kind: 'descriptor',
      name: nameOf(path),
      descriptor,
      contracts,
      formats,
    }),
  )
  const abis = parsed.flatMap(({ path, json }): Lesson[] => {
    if (isDescriptor(json)) return []
    const abi = abiIn(path, json) ?? []
    const [functions, creation] = [functionsOf(abi, `${path}: abi`), creationIn(json, abi, path)]
    const lesson = {
      kind: 'abi' as const,
      name: baseName(path),
      functions,
      contracts: [],
      ...(creation && { creation }),
    }
    return functions.length > 0 || creation ? [lesson] : []
  })
  if (descriptors.length + abis.length > 0) return [...descriptors, ...abis]
  const where = files.length === 1 ? `${files[0]?.path}: holds` : 'These files hold'
  throw invalidParams(`${where} no ERC-7730 descriptor, and no ABI with a function.`)
}
