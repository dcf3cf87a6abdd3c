import type { Address } from 'viem'
import { fieldValue, plainText, type Vocabulary } from '../../card/values.ts'
import type { Field, Reading } from '../../decode/reading.ts'

/** Where a line stands for an inner call, `value` has that call on one line, and `call` has its parts. */
export type Line = { label: string; value: string; call?: { intent: string; target?: Address; fields: Line[] } }

/** `unexplained` also holds what is unexplained in every inner call. */
type Lines = { intent: string; fields: Line[]; unexplained: Line[] }

function callLine(label: string, { target }: Reading, { intent, fields }: Lines): Line {
  const parts = fields.map((line) => `${line.label}: ${line.value}`).join('; ')
  return { label, value: `${intent}${target ? `, at ${target}` : ''} (${parts})`, call: { intent, target, fields } }
}

/** A described reading gives the descriptor's own intent and fields, and all else as unexplained. */
export function linesOf(vocabulary: Vocabulary, reading: Reading): Lines {
  const { rendering } = reading
  const toLine = ({ label, value }: Field): Line => ({ label, value: plainText(fieldValue(vocabulary, value)) })
  const inner = reading.children.map((child) => ({ child, lines: linesOf(vocabulary, child) }))
  const within = inner.flatMap(({ lines }) => lines.unexplained)
  const placed = new Set(rendering?.lines.map(({ child }) => child))
  const calls = inner.flatMap(({ child, lines }, at) =>
    placed.has(at) ? [] : [callLine(`Call ${at + 1}`, child, lines)],
  )
  if (!rendering) {
    const unexplained = [...reading.unexplained.map(toLine), ...within]
    return { intent: reading.intent, fields: [...reading.fields.map(toLine), ...calls], unexplained }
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
