import { invalidParams } from '../../core/action/rpc-error.ts'
import { now } from '../../platform/clock.ts'
import { read } from '../database.ts'
import type { ArchiveRow } from '../schema.ts'
import { installationFingerprint, keptHashOf, latestArchive } from './export.ts'
import { lastRow, readRow } from './rows.ts'
import { type Checkpoint, readCheckpoint } from './verify/chain.ts'

// Where the journal may be cut for an archive. inbox/archiving.ts removes what the archive holds.

/** Recent entries cannot be removed at all, so nothing can hide what has just happened by archiving it. */
export const minAgeDays = 30

/** Removing an archive's entries is one database transaction, during which no review can move on. */
const maxEntries = 100_000

const isOlderThan = (days: number, at: number) => at <= now() - days * 24 * 3600_000

export type ArchivePlan = { through: number; entries: number; until: string; isPartial: boolean }

/** The next archive: the entries that are so many days old and in no archive yet, if there are any. */
export async function planArchive(days: number): Promise<ArchivePlan | undefined> {
  const [archive, last] = await read((reader) => Promise.all([latestArchive(reader), lastRow(reader)]))
  const after = archive?.through ?? 0
  let [low, high, at] = [after, Math.min(last?.seq ?? 0, after + maxEntries), 0]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    const row = await readRow(middle)
    if (row && isOlderThan(days, row.at)) [low, at] = [middle, row.at]
    else high = middle - 1
  }
  const entries = low - after
  return entries > 0
    ? { through: low, entries, until: new Date(at).toISOString(), isPartial: entries === maxEntries }
    : undefined
}

const notAnArchive = (cause: string) =>
  invalidParams(`${cause} Nothing was removed. Save a new archive, and choose that file.`)

/**
 * Throws unless `line` is the checkpoint of a file that holds every entry that would be removed. The page has checked
 * that the saved file leads to this line. `previous` is the archive that the file continues.
 */
export async function requireArchive(line: string): Promise<{ checkpoint: Checkpoint; previous?: ArchiveRow }> {
  const checkpoint = await readCheckpoint(line).catch(() => undefined)
  if (!checkpoint || checkpoint.fingerprint !== (await installationFingerprint())) {
    throw notAnArchive('This wallet did not sign the file.')
  }
  const [previous, row] = await Promise.all([read(latestArchive), readRow(checkpoint.through)])
  if (checkpoint.through <= (previous?.through ?? 0)) throw notAnArchive("The file's entries are archived already.")
  if (checkpoint.keptHash !== (await keptHashOf(previous)))
    throw notAnArchive('The file was saved before the last archive.')
  if (row?.hash !== checkpoint.hash) throw notAnArchive('The file does not match the journal.')
  if (!isOlderThan(minAgeDays, row.at)) throw notAnArchive(`The file has entries of the last ${minAgeDays} days.`)
  return { checkpoint, previous }
}
