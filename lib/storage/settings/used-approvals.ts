import { z } from '../../core/action/zod.ts'
import { nowSeconds } from '../../platform/clock.ts'
import type { Reader, Writer } from '../database.ts'
import { storedRecord } from '../records.ts'

/** Maps the hash of each proposal whose second approvals have been used to that proposal's deadline. */
export const usedSchema = z.record(z.string(), z.number())

// Backups hold no reviews, so this is a record of its own: a restored wallet must not accept an approval twice.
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
