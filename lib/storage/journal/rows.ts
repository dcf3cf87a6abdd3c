import { zeroHash } from 'viem'
import { type Reader, read, type Writer } from '../database.ts'
import { deflate, inflate } from '../deflate.ts'
import type { JournalPack, JournalRow, Link, PackedRow } from '../schema.ts'

// The entries of a review repeat one another, so once it has ended they are compressed together, as one pack. Each
// leaves a row that names its pack. Whoever reads through this file gets the same lines either way.

export const isPacked = (row: JournalRow | PackedRow): row is PackedRow => 'pack' in row

/** The newest entry's place in the chain. */
export async function lastRow(reader: Reader): Promise<Link | undefined> {
  const row = (await reader.objectStore('journal').openCursor(null, 'prev'))?.value
  if (!row || !isPacked(row)) return row
  const pack = await reader.objectStore('packs').get(row.pack)
  if (!pack) throw new Error("The journal's last entry is missing.")
  return pack.last
}

/** The rows of a review or a proposal as they are stored: its pack, and the rows that are not in it. */
export type StoredRows = { pack?: JournalPack; loose: JournalRow[] }

export async function storedRowsOf(reader: Reader, review: string): Promise<StoredRows> {
  const [pack, rows] = await Promise.all([
    reader.objectStore('packs').index('review').get(review),
    reader.objectStore('journal').index('review').getAll(review),
  ])
  return { pack, loose: rows.flatMap((row) => (isPacked(row) ? [] : row)) }
}

const unpack = async ({ rows }: JournalPack): Promise<JournalRow[]> => JSON.parse(await inflate(rows))

/** Stands for an entry whose pack is damaged. The page says that it cannot be shown, and an export has a gap there. */
const lostRow = (seq: number, pack?: JournalPack): JournalRow => ({
  seq,
  at: pack?.last.at ?? 0,
  review: pack?.review,
  hash: zeroHash,
  line: '',
})

export async function rowsIn({ pack, loose }: StoredRows): Promise<JournalRow[]> {
  return pack ? [...(await unpack(pack).catch(() => pack.seqs.map((seq) => lostRow(seq, pack)))), ...loose] : loose
}

/** `stored` must have a row. It throws if the pack that it would replace is damaged. */
export async function packOf(review: string, { pack, loose }: StoredRows): Promise<JournalPack> {
  const rows = [...(pack ? await unpack(pack) : []), ...loose]
  const [first, last] = [rows[0], rows.at(-1)]
  if (!first || !last) throw new Error('There is nothing to pack.')
  const { seq, at, hash } = last
  const seqs = rows.map((row) => row.seq)
  return {
    version: 1,
    seq: first.seq,
    review,
    seqs,
    last: { seq, at, hash },
    rows: await deflate(JSON.stringify(rows)),
  }
}

export async function putPack(writer: Writer, pack: JournalPack, loose: JournalRow[]): Promise<void> {
  const marks = loose.map(async ({ seq }) => writer.objectStore('journal').put({ seq, pack: pack.seq }))
  await Promise.all([...marks, writer.objectStore('packs').put(pack)])
}

const pageRows = 500
/** Well under the size limit of an extension message. */
const pageCharacters = 4_000_000

/** The rows that follow entry `after`, as far as entry `through`, and the cursor of the `next` page if there is more. */
export async function readRows(after = 0, through = Number.POSITIVE_INFINITY) {
  const { stored, packs, isLast } = await read(async (reader) => {
    const stored: (JournalRow | PackedRow)[] = []
    let [characters, isLast] = [0, true]
    for await (const { value } of reader.objectStore('journal').iterate(IDBKeyRange.lowerBound(after, true))) {
      if (value.seq > through) break
      isLast = stored.length < pageRows && characters <= pageCharacters
      if (!isLast) break
      stored.push(value)
      characters += isPacked(value) ? 0 : value.line.length
    }
    const keys = [...new Set(stored.filter(isPacked).map(({ pack }) => pack))]
    const packs = await Promise.all(keys.map(async (key) => reader.objectStore('packs').get(key)))
    return { stored, packs: new Map(packs.flatMap((pack) => (pack ? [[pack.seq, pack]] : []))), isLast }
  })
  const unpacked = new Map<number, JournalRow[]>()
  async function resolve({ seq, pack: key }: PackedRow): Promise<JournalRow> {
    const pack = packs.get(key)
    if (pack && !unpacked.has(key)) unpacked.set(key, await rowsIn({ pack, loose: [] }))
    return unpacked.get(key)?.find((row) => row.seq === seq) ?? lostRow(seq, pack)
  }
  const rows: JournalRow[] = []
  let characters = 0
  for (const each of stored) {
    if (characters > pageCharacters) break
    const row = isPacked(each) ? await resolve(each) : each
    rows.push(row)
    characters += row.line.length
  }
  return { rows, next: isLast && rows.length === stored.length ? undefined : rows.at(-1)?.seq }
}

export const readRow = async (seq: number): Promise<JournalRow | undefined> => (await readRows(seq - 1, seq)).rows[0]
