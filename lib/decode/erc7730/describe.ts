import { stringify } from '../../action/json.ts'
import type { CallContext } from '../decoder.ts'
import { field } from '../fields.ts'
import type { Field, Reading, Rendering } from '../reading.ts'
import { formatSlot, labelOf, otherChainOf } from './formats.ts'
import { isInnerCall, readInnerCalls } from './inner-calls.ts'
import { beneficiariesIn, deliveryCautions, type Shown } from './parties.ts'
import { layOut, type Subject } from './slots.ts'
import { inWords, lostInWords } from './text.ts'
import { type Node, rawValue, tipsOf } from './tree.ts'

type Parts = 'intent' | 'fields' | 'unexplained' | 'beneficiaries' | 'cautions' | 'children' | 'source'
type Description = Pick<Reading, Parts> & { summary: Field[]; rendering?: Rendering }

/** What a built-in decoder made of the same call or message. `described` is false if it read only a part. */
type Known = Pick<Reading, 'intent' | 'fields' | 'source'> & Partial<Reading> & { described?: boolean }

const maxSummary = 16

const asField = (node: Node): Field => ({ label: node.path, value: rawValue(node) })

function intentOf({ format: { intent } }: Subject): string | undefined {
  if (typeof intent !== 'object') return intent
  return Object.entries(intent)
    .map((pair) => pair.join(': '))
    .join(', ')
}

function without(fields: Field[], others: Field[]): Field[] {
  if (fields.length === 0) return []
  const keyOf = ({ label, value }: Field) => stringify([label, value])
  const keys = new Set(others.map(keyOf))
  return fields.filter((one) => !keys.has(keyOf(one)))
}

/**
 * Reads a call or a message by a descriptor's format, and accounts for every value that the format does not show whole.
 * `title` stands in for a missing intent.
 */
export async function describe(
  subject: Subject,
  title: string,
  context: CallContext,
  known?: Known,
): Promise<Description> {
  const { slots, emptyLists } = layOut(subject)
  const formatted = slots.map((slot): Shown => {
    const elsewhere = slot.format === 'calldata' ? otherChainOf(slot, subject) : undefined
    return { slot, ...formatSlot(slot, subject), ...(elsewhere !== undefined && { elsewhere, holds: [] }) }
  })
  const shown = await inWords(formatted, subject, context.lookups)
  const { children, places } = await readInnerCalls(slots, subject, context, known?.children ?? [])
  const own = shown.map(
    (one): Field => ({ label: labelOf(one.slot, one), value: one.value ?? { type: 'foreign', text: one.text } }),
  )

  const tips = tipsOf(subject.tree)
  const held = new Set<Node>([...emptyLists, ...shown.flatMap(({ holds }) => holds)])
  const leftOut = tips.filter((tip) => !held.has(tip))
  // A token that stands for the native asset, say, is explained, though the field does not show which address it was.
  const used = new Set<Node | undefined>(
    slots.flatMap((slot) => [
      ...(slot.atom.datum.type === 'address' || slot.format === 'enum' ? [slot.atom] : []),
      ...['token', 'collection', 'callee', 'amount', 'chainId'].map(slot.param),
    ]),
  )
  const { value = 0n } = subject.container
  const hidesValue = value > 0n && !slots.some(({ atom }) => atom.path === '@.value' && held.has(atom))
  const hiddenValue = hidesValue ? [field.amount('Value sent', 'native', value)] : []

  const atoms = tips.filter((tip) => tip.kind === 'atom')
  const isKnownWhole = known !== undefined && known.described !== false
  const gainers = [...(known?.beneficiaries ?? []), ...(isKnownWhole ? [] : beneficiariesIn(atoms, shown))]
  const beneficiaries = [...new Map(gainers.map((one) => [`${one.role} ${one.address}`, one])).values()]
  const rest = isKnownWhole ? [] : leftOut
  const intent = intentOf(subject) || known?.intent || title
  // The card draws inner calls as a tree.
  const face = without(
    own.filter((_, at) => !slots[at] || !isInnerCall(slots[at], subject)),
    known?.summary ?? [],
  )
  return {
    // A descriptor calls an approval of nothing an approval.
    intent: known?.intent.startsWith('Revoke') ? known.intent : intent.charAt(0).toUpperCase() + intent.slice(1),
    source: known ? `${subject.source} · ${known.source}` : subject.source,
    summary: [...face.slice(0, maxSummary), ...(known?.summary ?? [])],
    fields: [...own, ...without(known?.fields ?? [], own), ...rest.filter((tip) => used.has(tip)).map(asField)],
    unexplained: [
      ...(known ? (known.unexplained ?? []) : hiddenValue),
      ...rest.filter((tip) => !used.has(tip)).map(asField),
    ],
    beneficiaries,
    cautions: [
      ...(known?.cautions ?? []),
      ...deliveryCautions(atoms, shown, intent, subject),
      ...(face.length > maxSummary ? [`This has ${own.length} fields. “Every argument” lists them all.`] : []),
    ],
    children,
    rendering: context.lookups && {
      intent,
      lines: shown.map(({ slot, text }) => ({ label: slot.label, text, child: places.get(slot) })),
      omitted: [...hiddenValue, ...leftOut.map(asField), ...shown.flatMap(lostInWords)],
    },
  }
}
