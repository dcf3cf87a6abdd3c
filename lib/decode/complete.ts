import { type Hex, size } from 'viem'
import type { CallInput, Draft } from './decoder.ts'
import { sends } from './effects.ts'
import { field, trailingFields } from './fields.ts'
import type { Reading } from './reading.ts'

/** Adds what all calls share to what a decoder, a descriptor or an ABI made of one. */
export function complete(
  draft: Draft,
  { target, value }: CallInput,
  { method, source }: Pick<Reading, 'method' | 'source'>,
  trailing: Hex,
): Reading {
  const { payment, limits = [], beneficiaries = [], unexplained = [], cautions = [], children = [] } = draft
  const pays = value > 0n
  const strayValue = 'This call also sends the native asset to the contract, which its function has no use for.'
  return {
    intent: draft.intent,
    target,
    method,
    fields: [...(pays ? [field.amount(payment?.label ?? 'Value sent', 'native', value)] : []), ...draft.fields],
    summary: draft.summary,
    limits: [...(pays ? [sends('native', value, payment?.exact ?? true)] : []), ...limits],
    beneficiaries,
    unexplained: [...unexplained, ...trailingFields(trailing)],
    trailingBytes: size(trailing),
    cautions: [...cautions, ...(pays && !payment ? [strayValue] : [])],
    source,
    children,
  }
}
