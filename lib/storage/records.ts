import { codes, RpcError } from '../core/action/rpc-error.ts'
import type { z } from '../core/action/zod.ts'
import type { Reader, Writer } from './database.ts'
import type { RecordName } from './schema.ts'

/** A stored document with a default. One that is present but unreadable is an error, and is not replaced by the default. */
export function storedRecord<Value>(
  name: RecordName,
  schema: z.ZodType<Value>,
  initial: NoInfer<Value>,
  wayOut = 'Restore a backup in Settings.',
) {
  return {
    async get(reader: Reader): Promise<Value> {
      const stored = await reader.objectStore('records').get(name)
      if (stored === undefined) return initial
      const parsed = schema.safeParse(stored)
      if (parsed.success) return parsed.data
      throw new RpcError(codes.internal, `Countersign's stored ${name} cannot be read. ${wayOut}`)
    },
    async put(writer: Writer, value: Value): Promise<void> {
      await writer.objectStore('records').put(value, name)
    },
  }
}
