import {
  type AbiFunction,
  type AbiParameter,
  type Address,
  type Hex,
  isAddressEqual,
  keccak256,
  toFunctionSelector,
  toFunctionSignature,
} from 'viem'
import { readJson } from '../../chain/rpc/transport.ts'
import { quote } from '../../core/action/parse.ts'
import { anyCaseAddress } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { errorsOf, functionsOf, parseSignature } from '../../core/decode/imported/abi.ts'
import { now } from '../../platform/clock.ts'
import type { LookUpAnswer } from '../../storage/look-up-cache.ts'
import { isPublicServer } from '../../storage/settings/look-ups.ts'

// The client of Sourcify's API v2, for verified contracts, and of its signature database, for selectors.

const publicSignatures = 'https://api.4byte.sourcify.dev'

const timeoutMs = 15_000
const maxReplyMiB = 2
const maxCandidates = 64
const defaultPauseMs = 60_000
const maxPauseMs = 3_600_000

/** A requester may be told the message, so it names no server and quotes none. `said` is the server's own text. */
export class LookUpFailure extends Error {
  readonly said: string | undefined
  /** How long the server wants to be left alone. */
  readonly pauseMs: number | undefined

  constructor(message: string, { said, pauseMs }: { said?: string; pauseMs?: number } = {}) {
    super(message)
    this.said = said
    this.pauseMs = pauseMs
  }
}

const unreadable = () => new LookUpFailure("Sourcify's answer could not be read.")
export const tooSlow = () => new LookUpFailure('Sourcify did not answer in time.')
export const tooLarge = () => new LookUpFailure("Sourcify's answer is too large.")

/** Retry-After is a number of seconds, or a date. */
function pauseOf({ status, headers }: Response): number | undefined {
  if (status !== 429) return undefined
  const after = headers.get('retry-after') ?? ''
  const ms = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now()
  return ms > 0 ? Math.min(ms, maxPauseMs) : defaultPauseMs
}

/** A redirect is not followed, because it could take the question to a server that the owner did not choose. */
const anonymous = { credentials: 'omit', referrerPolicy: 'no-referrer', redirect: 'error', cache: 'no-store' } as const

async function download(url: string) {
  try {
    const response = await fetch(url, { ...anonymous, signal: AbortSignal.timeout(timeoutMs) })
    return { response, json: await readJson(response, maxReplyMiB) }
  } catch (error) {
    const isLate = error instanceof DOMException && error.name === 'TimeoutError'
    throw isLate ? tooSlow() : new LookUpFailure('Sourcify could not be reached.')
  }
}

const errorReply = z.object({ customCode: z.string(), message: z.string() }).partial()

/** Gives undefined if the server knows nothing of what was asked. `read` may throw at what it cannot read. */
async function get<Found>(server: string, path: string, read: (body: unknown) => Found): Promise<Found | undefined> {
  // A stored server may have a query or a fragment, which would swallow the path.
  const base = server.replace(/[?#].*/, '').replace(/\/+$/, '')
  const { response, json } = await download(base + path)
  if (!response.ok) {
    const { customCode, message } = errorReply.safeParse(json?.body).data ?? {}
    if (response.status === 404 || customCode === 'unsupported_chain') return undefined
    const extras = { said: message && quote(message, 200), pauseMs: pauseOf(response) }
    throw new LookUpFailure(`Sourcify answered with error ${response.status}.`, extras)
  }
  if (!json) throw tooLarge()
  try {
    return read(json.body)
  } catch (error) {
    throw error instanceof LookUpFailure ? error : unreadable()
  }
}

/** A contract's author chooses its names, and a card must not let one pass for a sentence of the wallet's. */
const isName = (text = '') => /^[A-Za-z_$][\w$]{0,79}$/.test(text)

function withPlainName({ name, ...parameter }: AbiParameter): AbiParameter {
  const components = 'components' in parameter && { components: parameter.components.map(withPlainName) }
  return { ...parameter, ...components, ...(isName(name) && { name }) }
}

const withPlainNames = (items: AbiFunction[]) =>
  items.filter(({ name }) => isName(name)).map((item) => ({ ...item, inputs: item.inputs.map(withPlainName) }))

const contractReply = z.object({
  match: z.string(),
  chainId: z.union([z.string(), z.number()]).transform(String),
  address: anyCaseAddress,
  abi: z.array(z.unknown()).max(5000).nullish(),
  compilation: z.object({ name: z.string() }).nullish(),
  runtimeBytecode: z.object({ onchainBytecode: z.templateLiteral(['0x', z.string()]).nullish() }).nullish(),
  proxyResolution: z.object({ implementations: z.array(z.object({ address: anyCaseAddress })).nullish() }).nullish(),
})

type VerifiedContract = LookUpAnswer & { codeHash?: Hex; implementations: Address[] }

/** `also` is the field that gives the result its `codeHash`, or its `implementations`. */
export function fetchContract(
  server: string,
  { chainId, address }: { chainId: number; address: Address },
  also: 'runtimeBytecode.onchainBytecode' | 'proxyResolution',
) {
  return get(server, `/v2/contract/${chainId}/${address}?fields=abi,compilation,${also}`, (body): VerifiedContract => {
    const { abi, compilation, runtimeBytecode, proxyResolution, ...about } = contractReply.parse(body)
    if (about.chainId !== `${chainId}` || !isAddressEqual(about.address, address))
      throw new LookUpFailure('Sourcify answered about another contract.')
    const code = runtimeBytecode?.onchainBytecode
    return {
      name: compilation && isName(compilation.name) ? compilation.name : address,
      functions: withPlainNames(functionsOf(abi ?? [], 'abi')),
      errors: withPlainNames(errorsOf(abi ?? [], 'abi')),
      codeHash: code ? keccak256(code) : undefined,
      implementations: (proxyResolution?.implementations ?? []).map((each) => each.address),
    }
  })
}

const candidates = z.array(z.object({ name: z.string() })).max(maxCandidates)

/** For a selector that it does not know, the database gives null or an empty list. */
const signaturesReply = z.object({
  ok: z.literal(true),
  result: z.object({ function: z.record(z.string(), candidates.nullable()) }),
})

/** Anyone can add to the database, so an entry counts only if it is a bare signature that hashes to the selector. */
function functionOf(signature: string, selector: Hex): AbiFunction[] {
  if (signature.length > 4096) return []
  try {
    const item = parseSignature(signature)
    return toFunctionSignature(item) === signature && toFunctionSelector(item) === selector ? [item] : []
  } catch {
    return []
  }
}

/** Sourcify keeps its signatures on a host of their own. An owner's own server is asked for them itself. */
export function fetchSignatures(server: string, selector: Hex): Promise<AbiFunction[] | undefined> {
  const path = `/signature-database/v1/lookup?function=${selector}&filter=true`
  return get(isPublicServer(server) ? publicSignatures : server, path, (body) => {
    const names = (signaturesReply.parse(body).result.function[selector] ?? []).map(({ name }) => name)
    return withPlainNames([...new Set(names)].flatMap((name) => functionOf(name, selector)))
  })
}
