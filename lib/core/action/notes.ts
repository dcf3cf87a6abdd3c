import { listOf } from './primitives.ts'
import { z } from './zod.ts'

const text = (max: number) => z.string().max(max, `must be at most ${max} characters`)

const evidence = z.strictObject({
  source: text(2000),
  version: z.union([text(256), z.number()]),
  retrieved_at: z.union([text(64), z.number()]),
  content_hash: text(256),
})

/** A requester's explanation of its request. It is shown and journalled, but never trusted or hashed. */
export const notesSchema = z.strictObject({
  instruction: text(2000).optional(),
  explanation: text(2000).optional(),
  evidence: listOf(evidence, 0, 32).optional(),
})

export type Notes = z.output<typeof notesSchema>
