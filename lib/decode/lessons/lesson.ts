import { type AbiFunction, type Address, type Hex, keccak256, stringToHex, toFunctionSelector } from 'viem'
import { address, chainId, listOf } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import type { Knowledge } from '../reading.ts'
import { functionSchema } from './abi.ts'
import { type Creation, creationSchema } from './artifact.ts'

export const contractSchema = z.strictObject({ chainId, address })
export type Contract = z.output<typeof contractSchema>

const common = { name: z.string().min(1).max(256), contracts: listOf(contractSchema, 0, 5000) }

/** Something that the owner taught. An ABI with no `contracts` applies to any address, on a development chain only. */
export const lessonSchema = z.discriminatedUnion('kind', [
  z.strictObject({ ...common, kind: z.literal('descriptor'), descriptor: z.unknown(), formats: z.array(z.string()) }),
  z.strictObject({
    ...common,
    kind: z.enum(['abi', 'signature', 'sourcify']),
    functions: listOf(functionSchema, 0, 5000),
    creation: creationSchema.optional(),
  }),
  z.strictObject({ ...common, kind: z.literal('type'), encodedType: z.string() }),
])

export type Lesson = z.output<typeof lessonSchema>

const contractKey = (chain: number, contract: Address) => `${chain} ${contract}`

const deployable = 'deployable'
const artifactKey = ({ code }: Creation) => `artifact ${keccak256(stringToHex(code))}`
const creationOf = (lesson: Lesson) => ('functions' in lesson ? lesson.creation : undefined)

/** What a lesson is looked up by, so that reading a call loads no lesson that cannot apply. */
export function keysOf(lesson: Lesson): string[] {
  const creation = creationOf(lesson)
  return [...scopeKeysOf(lesson), ...(creation ? [deployable, artifactKey(creation)] : [])]
}

function scopeKeysOf(lesson: Lesson): string[] {
  if (lesson.contracts.length > 0) return lesson.contracts.map((each) => contractKey(each.chainId, each.address))
  return 'functions' in lesson ? lesson.functions.map((item) => toFunctionSelector(item)) : ['unbound']
}

const sources: Record<Lesson['kind'], string> = {
  descriptor: 'Your descriptor',
  abi: 'Your ABI',
  signature: 'Your signature of',
  sourcify: "Sourcify's verified ABI of",
  type: 'Your trust in',
}

const sourceOf = ({ kind, name }: Lesson) => `${sources[kind]} ${name}`

type Library = {
  /** The lessons with this key, the latest first. */
  find(key: string): Promise<Lesson[]>
  /** The key of the artifact that the owner deployed a contract from. */
  artifactAt?(chainId: number, contract: Address): Promise<string | undefined>
  bundled(chainId: number, contract: Address | undefined): Promise<{ descriptor: unknown; source: string }[]>
}

/** Offline, an ABI applies to any address, as on a development chain, but unknown code is still not deployed. */
export function knowledgeOf(
  { find, bundled, artifactAt }: Library,
  chain: number,
  anyAddress: boolean,
  isDevelopment = false,
): Knowledge {
  const about = async (contract?: Address) => (contract ? find(contractKey(chain, contract)) : [])
  function matching(lesson: Lesson, selector: Hex): { item: AbiFunction; source: string }[] {
    const items = 'functions' in lesson ? lesson.functions.filter((item) => toFunctionSelector(item) === selector) : []
    return items.map((item) => ({ item, source: sourceOf(lesson) }))
  }
  return {
    chainId: chain,
    isDevelopment,
    artifacts: async () =>
      (await find(deployable)).flatMap((lesson) => {
        const creation = creationOf(lesson)
        if (!creation) return []
        // Hashed only when asked for: a folder can hold hundreds, and one of them matches.
        return [
          {
            name: lesson.name,
            source: `Your artifact ${lesson.name}`,
            creation,
            get key() {
              return artifactKey(creation)
            },
          },
        ]
      }),
    async descriptorsFor(contract) {
      const [bound, unbound, registered] = await Promise.all([
        about(contract),
        find('unbound'),
        bundled(chain, contract),
      ])
      const taught = [...bound, ...unbound].filter((lesson) => lesson.kind === 'descriptor')
      return [...taught.map((lesson) => ({ descriptor: lesson.descriptor, source: sourceOf(lesson) })), ...registered]
    },
    async functionsFor(contract, selector, deploying) {
      const artifact = deploying ?? (await artifactAt?.(chain, contract))
      const lessons = [
        ...(await about(contract)),
        ...(artifact ? await find(artifact) : []),
        ...(anyAddress ? await find(selector) : []),
      ]
      return lessons.flatMap((lesson) => matching(lesson, selector))
    },
    trustsType: async (contract, encodedType) =>
      (await about(contract)).some((lesson) => lesson.kind === 'type' && lesson.encodedType === encodedType),
  }
}
