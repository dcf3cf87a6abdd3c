import { z } from '../../../core/action/zod.ts'
import { removeArchived } from '../../../inbox/archiving.ts'
import { readPayments } from '../../../portfolio/payments.ts'
import { read } from '../../../storage/database.ts'
import { minAgeDays, planArchive } from '../../../storage/journal/archive.ts'
import { exportPage, installationFingerprint } from '../../../storage/journal/export.ts'
import { listGroups } from '../../../storage/journal/list.ts'
import { readCsvPage, readTimeline } from '../../../storage/journal/page.ts'
import { guarded, noParams, query } from '../message.ts'

const seq = z.int().min(0)
const page = z.strictObject({ after: seq.optional() })

export const journalMessages = {
  'journal.list': query(
    'unlocked',
    z.strictObject({ search: z.string().max(500, 'must be at most 500 characters'), before: seq.optional() }),
    ({ search, before }) => listGroups(search, before),
  ),
  'journal.timeline': query('unlocked', z.strictObject({ of: z.union([z.string(), seq]) }), ({ of }) =>
    readTimeline(of),
  ),
  'journal.key': query('unlocked', noParams, async () => ({ fingerprint: await installationFingerprint() })),
  'journal.export': query('unlocked', page.extend({ through: seq.optional() }), ({ after, through }) =>
    exportPage(after, through),
  ),
  'journal.exportCsv': query('unlocked', page, ({ after }) => readCsvPage(after)),
  'payments.export': query('unlocked', z.strictObject({ after: z.string().optional() }), ({ after }) =>
    readPayments(after),
  ),
  'journal.archives': query('unlocked', noParams, () => read((reader) => reader.objectStore('archives').getAll())),
  'journal.planArchive': query(
    'unlocked',
    z.strictObject({ days: z.int().min(minAgeDays) }),
    async ({ days }) => (await planArchive(days)) ?? null,
  ),
  // It removes evidence, so it needs as much as showing a key does.
  'journal.archive': guarded('password', z.strictObject({ checkpoint: z.string().max(4096) }), ({ checkpoint }) =>
    removeArchived(checkpoint),
  ),
}
