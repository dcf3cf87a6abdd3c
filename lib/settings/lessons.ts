import { type Address, keccak256, stringToHex } from 'viem'
import { stringify } from '../action/json.ts'
import { Refusal } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import { type Chain, isDevelopment } from '../chain/chain.ts'
import { bundledRegistry } from '../decode/erc7730/registry.ts'
import { keysOf, knowledgeOf, type Lesson, lessonSchema } from '../decode/lessons/lesson.ts'
import { summaryOf } from '../decode/lessons/summary.ts'
import { now } from '../store/clock.ts'
import { type LessonRow, type Reader, read, type Writer } from '../store/database.ts'
import { commit, type Scope } from './commit.ts'

const digestOf = (value: unknown) => keccak256(stringToHex(stringify(value)))

/** Teaching the same file again replaces it. Overloads share a name, and so do artifacts of different folders. */
function idOf(lesson: Lesson): string {
  const { kind, name, contracts } = lesson
  if (kind === 'descriptor') return digestOf([kind, name])
  return digestOf(
    kind === 'sourcify'
      ? [kind, contracts]
      : [kind, name, contracts, summaryOf(lesson).reads, 'creation' in lesson && lesson.creation?.code],
  )
}

function scopeOf(lessons: Pick<Lesson, 'contracts'>[]): Scope {
  if (lessons.some((lesson) => lesson.contracts.length === 0 || 'creation' in lesson)) return 'all'
  return [...new Set(lessons.flatMap(({ contracts }) => contracts.map(({ chainId }) => chainId)))]
}

export async function putLessons(writer: Writer, lessons: Lesson[], group: string): Promise<void> {
  const rows = lessons.map(
    (lesson): LessonRow => ({ version: 1, id: idOf(lesson), group, taughtAt: now(), keys: keysOf(lesson), lesson }),
  )
  await Promise.all(rows.map((row) => writer.objectStore('lessons').put(row)))
}

/** `group` names one import, such as a folder, so that it can be removed as one. */
export function teach(lessons: Lesson[], group: string): Promise<void> {
  const taught = lessons.map((lesson) => ({
    id: idOf(lesson),
    kind: lesson.kind,
    name: lesson.name,
    digest: digestOf(lesson),
  }))
  return commit({ event: 'taught', lessons: taught }, async (writer) => {
    await putLessons(writer, lessons, group)
    // The descriptor that one replaces may have applied on other chains.
    return lessons.some(({ kind }) => kind === 'descriptor') ? 'all' : scopeOf(lessons)
  })
}

export function forget(ids: string[]): Promise<void> {
  return commit({ event: 'forgotten', ids }, async (writer) => {
    const store = writer.objectStore('lessons')
    const rows = await Promise.all(ids.map((id) => store.get(id)))
    await Promise.all(ids.map((id) => store.delete(id)))
    return scopeOf(rows.flatMap((row) => (row ? [rowSchema.safeParse(row).data?.lesson ?? { contracts: [] }] : [])))
  })
}

const rowSchema = z.object({ version: z.literal(1), lesson: lessonSchema })

const latestFirst = (rows: LessonRow[]) => rows.sort((a, b) => b.taughtAt - a.taughtAt)

/** A lesson that cannot be read has no `lesson`, and can still be removed. */
export async function listLessons(reader: Reader) {
  const rows = latestFirst(await reader.objectStore('lessons').getAll())
  return rows.map((row) => ({ id: row.id, group: row.group, lesson: rowSchema.safeParse(row).data?.lesson }))
}

async function find(key: string): Promise<Lesson[]> {
  const rows = await read((reader) => reader.objectStore('lessons').index('key').getAll(key))
  const { data } = z.array(rowSchema).safeParse(latestFirst(rows))
  if (data) return data.map(({ lesson }) => lesson)
  throw new Refusal('POLICY_UNAVAILABLE', 'Something that the owner taught is damaged. It can be removed in Settings.')
}

const bundled = bundledRegistry((path) => fetch(`/${path}`).then((response) => response.json()))

const artifactAt = async (chainId: number, contract: Address) =>
  (await read((reader) => reader.objectStore('deployments').get([chainId, contract])))?.artifact

export const knowledgeOn = (chain: Chain) =>
  knowledgeOf({ find, bundled, artifactAt }, chain.id, isDevelopment(chain), isDevelopment(chain))
