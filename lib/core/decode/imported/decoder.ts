import { type Address, type Hex, toFunctionSelector } from 'viem'
import { address, bytes32, chainId, listOf } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import type { DecoderLibrary, FoundDescriptor } from '../reading.ts'
import type { ErrorLibrary } from '../revert.ts'
import { artifactKey, creationSchema, functionSchema } from './abi.ts'

export const contractSchema = z.strictObject({ chainId, address })
export type Contract = z.output<typeof contractSchema>

const common = { name: z.string().min(1).max(256), contracts: listOf(contractSchema, 0, 5000) }

const siteSchema = z.strictObject({
  origin: z.string().regex(/^https?:\/\/[^\s/]+$/, 'must be a site, such as https://app.example'),
  domainSeparator: bytes32,
  domain: z.string(),
})

/** An ABI with no `contracts` applies to any address, but only on a development chain. A type with a `site` has none. */
export const importedDecoderSchema = z.discriminatedUnion('kind', [
  z.strictObject({ ...common, kind: z.literal('descriptor'), descriptor: z.unknown(), formats: z.array(z.string()) }),
  z.strictObject({
    ...common,
    kind: z.enum(['abi', 'signature', 'sourcify']),
    functions: listOf(functionSchema, 0, 5000),
    errors: listOf(functionSchema, 0, 5000).optional(),
    creation: creationSchema.optional(),
  }),
  z.strictObject({ ...common, kind: z.literal('type'), encodedType: z.string(), site: siteSchema.optional() }),
])

export type ImportedDecoder = z.output<typeof importedDecoderSchema>

const contractKey = (chain: number, contract: Address) => `${chain} ${contract}`

const siteKey = (origin: string) => `site ${origin}`

export const siteOf = (decoder: ImportedDecoder) => (decoder.kind === 'type' ? decoder.site : undefined)

const deployable = 'deployable'
const functionsIn = (decoder: ImportedDecoder) => ('functions' in decoder ? decoder.functions : [])
const creationOf = (decoder: ImportedDecoder) => ('functions' in decoder ? decoder.creation : undefined)
const errorsIn = (decoder: ImportedDecoder) => ('functions' in decoder && decoder.errors) || []
/** An error is found whichever contract was called, since a revert passes up from inner calls. */
const errorKey = (selector: Hex) => `error ${selector}`

/** The index keys of a decoder, so that reading a call loads only the decoders that could apply to it. */
export function keysOf(decoder: ImportedDecoder): string[] {
  const creation = creationOf(decoder)
  const errors = errorsIn(decoder).map((item) => errorKey(toFunctionSelector(item)))
  return [...scopeKeysOf(decoder), ...errors, ...(creation ? [deployable, artifactKey(creation)] : [])]
}

function scopeKeysOf(decoder: ImportedDecoder): string[] {
  const site = siteOf(decoder)
  if (site) return [siteKey(site.origin)]
  if (decoder.contracts.length > 0) return decoder.contracts.map((each) => contractKey(each.chainId, each.address))
  return 'functions' in decoder ? decoder.functions.map((item) => toFunctionSelector(item)) : ['unbound']
}

const sources: Record<ImportedDecoder['kind'], string> = {
  descriptor: 'Your descriptor',
  abi: 'Your ABI',
  signature: 'Your signature of',
  sourcify: "Sourcify's verified ABI of",
  type: 'Your trust in',
}

const sourceOf = ({ kind, name }: ImportedDecoder) => `${sources[kind]} ${name}`

type DecoderStore = {
  /** The decoders with this key, the latest first. */
  find(key: string): Promise<ImportedDecoder[]>
  /** The key of the artifact that the owner deployed a contract from. */
  artifactAt?(chainId: number, contract: Address): Promise<string | undefined>
  dictionary?: DecoderLibrary['dictionary']
  bundled(chainId: number, contract: Address | undefined): Promise<FoundDescriptor[]>
}

/** `anyAddress` lets an unbound ABI apply to any contract. Only `isDevelopment` allows deploying unknown code. */
export function libraryOf(
  { find, bundled, dictionary, artifactAt }: DecoderStore,
  chain: number,
  anyAddress: boolean,
  isDevelopment = false,
): DecoderLibrary & ErrorLibrary {
  const boundTo = async (contract?: Address) => (contract ? find(contractKey(chain, contract)) : [])
  return {
    chainId: chain,
    isDevelopment,
    dictionary,
    artifacts: async () =>
      (await find(deployable)).flatMap((decoder) => {
        const creation = creationOf(decoder)
        return creation ? [{ name: decoder.name, source: `Your artifact ${decoder.name}`, creation }] : []
      }),
    async descriptorsFor(contract) {
      const [bound, unbound, registry] = await Promise.all([
        boundTo(contract),
        find('unbound'),
        bundled(chain, contract),
      ])
      const imported = [...bound, ...unbound].filter((decoder) => decoder.kind === 'descriptor')
      return [...imported.map((each) => ({ descriptor: each.descriptor, source: sourceOf(each) })), ...registry]
    },
    async functionsFor(contract, selector, deploying) {
      const artifact = deploying ?? (await artifactAt?.(chain, contract))
      const decoders = [
        ...(await boundTo(contract)),
        ...(artifact ? await find(artifact) : []),
        ...(anyAddress ? await find(selector) : []),
      ]
      return decoders.flatMap((decoder) => {
        const voucher = decoder.kind === 'sourcify' ? ('verifiedAbi' as const) : ('owner' as const)
        const items = functionsIn(decoder).filter((item) => toFunctionSelector(item) === selector)
        return items.map((item) => ({ item, source: sourceOf(decoder), voucher }))
      })
    },
    errorsFor: async (selector) =>
      (await find(errorKey(selector))).flatMap(errorsIn).filter((item) => toFunctionSelector(item) === selector),
    trustsType: async (contract, encodedType) =>
      (await boundTo(contract)).some((decoder) => decoder.kind === 'type' && decoder.encodedType === encodedType),
    trustsTypeFrom: async ({ origin, domainSeparator }, encodedType) =>
      (await find(siteKey(origin))).some(
        (decoder) =>
          decoder.kind === 'type' &&
          decoder.encodedType === encodedType &&
          decoder.site?.domainSeparator === domainSeparator,
      ),
  }
}
