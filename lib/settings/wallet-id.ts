import { z } from '../action/zod.ts'
import { read, write } from '../store/database.ts'
import { storedRecord } from '../store/records.ts'

const schema = z.strictObject({
  version: z.literal(1),
  id: z
    .string()
    .regex(/^[0-9a-f]{8}$/)
    .optional(),
})

export const bridgeRecord = storedRecord('bridge', schema, { version: 1 })

/** Tells this browser profile's socket from another's. It is random, public, and guards nothing. */
export async function walletId(): Promise<string> {
  const stored = (await read(bridgeRecord.get)).id
  if (stored) return stored
  return write(async (writer) => {
    const { id = crypto.randomUUID().slice(0, 8) } = await bridgeRecord.get(writer)
    await bridgeRecord.put(writer, { version: 1, id })
    return id
  })
}
