import { compactSignatureToSignature, type Hex, parseCompactSignature, serializeSignature } from 'viem'
import { domainName } from '../action/hash.ts'
import { toJson } from '../action/json.ts'
import { messageSchema } from '../action/message.ts'
import { type Notes, notesSchema } from '../action/notes.ts'
import { parse } from '../action/parse.ts'
import { bytes, chainId, lowerHex } from '../action/primitives.ts'
import { policyChangeSchema, proposalSchema } from '../action/proposal.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { parsePersonalMessage, parseTypedData } from '../decode/payload.ts'
import { type ApprovalRequest, requestTermsOf, typedDataOf } from './approval-request.ts'
import type { Approval } from './safeguards.ts'

// The requests and approvals that an owner and the approvers exchange, as files or as pasted text.

const maxLength = 4 * 2 ** 20
const maxSignatures = 64

const pretty = (value: unknown) => `${JSON.stringify(toJson(value), null, 2)}\n`

/** Writes plain EIP-712 data, which any wallet can sign. The extra `countersign` member is not signed. */
export function writeRequest(request: ApprovalRequest, notes: Notes): string {
  const payload = 'payload' in request ? { ...request.payload, dropped: undefined } : undefined
  return pretty({ ...typedDataOf(request), countersign: { version: 1, payload, notes } })
}

const payloadSchema = z.discriminatedUnion('scheme', [
  z.object({ scheme: z.literal('eip191'), bytes }),
  z.object({ scheme: z.literal('eip712'), typedData: z.unknown() }),
])

const requestSchema = z.object({
  primaryType: z.enum(['Proposal', 'Message', 'PolicyChange']),
  domain: z.strictObject({ name: z.literal(domainName), version: z.literal('1'), chainId }),
  message: z.unknown(),
  countersign: z
    .object({
      version: z.literal(1, 'is that of a newer Countersign. Update, then try again'),
      payload: z.unknown().optional(),
      notes: notesSchema.optional(),
    })
    .optional(),
})

function requireSmall(text: string): void {
  if (text.trim() === '') throw invalidParams('Paste the text, or choose its file.')
  if (text.length > maxLength) throw invalidParams('This is over 4 MB, which no request or approval is.')
}

const unquoted = (text: string) => text.replace(/^(?:[^\S\n]*>)+/gm, '')

/** Finds the JSON in pasted text. Mail and chat add words, code fences, ">" quoting and non-breaking spaces. */
function jsonWithin(text: string): unknown {
  const rest = unquoted(text).replace(/^.*?(?=\{\s*")/s, '')
  let [json, depth] = ['', 0]
  for (const [token] of rest.matchAll(/"(?:[^"\\]|\\.)*"|[{}]|[^"{}\s]+/g)) {
    json += token
    depth += Number(token === '{') - Number(token === '}')
    if (depth === 0) break
  }
  try {
    return z.looseObject({}).parse(JSON.parse(json))
  } catch {
    throw invalidParams(
      text.includes('primaryType')
        ? 'This request is cut short, or its lines or quotes were changed on the way. Ask for it as a file.'
        : 'This is not a request for approval.',
    )
  }
}

function approvalRequestIn({ primaryType, message, countersign }: z.output<typeof requestSchema>): ApprovalRequest {
  if (primaryType === 'Proposal') return { proposal: parse(proposalSchema, message, 'request.message') }
  if (primaryType === 'PolicyChange') return { change: parse(policyChangeSchema, message, 'request.message') }
  const given = parse(payloadSchema, countersign?.payload, 'request.countersign.payload')
  return {
    message: parse(messageSchema, message, 'request.message'),
    payload: given.scheme === 'eip191' ? parsePersonalMessage(given.bytes) : parseTypedData(given.typedData, 'v4'),
  }
}

/** Ignores the file's `types`, and rebuilds the data to sign from its values, so a file cannot choose the types. */
export function readRequest(text: string): { request: ApprovalRequest; notes: Notes } {
  requireSmall(text)
  if (text.includes('countersign-approval') && !text.includes('primaryType')) {
    throw invalidParams('This is an approval, not a request. Add it to the request that it answers.')
  }
  const read = parse(requestSchema, jsonWithin(text), 'request')
  const request = approvalRequestIn(read)
  if (requestTermsOf(request).chainId !== read.domain.chainId)
    throw invalidParams('request.domain: names another chain')
  return { request, notes: read.countersign?.notes ?? {} }
}

export const writeApproval = (hash: Hex, approval: Approval) =>
  pretty({ format: 'countersign-approval', version: 1, hash, ...approval })

function fromShortForm(hex: Hex): Hex[] {
  try {
    return [serializeSignature(compactSignatureToSignature(parseCompactSignature(hex)))]
  } catch {
    return []
  }
}

/**
 * Every run of hex that could be a signature, in an approval file or another wallet's output, even across line breaks.
 * The caller finds the real ones by recovering their signers. A run of 64 bytes is read as EIP-2098's short form.
 */
export function possibleSignatures(text: string): Hex[] {
  requireSmall(text)
  const prefixed = unquoted(text)
    .replace(/\s+/g, '')
    .matchAll(/(?<=0x)(?=([0-9a-f]{128,130}))/gi)
  const bare = text.matchAll(/(?<![0-9a-z])([0-9a-f]{128,130})(?![0-9a-z])/gi)
  const runs = [...new Set([...prefixed, ...bare].map(([, digits]) => lowerHex(`0x${digits}`)))]
  if (runs.length > maxSignatures) throw invalidParams(`Add at most ${maxSignatures} signatures at once.`)
  return runs.flatMap((run) => [...(run.length === 132 ? [run] : []), ...fromShortForm(run.slice(0, 130) as Hex)])
}
