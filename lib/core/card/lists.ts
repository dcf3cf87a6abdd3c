import type { ListRun, ListValue, Row, Value } from './model.ts'

// An argument can take two bytes of a request, and its row would take hundreds. So the rows of a long request are
// stored as one list, which leaves out whatever a label shares with the label before it. Nothing is lost.

/** So many rows, terms or changes are stored one by one. Almost every request has fewer. */
export const maxUnfolded = 64

/** Fewer than this take less room as they are. */
const minFolded = 3

export type Item = Pick<Row, 'label' | 'value'>

/** The label of an array's next item: `prices[10]` after `prices[9]`. */
const nextLabel = (label: string) => label.replace(/\[(\d{1,9})\]$/, (_, index) => `[${Number(index) + 1}]`)

function sharedLength(one: string, other: string): number {
  let length = 0
  while (length < one.length && one[length] === other[length]) length += 1
  return length
}

function packed(value: Value): [ListRun[2], string | Value] {
  if (value.type === 'text' || value.type === 'foreign') return [value.type, value.text]
  return value.type === 'hex' ? ['hex', value.hex] : ['other', value]
}

function unpacked(type: ListRun[2], value: string | Value): Value {
  if (typeof value !== 'string') return value
  return type === 'hex'
    ? { type, hex: `0x${value.slice(2)}` }
    : { type: type === 'text' ? type : 'foreign', text: value }
}

export function listValue(items: Item[]): ListValue {
  const runs: ListRun[] = []
  let previous = ''
  for (const { label, value } of items) {
    const [[type, item], run] = [packed(value), runs.at(-1)]
    const shared = sharedLength(previous, label)
    if (run?.[2] === type && label === nextLabel(previous)) run.push(item)
    else runs.push([shared, label.slice(shared), type, item])
    previous = label
  }
  return { type: 'list', count: items.length, runs }
}

export function itemsOf({ runs }: ListValue): Item[] {
  let label = ''
  return runs.flatMap(([shared, rest, type, ...values]) =>
    values.map((value, at) => {
      label = at === 0 ? label.slice(0, shared) + rest : nextLabel(label)
      return { label, value: unpacked(type, value) }
    }),
  )
}

export const rangeLabel = (items: { label: string }[]) => `${items[0]?.label} to ${items.at(-1)?.label}`

/** Keeps the first items as they are. After those, each stretch of items that `canFold` is replaced by one. */
export function folded<Of, Folded>(items: Of[], canFold: (item: Of) => boolean, fold: (stretch: Of[]) => Folded) {
  const stretches: Of[][] = []
  let isOpen = false
  for (const [at, item] of items.entries()) {
    const fits = at >= maxUnfolded && canFold(item)
    if (fits && isOpen) stretches.at(-1)?.push(item)
    else stretches.push([item])
    isOpen = fits
  }
  return stretches.flatMap((stretch): (Of | Folded)[] => (stretch.length < minFolded ? stretch : [fold(stretch)]))
}

/** For rows that have nothing but a label and a value. */
export const foldedRows = (rows: Item[]): Row[] =>
  folded(
    rows,
    () => true,
    (stretch) => ({ label: rangeLabel(stretch), value: listValue(stretch) }),
  )
