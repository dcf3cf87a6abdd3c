import type { Address } from 'viem'
import { partyLabels } from '../../core/card/parties.ts'
import { type DisplayContext, fieldValue, plainText } from '../../core/card/values.ts'
import { field } from '../../core/decode/fields.ts'
import type { Field, Reading } from '../../core/decode/reading.ts'

/** For an inner call, `value` is a one-line summary of the call, and `call` has its parts. */
export type Line = { label: string; value: string; call?: { intent: string; target?: Address; fields: Line[] } }

/** `unexplained` includes the unexplained fields of every inner call. */
type Lines = { intent: string; fields: Line[]; unexplained: Line[] }

function callLine(label: string, { target }: Reading, { intent, fields }: Lines): Line {
  const parts = fields.map((line) => `${line.label}: ${line.value}`).join('; ')
  return { label, value: `${intent}${target ? `, at ${target}` : ''} (${parts})`, call: { intent, target, fields } }
}

/** What a decoder found inside an argument, such as the recipient in a route's bytes, and that no field shows. */
function packedFields({ beneficiaries, summary = [], fields, target }: Reading): Field[] {
  const shown = new Set(fields.flatMap(({ value }) => (value.type === 'address' ? [value.address] : [])))
  const parties = beneficiaries
    .filter(({ address, isRemote }) => isRemote || (!shown.has(address) && address !== target))
    .map(({ role, label = partyLabels[role], address }) => field.address(label, address))
  return [
    ...parties,
    ...summary.filter(({ label, isBuiltIn }) => isBuiltIn && !fields.some((each) => each.label === label)),
  ]
}

/** With an ERC-7730 descriptor, the intent and fields are the descriptor's, and whatever it omits is `unexplained`. */
export function linesOf(display: DisplayContext, reading: Reading): Lines {
  const { rendering } = reading
  const toLine = ({ label, value }: Field): Line => ({ label, value: plainText(fieldValue(display, value)) })
  const inner = reading.children.map((child) => ({ child, lines: linesOf(display, child) }))
  const within = inner.flatMap(({ lines }) => lines.unexplained)
  const placed = new Set(rendering?.lines.map(({ child }) => child))
  const calls = inner.flatMap(({ child, lines }, at) =>
    placed.has(at) ? [] : [callLine(`Call ${at + 1}`, child, lines)],
  )
  if (!rendering) {
    const unexplained = [...reading.unexplained.map(toLine), ...within]
    return {
      intent: reading.intent,
      fields: [...[...packedFields(reading), ...reading.fields].map(toLine), ...calls],
      unexplained,
    }
  }
  return {
    intent: rendering.intent,
    fields: rendering.lines.map(({ label, text, child = -1 }) => {
      const call = inner[child]
      if (!call) return { label, value: text }
      // ERC-7730 shows a call that has no descriptor as its bytes.
      return { ...callLine(label, call.child, call.lines), ...(!call.child.rendering && { value: text }) }
    }),
    unexplained: [...rendering.omitted.map(toLine), ...calls, ...within],
  }
}
