import { type Address, concat, zeroAddress } from 'viem'
import { stringify } from '../../action/json.ts'
import type { CallContext } from '../decoder.ts'
import { field } from '../fields.ts'
import {
  beneficiaryNamed,
  limitNamed,
  mentionsBridging,
  namedField,
  namesDestinationChain,
  namesNoAmount,
  notSimulated,
} from '../names.ts'
import { partiesAmong } from '../parties.ts'
import { type Caution, caution, type Field, type LooseLimit, type Reading, type Rendering } from '../reading.ts'
import { type Atom, addressIn, asField, bytesOf, integerIn, leafNodes, type Node } from '../value-tree.ts'
import { type FormattedSlot, formatSlot, labelOf, otherChainOf } from './formats.ts'
import { layOut, type MatchedFormat, type Slot, undecodable } from './slots.ts'
import { lostInText, withText } from './text.ts'

type Parts = 'intent' | 'fields' | 'unexplained' | 'beneficiaries' | 'cautions' | 'children' | 'source' | 'isBuiltIn'
type Description = Pick<Reading, Parts | 'looseLimits'> & { summary: Field[]; rendering?: Rendering }

/** A built-in decoder's reading of the same call or message. `described` is false if it read only a part. */
type BuiltInReading = Pick<Reading, 'intent' | 'fields' | 'source'> & Partial<Reading> & { described?: boolean }

const maxSummary = 16

/** Only a call on this chain can be decoded. The bytes of a call for another chain stay unexplained. */
const isInnerCall = (slot: Slot, matched: MatchedFormat) =>
  slot.format === 'calldata' && otherChainOf(slot, matched) === undefined

function callIn(slot: Slot, matched: MatchedFormat) {
  const { atom, label, params } = slot
  const need = <Value>(name: string, value: Value | undefined) => {
    if (value !== undefined || !(name in params || `${name}Path` in params)) return value
    throw undecodable(matched, label, `the ${name} of the call in it is missing`)
  }
  if (atom.datum.type !== 'bytes') throw undecodable(matched, label, 'it does not hold bytes')
  const target = addressIn(slot.param('callee')?.datum)
  if (!target) throw undecodable(matched, label, 'the callee of the call in it is missing')
  const given = need('selector', slot.param('selector')?.datum)
  const selector = (given?.type === 'string' ? given.value : given ? bytesOf(given) : '0x').slice(0, 10)
  const value = need('amount', integerIn(slot.param('amount')?.datum)) ?? 0n
  if (value < 0n || !/^0x([0-9a-f]{8})?$/i.test(selector))
    throw undecodable(matched, label, 'the call in it is malformed')
  return {
    // Unless the descriptor names another sender, it is the contract that makes the call.
    account: addressIn(slot.param('spender')?.datum) ?? matched.container.to ?? target,
    target,
    value,
    calldata: concat([selector as '0x', atom.datum.value]),
  }
}

/**
 * Decodes the calls in `calldata` fields, and maps each field to its child's index. Throws if one is opaque. Children
 * that a built-in decoder has read are reused, since decoding them again would double the work at each level.
 */
async function readInnerCalls(slots: Slot[], matched: MatchedFormat, context: CallContext, known: Reading[]) {
  const children = [...known]
  const places = new Map<Slot, number>()
  let next = 0
  for (const slot of slots.filter((one) => isInnerCall(one, matched))) {
    const call = callIn(slot, matched)
    if (known.length === 0 && (call.calldata !== '0x' || call.value > 0n)) children.push(await context.inner(call))
    if (children[next]?.target !== call.target) continue
    if (call.calldata !== '0x') places.set(slot, next)
    if (call.calldata !== '0x' || call.value > 0n) next++
  }
  return { children, places }
}

/** Bridges pad a receiver to 32 bytes, or pass it as 20. */
function payeeIn({ datum }: Atom): Address | undefined {
  const isAddress = datum.type === 'address' || (datum.type === 'bytes' && /^0x(0{24})?.{40}$/.test(datum.value))
  return isAddress ? addressIn(datum) : undefined
}

/** A descriptor may hide a beneficiary, so every argument is examined. */
function partiesIn(atoms: Atom[], shown: FormattedSlot[], { name, container }: MatchedFormat) {
  // A callee already counts as the inner call's target, and a placeholder for the sender is not another party.
  const ignored = new Set(
    shown.map(({ slot, isSender }) => {
      if (slot.format === 'calldata') return slot.param('callee')
      return isSender && slot.atom.datum.type === 'address' ? slot.atom : undefined
    }),
  )
  const byName = atoms.flatMap((atom) => {
    const address = ignored.has(atom) ? undefined : payeeIn(atom)
    return address ? beneficiaryNamed(atom.name, address) : []
  })
  const isToken = ({ format, params }: Slot) =>
    format === 'tokenTicker' || /^(token|collection)$/.test(`${params.types}`)
  const byLabel = shown.flatMap(({ slot, value }) => {
    const { atom, label } = slot
    if (isToken(slot)) return []
    const address = value?.type === 'address' ? value.address : payeeIn(atom)
    if (!address || address === zeroAddress || ignored.has(atom)) return []
    const [named] = beneficiaryNamed(atom.name, address)
    return named ? [named] : beneficiaryNamed(label, address)
  })
  const tokens = shown.flatMap(({ slot }) => [
    slot.param('token'),
    slot.param('collection'),
    isToken(slot) ? slot.atom : undefined,
  ])
  // A descriptor can show an address that is packed into a number or into bytes.
  const unpacked = shown.flatMap(({ slot, value }): Atom[] =>
    value?.type === 'address' && slot.atom.datum.type !== 'address' && !isToken(slot)
      ? [{ ...slot.atom, datum: { type: 'address', value: value.address } }]
      : [],
  )
  return partiesAmong({
    name,
    atoms: [...atoms, ...unpacked],
    named: [...byName, ...byLabel],
    explained: new Set([...ignored, ...tokens]),
    own: [container.from, container.to],
    pays: Boolean(container.value),
  })
}

/** ERC-7730 does not mark a price limit, so it is recognised by its label, or less surely by its argument's name. */
function limitsIn({ slot: { atom, label, format }, value }: FormattedSlot): LooseLimit[] {
  const [kind, amount] = [limitNamed(label) ?? limitNamed(atom.name), integerIn(atom.datum)]
  if (!kind || amount === undefined || !['amount', 'tokenAmount', 'raw'].includes(format)) return []
  const asset = value?.type === 'amount' ? value.asset : undefined
  return [{ kind, amount, asset, basis: limitNamed(label) ? 'descriptor' : 'guess' }]
}

/** A descriptor may hide the destination chain, so every argument is examined. */
function deliveryCautions(
  atoms: Atom[],
  shown: FormattedSlot[],
  intent: string,
  { container }: MatchedFormat,
): Caution[] {
  const namesOtherChain = ({ name, datum }: Atom) => {
    const id = namesDestinationChain(name) ? integerIn(datum) : undefined
    // A bridge's own numbering of domains starts at zero.
    return id !== undefined && id !== BigInt(container.chainId) && (id !== 0n || /domain/i.test(name))
  }
  const crosses =
    mentionsBridging(intent) || atoms.some(namesOtherChain) || shown.some(({ elsewhere }) => elsewhere !== undefined)
  return crosses ? [notSimulated] : []
}

function intentOf({ format: { intent } }: MatchedFormat): string | undefined {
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
 * Reads a call or a message by a descriptor's format. Every value that the format does not show in full is listed too,
 * so a descriptor cannot hide one. `title` is used if the format has no intent.
 */
export async function describe(
  matched: MatchedFormat,
  title: string,
  context: CallContext,
  known?: BuiltInReading,
): Promise<Description> {
  const { slots, emptyLists } = layOut(matched)
  const formatted = slots.map((slot): FormattedSlot => {
    const elsewhere = slot.format === 'calldata' ? otherChainOf(slot, matched) : undefined
    return { slot, ...formatSlot(slot, matched), ...(elsewhere !== undefined && { elsewhere, holds: [] }) }
  })
  const shown = await withText(formatted, matched, context.lookups)
  const { children, places } = await readInnerCalls(slots, matched, context, known?.children ?? [])
  const fields = shown.map(
    (one): Field => ({
      ...namedField(labelOf(one.slot, one), one.value ?? { type: 'foreign', text: one.text }),
      integer: one.lacksUnit && !namesNoAmount(one.slot.atom.name) ? integerIn(one.slot.atom.datum) : undefined,
    }),
  )

  const leaves = leafNodes(matched.tree)
  const held = new Set<Node>([...emptyLists, ...shown.flatMap(({ holds }) => holds)])
  const leftOut = leaves.filter((leaf) => !held.has(leaf))
  // A value that a field uses without showing it, such as a placeholder for the native asset, counts as explained.
  const used = new Set<Node | undefined>(
    slots.flatMap((slot) => [
      ...(slot.atom.datum.type === 'address' || slot.format === 'enum' ? [slot.atom] : []),
      ...['token', 'collection', 'callee', 'amount', 'chainId'].map(slot.param),
    ]),
  )
  const { value = 0n } = matched.container
  const hidesValue = value > 0n && !slots.some(({ atom }) => atom.path === '@.value' && held.has(atom))
  const hiddenValue = hidesValue ? [field.amount('Value sent', 'native', value)] : []

  const atoms = leaves.filter((leaf) => leaf.kind === 'atom')
  const isKnownWhole = known !== undefined && known.described !== false
  const found = isKnownWhole ? undefined : partiesIn(atoms, shown, matched)
  const parties = [...(known?.beneficiaries ?? []), ...(found?.beneficiaries ?? [])].filter(
    ({ role, address }) => role !== 'unknown' || !known?.beneficiaries?.some((party) => party.address === address),
  )
  const beneficiaries = [...new Map(parties.map((one) => [`${one.role} ${one.address}`, one])).values()]
  const rest = isKnownWhole ? [] : leftOut
  const intent = intentOf(matched) || known?.intent || title
  // Inner calls are left out of the summary, because the card draws them as a tree.
  const summary = without(
    fields.filter((_, at) => !slots[at] || !isInnerCall(slots[at], matched)),
    known?.summary ?? [],
  )
  const elsewhere = deliveryCautions(atoms, shown, intent, matched)
  return {
    // A descriptor would title a revocation as an approval, so the built-in title is kept for it.
    intent: known?.revokes ? known.intent : intent.charAt(0).toUpperCase() + intent.slice(1),
    source: known ? `${matched.source} · ${known.source}` : matched.source,
    isBuiltIn: false,
    summary: [...summary.slice(0, maxSummary), ...(known?.summary ?? [])],
    fields: [...fields, ...without(known?.fields ?? [], fields), ...rest.filter((leaf) => used.has(leaf)).map(asField)],
    unexplained: [
      ...(known ? (known.unexplained ?? []) : hiddenValue),
      ...rest.filter((leaf) => !used.has(leaf)).map(asField),
    ],
    // A bridge's minimum is due on the other chain.
    looseLimits: known || elsewhere.length > 0 ? known?.looseLimits : shown.flatMap(limitsIn),
    beneficiaries,
    cautions: [
      ...(known?.cautions ?? []),
      ...(found?.cautions ?? []),
      ...elsewhere,
      ...(summary.length > maxSummary
        ? [caution(`This has ${fields.length} fields. “Every argument” lists them all.`)]
        : []),
    ],
    children,
    rendering: context.lookups && {
      intent,
      lines: shown.map(({ slot, text }) => ({ label: slot.label, text, child: places.get(slot) })),
      omitted: [...hiddenValue, ...leftOut.map(asField), ...shown.flatMap(lostInText)],
    },
  }
}
