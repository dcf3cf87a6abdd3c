import type { MessageReading, Signer } from './messages/draft.ts'
import { readText } from './messages/text.ts'
import { readTyped } from './messages/typed.ts'
import { type Payload, payloadChainId } from './payload.ts'
import type { DecodeContext } from './reading.ts'

export type { MessageReading }

/** A type that the owner trusts counts as described, and is no better understood for that. */
export const hasUnknownEffects = ({ described, cautions }: MessageReading) =>
  !described || cautions.some((caution) => caution.startsWith('Effects unknown'))

const maxNamed = 5

function droppedCautions(payload: Payload): string[] {
  if (payload.scheme === 'eip191' || payload.dropped.length === 0) return []
  const { dropped } = payload
  const more = dropped.length > maxNamed ? ` and ${dropped.length - maxNamed} more` : ''
  return [
    `Dropped, and not signed, because the types do not declare them: ${dropped.slice(0, maxNamed).join(', ')}${more}.`,
  ]
}

/** Reads a message, or throws OPAQUE_PAYLOAD, or DOMAIN_MISMATCH for a sign-in to another site or account. */
export async function readMessage(payload: Payload, signer: Signer, context: DecodeContext): Promise<MessageReading> {
  const draft =
    payload.scheme === 'eip191' ? readText(payload.bytes, signer) : await readTyped(payload.typedData, signer, context)
  const isLate = draft.deadline !== undefined && signer.now !== undefined && draft.deadline < signer.now
  return {
    method: '',
    limits: [],
    beneficiaries: [],
    unexplained: [],
    trailingBytes: 0,
    children: [],
    described: true,
    summary: [],
    ...draft,
    anyChain: payloadChainId(payload) === undefined,
    cautions: [
      ...(draft.cautions ?? []),
      ...(isLate ? ["The signature's deadline has already passed."] : []),
      ...droppedCautions(payload),
    ],
  }
}
