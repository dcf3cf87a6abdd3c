import { z } from '../../../core/action/zod.ts'
import { exportPage, installationFingerprint } from '../../../storage/journal/export.ts'
import { listGroups } from '../../../storage/journal/list.ts'
import { readCsvPage, readTimeline } from '../../../storage/journal/page.ts'
import { noParams, query } from '../message.ts'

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
  'journal.export': query('unlocked', page, ({ after }) => exportPage(after)),
  'journal.exportCsv': query('unlocked', page, ({ after }) => readCsvPage(after)),
}
