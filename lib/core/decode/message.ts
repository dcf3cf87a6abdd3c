import { limitsOfKind } from './limits.ts'
import type { MessageDraft, MessageReading, SigningContext } from './messages/draft.ts'
import { readText } from './messages/text.ts'
import { readTyped } from './messages/typed.ts'
import { type Payload, payloadChainId } from './payload.ts'
import { type Caution, caution, type DecodeContext } from './reading.ts'

export type { MessageReading }

/** Whether a signature could put more at stake than its limits say. */
export const hasUnknownEffects = ({ effects, unjudged }: MessageReading) =>
  effects === 'unknown' || unjudged !== undefined

/** The most that a signature gives of each asset, apart from allowances. */
export const outlaysOf = (reading: MessageReading) => [
  ...limitsOfKind([reading], 'send'),
  ...(reading.beforeFees ? [reading.beforeFees] : []),
]

const year = 366 * 24 * 60 * 60

function deadlineCautions({ deadline, shouldExpire }: MessageDraft, now: number | undefined): Caution[] {
  if (now === undefined) return []
  if (deadline !== undefined && deadline < now) return [caution("The signature's deadline has already passed.")]
  const isLasting = shouldExpire && (deadline === undefined || deadline > now + year)
  return isLasting ? [caution('This stays valid for more than a year, and can be used without asking you again.')] : []
}

const maxNamed = 5

function droppedCautions(payload: Payload): Caution[] {
  if (payload.scheme === 'eip191' || payload.dropped.length === 0) return []
  const { dropped } = payload
  const more = dropped.length > maxNamed ? ` and ${dropped.length - maxNamed} more` : ''
  const named = dropped.slice(0, maxNamed).join(', ')
  return [caution(`Dropped, and not signed, because the types do not declare them: ${named}${more}.`)]
}

/** Reads a message, or throws OPAQUE_PAYLOAD, or DOMAIN_MISMATCH for a sign-in to another site or account. */
export async function readMessage(
  payload: Payload,
  signer: SigningContext,
  context: DecodeContext,
): Promise<MessageReading> {
  const draft =
    payload.scheme === 'eip191' ? readText(payload.bytes, signer) : await readTyped(payload.typedData, signer, context)
  return {
    method: '',
    limits: [],
    beneficiaries: [],
    unexplained: [],
    trailingBytes: 0,
    children: [],
    isBuiltIn: false,
    described: true,
    effects: draft.described === false ? 'unknown' : 'known',
    summary: [],
    ...draft,
    anyChain: payloadChainId(payload) === undefined,
    cautions: [...(draft.cautions ?? []), ...deadlineCautions(draft, signer.now), ...droppedCautions(payload)],
  }
}
