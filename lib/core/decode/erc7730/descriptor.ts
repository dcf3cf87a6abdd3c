import { type AbiFunction, type Address, parseAbiItem, toFunctionSelector } from 'viem'
import { anyCaseAddress, bytes32, chainId, mustBe } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { type DecodeContext, opaque } from '../reading.ts'

// The part of ERC-7730 v2 that changes what is shown. Other keys are dropped.

// A descriptor's words become titles and labels, where a hidden character could reorder or fake what is beside it.
const words = z
  .string(mustBe('text'))
  .max(512, 'must be at most 512 characters')
  .refine((text) => !/[\p{Cc}\p{Cf}]/u.test(text), 'must have no control or invisible characters')
const literal = z.union([words, z.number(), z.boolean(), z.null()], mustBe('text, a number, true or false'))
const object = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => z.object(shape, mustBe('an object'))
const table = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value, mustBe('an object'))
const list = <Item extends z.ZodType>(item: Item) => z.array(item, mustBe('a list'))

const mapReference = z.strictObject({ map: words, keyPath: words })
const parameter = z.union([literal, list(words), mapReference], mustBe('a value, a list of values or a map reference'))

const visible = z.union(
  [
    z.enum(['always', 'never', 'optional']),
    z.strictObject({ ifNotIn: list(literal) }),
    z.strictObject({ mustMatch: list(literal) }),
  ],
  mustBe('always, never, optional, { ifNotIn } or { mustMatch }'),
)

const formatNames = [
  ...['raw', 'amount', 'tokenAmount', 'nftName', 'date', 'duration', 'unit', 'enum', 'chainId'],
  ...['addressName', 'interoperableAddressName', 'tokenTicker', 'calldata'],
]

const leaf = object({
  path: words,
  value: literal,
  label: words,
  format: z.enum(formatNames, mustBe(`one of ${formatNames.join(', ')}`)),
  params: table(parameter).refine(
    ({ decimals = 0 }) => Number.isInteger(decimals) && Number(decimals) >= 0 && Number(decimals) <= 255,
    'must have decimals from 0 to 255',
  ),
  visible,
  encryption: object({ fallbackLabel: words.optional() }),
  $ref: words,
}).partial()

export type LeafSpec = z.output<typeof leaf>
export type FieldSpec = LeafSpec & { iteration?: 'sequential' | 'bundled'; fields?: FieldSpec[] }

const entry: z.ZodType<FieldSpec> = leaf.extend({
  iteration: z.enum(['sequential', 'bundled'], mustBe('sequential or bundled')).optional(),
  fields: z.lazy(() => list(entry)).optional(),
})

const format = object({
  intent: z.union([words, table(words)], mustBe('text')).optional(),
  fields: list(entry).default([]),
})

const deployments = list(object({ chainId, address: anyCaseAddress })).optional()

export const descriptorSchema = object({
  context: object({
    contract: object({ deployments, factory: object({}).optional() }).optional(),
    eip712: object({ deployments, domain: table(literal).optional(), domainSeparator: bytes32.optional() }).optional(),
  }).default({}),
  metadata: object({
    owner: words,
    contractName: words,
    token: object({ ticker: words, decimals: z.int(mustBe('a whole number')).min(0).max(255) }),
    constants: table(literal),
    enums: table(table(words)),
    maps: table(object({ values: table(literal) })),
  })
    .partial()
    .default({}),
  display: object({ definitions: table(leaf).default({}), formats: table(format) }),
})

export type Descriptor = z.output<typeof descriptorSchema>
export type Format = z.output<typeof format>

export const deploymentsOf = ({ context }: Descriptor) => (context.contract ?? context.eip712)?.deployments ?? []

/** The function that a format's key declares, or undefined if the key is not a Solidity signature. */
export function functionOf(key: string): AbiFunction | undefined {
  const declaration: string = `function ${key.trim().replace(/\s*\(/, '(')}`
  try {
    return parseAbiItem(declaration) as AbiFunction
  } catch {
    return undefined
  }
}

/** `descriptors` caches parses for one request, because 256 inner calls could each spend 3 ms on the same one. */
export type DescriptorContext = DecodeContext & { descriptors: Map<unknown, ReturnType<typeof parseDescriptor>> }

function parseDescriptor(json: unknown, source: string) {
  const descriptor = descriptorSchema.safeParse(json).data
  if (!descriptor) {
    throw opaque(`A descriptor for this contract is damaged. The owner can remove it, or import it again. (${source})`)
  }
  const formats = descriptor.context.contract ? Object.entries(descriptor.display.formats) : []
  const functions = formats.flatMap(([key, format]) => {
    const item = functionOf(key)
    return item ? [{ selector: toFunctionSelector(item), item, format }] : []
  })
  return { descriptor, functions }
}

/** The descriptors that may apply to a contract. The caller must still check each one's binding context. */
export async function candidatesFor({ library, descriptors }: DescriptorContext, contract: Address | undefined) {
  return ((await library?.descriptorsFor(contract)) ?? []).map(({ descriptor: json, source, isBundled }) => {
    const parsed = descriptors.get(json) ?? parseDescriptor(json, source)
    descriptors.set(json, parsed)
    return { ...parsed, source, isBundled }
  })
}

export const isDeployedAt = (descriptor: Descriptor, chain: number, contract: Address | undefined) =>
  deploymentsOf(descriptor).some(({ chainId, address }) => chainId === chain && address === contract)
