import { mergeDescriptors } from '@ethereum-sourcify/clear-signing'
import { ERCS } from 'micro-eth-signer/clearsig/repo.js'
import type { Address } from 'viem'
import { isRecord } from '../../action/json.ts'
import { parse, quote } from '../../action/parse.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { type Descriptor, deploymentsOf, descriptorSchema, type FieldSpec, functionOf } from './descriptor.ts'

type DescriptorFile = { path: string; json: unknown }

type LoadedDescriptor = {
  path: string
  name: string
  /** Plain JSON, with its includes merged in. */
  descriptor: unknown
  /** Empty where the descriptor binds by something other than deployments. */
  contracts: { chainId: number; address: Address }[]
  formats: string[]
}

type Json = Record<string, unknown>

const maxDepth = 32

export function isDescriptor(json: unknown): boolean {
  if (!isRecord(json)) return false
  const { context, display, includes, $schema } = json
  return (
    typeof includes === 'string' ||
    (typeof $schema === 'string' && /erc7730-v\d/.test($schema)) ||
    (isRecord(display) && 'formats' in display) ||
    (isRecord(context) && ('contract' in context || 'eip712' in context))
  )
}

function normalPath(path: string): string {
  const steps: string[] = []
  for (const step of path.split(/[\\/]/)) {
    if (step === '..' && steps.length > 0 && steps.at(-1) !== '..') steps.pop()
    else if (step !== '' && step !== '.') steps.push(step)
  }
  return steps.join('/')
}

const includedPath = (path: string, includes: string) => normalPath(`${path}/../${includes}`)
const standardPath = (path: string) => /(?:^|\/)(ercs\/[^/]+)$/.exec(path)?.[1]

const isDeeper = (json: unknown, depth: number): boolean =>
  typeof json === 'object' &&
  json !== null &&
  (depth === 0 || Object.values(json).some((one) => isDeeper(one, depth - 1)))

function withIncludes(path: string, json: Json, files: Map<string, unknown>, chain: string[] = []): Json {
  const fault = (cause: string) => invalidParams(`${path}: ${cause}`)
  if (isDeeper(json, maxDepth)) throw fault(`must be nested at most ${maxDepth} deep`)
  const { includes } = json
  if (includes === undefined) return json
  if (typeof includes !== 'string') throw fault('includes must be the path of one file')
  const next = includedPath(path, includes)
  if (chain.includes(next)) throw fault(`includes ${quote(includes)}, which leads back to it`)
  const included = files.get(next) ?? ERCS[standardPath(next) ?? '']
  if (!isRecord(included)) throw fault(`includes ${quote(includes)}, which is not among the files. Import both.`)
  const base = withIncludes(next, included, files, [...chain, path])
  try {
    return mergeDescriptors(json, base)
  } catch (error) {
    if (error instanceof TypeError) throw fault(`cannot be merged with ${quote(includes)}: a field is not an object`)
    throw error
  }
}

function binds(descriptor: Descriptor): boolean {
  const { contract, eip712 } = descriptor.context
  const byDomain = Object.keys(eip712?.domain ?? {}).length > 0 || eip712?.domainSeparator !== undefined
  return deploymentsOf(descriptor).length > 0 || contract?.factory !== undefined || byDomain
}

const referencesIn = (entries: FieldSpec[]): string[] =>
  entries.flatMap(({ $ref, fields = [] }) => [...($ref ? [$ref] : []), ...referencesIn(fields)])

function faultOf(descriptor: Descriptor): string | undefined {
  const { context, display } = descriptor
  if (!binds(descriptor)) return 'its context names no deployment or domain, so it applies to nothing'
  if (context.contract && context.eip712) return 'its context must have either contract or eip712, not both'
  for (const [key, { fields }] of Object.entries(display.formats)) {
    if (context.contract && !functionOf(key)) return `the format ${quote(key)} is not a function's signature`
    if (context.eip712 && !/^[^()]+\(.*\)$/.test(key)) {
      return `the format ${quote(key)} must be a whole type, such as Mail(address to), as ERC-7730 v2 has it`
    }
    const isDefined = (ref: string) => Object.hasOwn(display.definitions, ref.replace('$.display.definitions.', ''))
    const dangling = referencesIn(fields).find((ref) => !isDefined(ref))
    if (dangling) return `the format ${quote(key)} refers to ${quote(dangling)}, which is not defined`
  }
  return undefined
}

function loadOne(path: string, merged: Json): LoadedDescriptor {
  const descriptor = parse(descriptorSchema, merged, `${path}: descriptor`)
  const fault = faultOf(descriptor)
  if (fault) throw invalidParams(`${path}: ${fault}`)
  const { owner, contractName } = descriptor.metadata
  const name = owner && contractName?.startsWith(owner) ? contractName : [owner, contractName].filter(Boolean).join(' ')
  return {
    path,
    name: name || path.replace(/^.*\/|\.json$/g, ''),
    descriptor,
    contracts: deploymentsOf(descriptor),
    formats: Object.keys(descriptor.display.formats),
  }
}

/** Whether a file is incomplete alone, as one that only exists to be included is. */
function isPartial(merged: Json): boolean {
  const parsed = descriptorSchema.safeParse(merged)
  return !parsed.success || !binds(parsed.data)
}

/** The descriptors among the parsed files of a folder. Throws -32602 with the first bad file and its cause. */
export function loadDescriptors(files: DescriptorFile[]): LoadedDescriptor[] {
  // Files that were chosen one by one have only their names as paths, so two may share one.
  const all = files.map(({ path, json }): [string, unknown] => [normalPath(path), json])
  const byPath = new Map(all)
  const candidates = all.filter((file): file is [string, Json] => isDescriptor(file[1]))
  const included = new Set(
    candidates.flatMap(([path, { includes }]) => (typeof includes === 'string' ? [includedPath(path, includes)] : [])),
  )
  const isShared = (path: string) =>
    included.has(path) || (candidates.length > 1 && /(^|\/)ercs\/[^/]+$|(^|[/-])common-[^/]+$/.test(path))
  return candidates.flatMap(([path, json]) => {
    const merged = withIncludes(path, json, byPath)
    return isShared(path) && isPartial(merged) ? [] : [loadOne(path, merged)]
  })
}
