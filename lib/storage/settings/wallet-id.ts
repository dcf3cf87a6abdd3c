import { z } from '../../core/action/zod.ts'
import { read, write } from '../database.ts'
import { storedRecord } from '../records.ts'

const idSchema = z.string().regex(/^[0-9a-f]{8}$/)
const schema = z.strictObject({ version: z.literal(1), id: idSchema.optional() })

export const bridgeRecord = storedRecord('bridge', schema, { version: 1 })

/** A random id that distinguishes this browser profile's bridge socket from another's. It is not a secret. */
export async function walletId(): Promise<string> {
  const stored = (await read(bridgeRecord.get)).id
  if (stored) return stored
  return write(async (writer) => {
    const { id = crypto.randomUUID().slice(0, 8) } = await bridgeRecord.get(writer)
    await bridgeRecord.put(writer, { version: 1, id })
    return id
  })
}
