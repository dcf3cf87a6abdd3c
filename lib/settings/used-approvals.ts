import { z } from '../action/zod.ts'
import { nowSeconds } from '../store/clock.ts'
import type { Reader, Writer } from '../store/database.ts'
import { storedRecord } from '../store/records.ts'

/** The deadline of each proposal that was signed on its approvers' word, by its hash. */
export const usedSchema = z.record(z.string(), z.number())

// Kept apart from the reviews so that it can go into backups: a restored profile must not honour them a second time.
const record = storedRecord('used approvals', z.strictObject({ version: z.literal(1), used: usedSchema }), {
  version: 1,
  used: {},
})

const keptSeconds = 30 * 24 * 3600

export const usedApprovals = async (reader: Reader) => (await record.get(reader)).used

export async function markApprovalsUsed(writer: Writer, more: z.output<typeof usedSchema>): Promise<void> {
  if (Object.keys(more).length === 0) return
  const all = Object.entries({ ...(await usedApprovals(writer)), ...more })
  const used = Object.fromEntries(all.filter(([, deadline]) => deadline + keptSeconds > nowSeconds()))
  await record.put(writer, { version: 1, used })
}
