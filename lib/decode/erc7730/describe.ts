import type { ExternalDataProvider } from '@ethereum-sourcify/clear-signing'
import { stringify } from '../../action/json.ts'
import type { CallContext } from '../decoder.ts'
import { field } from '../fields.ts'
import type { Field, FieldValue, Reading, Rendering } from '../reading.ts'
import { formatSlot, labelOf, otherChainOf } from './formats.ts'
import { isInnerCall, readInnerCalls } from './inner-calls.ts'
import { beneficiariesIn, deliveryCautions, type Shown } from './parties.ts'
import { layOut, type Subject } from './slots.ts'
import { type Node, rawValue, tipsOf } from './tree.ts'
import { wordsFor } from './wording.ts'

type Parts = 'intent' | 'fields' | 'unexplained' | 'beneficiaries' | 'cautions' | 'children' | 'source'
export type Description = Pick<Reading, Parts> & { summary: Field[]; rendering?: Rendering }

/** What a built-in decoder made of the same call or message. `described` is false if it read only a part. */
export type Known = Pick<Reading, 'intent' | 'fields' | 'source'> & Partial<Reading> & { described?: boolean }

const maxSummary = 16

const asField = (node: Node): Field => ({ label: node.path, value: rawValue(node) })

function plainly(value: FieldValue): string {
  if (value.type === 'address') return value.address
  if (value.type === 'time') return `Never (${value.seconds})`
  return value.type === 'bytes' ? value.hex : 'text' in value ? value.text : ''
}

/** Without lookups nothing will be rendered as text, so only what has no typed value is put into words. */
async function inWords(shown: Shown[], subject: Subject, lookups: ExternalDataProvider | undefined) {
  const listed = new Set<string>()
  const resolveToken = async (chainId: number, address: string) => {
    const token = (await lookups?.resolveToken?.(chainId, address)) ?? null
    if (token) listed.add(`${chainId} ${address}`)
    return token
  }
  const phrased = shown.flatMap((one) => (one.phrase && (lookups || !one.value) ? [{ one, phrase: one.phrase }] : []))
  const phrases = phrased.map(({ phrase }) => phrase)
  const words = await wordsFor(phrases, subject, { ...lookups, resolveToken })
  const byField = new Map(phrased.map(({ one }, index) => [one, words[index]]))
  return shown.map((one) => ({
    ...one,
    text: byField.get(one) ?? (one.value ? plainly(one.value) : ''),
    isUnlisted: !!one.token && !listed.has(`${one.token.chainId} ${one.token.address.toLowerCase()}`),
  }))
}

type Worded = Awaited<ReturnType<typeof inWords>>[number]

/** What a line of text loses that the card's typed value keeps. */
function lostInWords({ slot, beyond, token, isUnlisted }: Worded): Field[] {
  const label = slot.label + slot.ordinal
  return [
    ...(beyond === undefined ? [] : [{ label: `${label} (${beyond}) in base units`, value: rawValue(slot.atom) }]),
    ...(token && isUnlisted ? [field.text(`${label} is in base units of`, token.address)] : []),
  ]
}

function intentOf({ format: { intent } }: Subject): string | undefined {
  if (typeof intent !== 'object') return intent
  return Object.entries(intent)
    .map((pair) => pair.join(': '))
    .join(', ')
}

/** The card has its own rows for beneficiaries and limits, and a tree for inner calls. */
function isOnCard({ label, value }: Field, { beneficiaries = [], limits = [] }: Partial<Reading>): boolean {
  if (value.type === 'amount')
    return limits.some(({ asset, amount }) => asset === value.asset && amount === value.amount)
  const isPlainLabel = /^(to|recipient|receiver|spender)( [\d.]+)?$/i.test(label)
  return value.type === 'address' && isPlainLabel && beneficiaries.some(({ address }) => address === value.address)
}

function without(fields: Field[], others: Field[], keyOf: (field: Field) => unknown): Field[] {
  if (fields.length === 0) return []
  const keys = new Set(others.map((one) => stringify(keyOf(one))))
  return fields.filter((one) => !keys.has(stringify(keyOf(one))))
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
  const face = own.filter((one, at) => {
    const slot = slots[at]
    return !(slot && isInnerCall(slot, subject)) && !isOnCard(one, { ...known, beneficiaries })
  })
  return {
    // A descriptor calls an approval of nothing an approval.
    intent: known?.intent.startsWith('Revoke') ? known.intent : intent.charAt(0).toUpperCase() + intent.slice(1),
    source: known ? `${subject.source} · ${known.source}` : subject.source,
    summary: [
      ...face.slice(0, maxSummary),
      ...without(known?.summary ?? [], face.slice(0, maxSummary), (one) => one.value),
    ],
    fields: [
      ...own,
      ...without(known?.fields ?? [], own, (one) => one),
      ...rest.filter((tip) => used.has(tip)).map(asField),
    ],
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
