import { type Address, keccak256, stringToHex } from 'viem'
import { type Chain, isDevelopment } from '../../chain/rpc/chain.ts'
import { stringify } from '../../core/action/json.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { z } from '../../core/action/zod.ts'
import { bundledDictionary } from '../../core/decode/dictionary.ts'
import { bundledRegistry } from '../../core/decode/erc7730/registry.ts'
import {
  type ImportedDecoder,
  importedDecoderSchema,
  keysOf,
  libraryOf,
  siteOf,
} from '../../core/decode/imported/decoder.ts'
import { summaryOf, titleOf } from '../../core/decode/imported/summary.ts'
import { now } from '../../platform/clock.ts'
import { bundledJson } from '../../platform/files.ts'
import { type Reader, read, type Writer } from '../database.ts'
import type { ImportedDecoderRow } from '../schema.ts'
import { type AffectedChains, commit } from './commit.ts'

export const digestOf = (value: unknown) => keccak256(stringToHex(stringify(value)))

/** A name is not enough to tell decoders apart: overloads share one, as do the files of two folders. */
export function idOf(decoder: ImportedDecoder): string {
  const { kind, name, contracts } = decoder
  const site = siteOf(decoder)
  if (site) return digestOf([kind, site.origin, site.domainSeparator, summaryOf(decoder).reads])
  if (kind === 'descriptor') return digestOf([kind, name, contracts, decoder.descriptor])
  return digestOf(
    kind === 'sourcify'
      ? [kind, contracts]
      : [kind, name, contracts, summaryOf(decoder).reads, 'creation' in decoder && decoder.creation?.code],
  )
}

/** Whether two descriptors are versions of one file: they have one name, and describe some of the same calls. */
export function isVersionOf(one: ImportedDecoder, other: ImportedDecoder): boolean {
  if (one.kind !== 'descriptor' || other.kind !== 'descriptor' || one.name !== other.name) return false
  const keys = new Set(keysOf(one))
  return keysOf(other).some((key) => keys.has(key)) && one.formats.some((format) => other.formats.includes(format))
}

function scopeOf(decoders: Pick<ImportedDecoder, 'contracts'>[]): AffectedChains {
  if (decoders.some((decoder) => decoder.contracts.length === 0 || 'creation' in decoder)) return 'all'
  return [...new Set(decoders.flatMap(({ contracts }) => contracts.map(({ chainId }) => chainId)))]
}

type Added = { decoder: ImportedDecoder; group: string; taughtAt: number }

/** Each replaces its own earlier versions. Decoders that are stored together never replace one another. */
async function putImportedDecoders(writer: Writer, added: Added[]) {
  const descriptors = added.map(({ decoder }) => decoder).filter(({ kind }) => kind === 'descriptor')
  for (const { id, decoder } of descriptors.length > 0 ? await listImportedDecoders(writer) : []) {
    const isReplaced = decoder && descriptors.some((each) => isVersionOf(each, decoder))
    if (isReplaced) await writer.objectStore('lessons').delete(id)
  }
  const rows = added.map(
    ({ decoder, group, taughtAt }): ImportedDecoderRow => ({
      version: 1,
      id: idOf(decoder),
      group,
      taughtAt,
      keys: keysOf(decoder),
      lesson: decoder,
    }),
  )
  await Promise.all(rows.map((row) => writer.objectStore('lessons').put(row)))
}

/** A backup lists the latest first. Of two decoders for one call the later is used, so that order is kept. */
export function putRestoredDecoders(writer: Writer, lessons: { group: string; lesson: ImportedDecoder }[]) {
  const at = now()
  return putImportedDecoders(
    writer,
    lessons.map(({ group, lesson }, index) => ({ group, decoder: lesson, taughtAt: at - index })),
  )
}

/** `group` names one import, such as a folder, so that it can be removed as one. */
export function importDecoders(decoders: ImportedDecoder[], group: string): Promise<void> {
  const taught = decoders.map((decoder) => ({
    id: idOf(decoder),
    kind: decoder.kind,
    name: titleOf(decoder),
    digest: digestOf(decoder),
  }))
  return commit({ event: 'taught', lessons: taught }, async (writer) => {
    const taughtAt = now()
    await putImportedDecoders(
      writer,
      decoders.map((decoder) => ({ decoder, group, taughtAt })),
    )
    // The descriptor that one replaces may have applied on other chains.
    return decoders.some(({ kind }) => kind === 'descriptor') ? 'all' : scopeOf(decoders)
  })
}

export function removeDecoders(ids: string[]): Promise<void> {
  const lessons: { id: string; name: string }[] = []
  return commit({ event: 'forgotten', ids, lessons }, async (writer) => {
    const store = writer.objectStore('lessons')
    const rows = await Promise.all(ids.map((id) => store.get(id)))
    await Promise.all(ids.map((id) => store.delete(id)))
    const removed = rows.flatMap((row) =>
      row ? [{ id: row.id, decoder: rowSchema.safeParse(row).data?.decoder }] : [],
    )
    lessons.push(...removed.map(({ id, decoder }) => ({ id, name: decoder ? titleOf(decoder) : 'A damaged one' })))
    return scopeOf(removed.map(({ decoder }) => decoder ?? { contracts: [] }))
  })
}

const rowSchema = z
  .object({ version: z.literal(1), lesson: importedDecoderSchema })
  .transform(({ lesson }) => ({ decoder: lesson }))

const latestFirst = (rows: ImportedDecoderRow[]) => rows.sort((a, b) => b.taughtAt - a.taughtAt)

/** A decoder that cannot be read has no `decoder`, and can still be removed. */
export async function listImportedDecoders(reader: Reader) {
  const rows = latestFirst(await reader.objectStore('lessons').getAll())
  return rows.map((row) => ({ id: row.id, group: row.group, decoder: rowSchema.safeParse(row).data?.decoder }))
}

async function find(key: string): Promise<ImportedDecoder[]> {
  const rows = await read((reader) => reader.objectStore('lessons').index('key').getAll(key))
  const { data } = z.array(rowSchema).safeParse(latestFirst(rows))
  if (data) return data.map(({ decoder }) => decoder)
  throw new Refusal('POLICY_UNAVAILABLE', 'Something that the owner taught is damaged. It can be removed in Settings.')
}

const bundled = bundledRegistry(bundledJson)
const dictionary = bundledDictionary(bundledJson)

const artifactAt = async (chainId: number, contract: Address) =>
  (await read((reader) => reader.objectStore('deployments').get([chainId, contract])))?.artifact

export const decoderLibraryFor = (chain: Chain) =>
  libraryOf({ find, bundled, dictionary, artifactAt }, chain.id, isDevelopment(chain), isDevelopment(chain))
