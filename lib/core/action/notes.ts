import { maxCalls } from './action.ts'
import { listOf, uniqueLists } from './primitives.ts'
import { z } from './zod.ts'

const text = (max: number) => z.string().max(max, `must be at most ${max} characters`)

const evidence = z.strictObject({
  source: text(2000),
  version: z.union([text(256), z.number()]),
  retrieved_at: z.union([text(64), z.number()]),
  content_hash: text(256),
})

/** What a payment is for, such as an invoice's number. */
export const referenceText = z.string().trim().min(1, 'must not be empty').max(128, 'must be at most 128 characters')

const reference = z.strictObject({
  call: z
    .int()
    .min(0)
    .max(maxCalls - 1),
  text: referenceText,
})

/** A requester's explanation of its request. It is shown and journalled, but never trusted or hashed. */
export const notesSchema = z.strictObject({
  instruction: text(2000).optional(),
  explanation: text(2000).optional(),
  evidence: listOf(evidence, 0, 32).optional(),
  references: uniqueLists(maxCalls, 'is a second reference for its call')(reference, ({ call }) =>
    String(call),
  ).optional(),
})

export type Notes = z.output<typeof notesSchema>

/** Starts a reference that names a service and not an invoice. A service is honestly bought many times. */
export const servicePrefix = 'x402: '

/** A request that names no intent is given a UUID or a long hexadecimal key, which tells a person nothing. */
export const intentAsReference = (intentId: string) =>
  /^(calls:0x)?[\da-f-]{32,}$/.test(intentId) ? undefined : intentId

export const referenceOf = ({ references }: Notes, call: number) => references?.find((each) => each.call === call)?.text
