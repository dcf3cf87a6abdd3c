import type { Address } from 'viem'
import { type Asset, tokenOf } from '../action/asset.ts'
import type { Notes } from '../action/notes.ts'
import type { Field, Reading } from '../decode/reading.ts'
import { inDetails } from './lines.ts'
import { foldedRows } from './lists.ts'
import type { Breakdown, Row } from './model.ts'
import { type CardContext, partyRemarks } from './parties.ts'
import { addressValue, type DisplayContext, fieldValue, foreign, isNever, textRow } from './values.ts'

function fieldRow(display: DisplayContext, { label, value }: Field): Row {
  return { label, value: fieldValue(display, value) }
}

export function breakdownOf(display: DisplayContext, reading: Reading): Breakdown {
  const { intent, source, target, method, fields, unexplained, children } = reading
  const rows: Row[] = [
    ...(target ? [{ label: 'Target', value: addressValue(display, target) }] : []),
    ...(method ? [{ label: 'Method', value: foreign(method) }] : []),
    ...foldedRows(fields.map((field) => fieldRow(display, field))),
    ...foldedRows(unexplained.map((field) => fieldRow(display, field))).map(
      (row): Row => ({ ...row, remarks: [{ text: 'unexplained', tone: 'caution' }] }),
    ),
  ]
  return { title: intent, source, rows, children: children.map((child) => breakdownOf(display, child)) }
}

type AlreadyShown = { amounts: { asset: Asset; amount: bigint }[]; parties: Address[] }

function repeats({ role, value }: Field, { amounts, parties }: AlreadyShown): boolean {
  if (value.type === 'amount')
    return amounts.some(({ asset, amount }) => tokenOf(asset) === tokenOf(value.asset) && amount === value.amount)
  return value.type === 'address' && role === 'party' && parties.includes(value.address)
}

/** A party of unknown role has no row of its own, so the field that holds it says whether the owner knows it. */
function strangerRemarks(context: CardContext, { beneficiaries }: Reading, { value }: Field): Pick<Row, 'remarks'> {
  if (value.type !== 'address' || context.directory.has(value.address)) return {}
  const isParty = beneficiaries.some(({ role, address }) => role === 'unknown' && address === value.address)
  return isParty ? { remarks: partyRemarks(context, value.address) } : {}
}

const timeOf = ({ value }: Field) => value.type === 'time' && !isNever(value.seconds) && { time: Number(value.seconds) }

/** A descriptor, an ABI or a requester could label a field like one of the wallet's rows, so theirs get `wordedBy`. */
export function summaryRows(
  display: CardContext,
  reading: Reading & { described?: boolean },
  alreadyShown: AlreadyShown,
): Row[] {
  const isUndescribed = reading.described === false
  return (reading.summary ?? []).flatMap((field): Row[] => {
    const row = { ...fieldRow(display, field), ...strangerRemarks(display, reading, field), ...timeOf(field) }
    if (field.role === 'message') return [{ ...row, role: 'message' }]
    // The calls that it wraps say what a Safe's transaction does, and its hashes are only for comparing.
    const isDigest = field.value.type === 'bytes' && reading.children.length > 0
    if (field.isBuiltIn || (reading.isBuiltIn && !isUndescribed)) return isDigest ? inDetails(row) : [row]
    if (isUndescribed) {
      const remarks = [{ text: 'field of the message', tone: 'plain' as const }, ...(row.remarks ?? [])]
      return [{ ...row, wordedBy: 'Fields as the requester named them', remarks }]
    }
    return repeats(field, alreadyShown) ? [] : [{ ...row, wordedBy: `${reading.source} names these fields` }]
  })
}

/** The first view names the source unless the wallet itself read the amounts, or one of `shown` has named it already. */
export function sourceRows(readings: Reading[], shown: Row[]): Row[] {
  const row: Row = {
    ...textRow('Read by', [...new Set(readings.map(({ source }) => source))].join(', ')),
    role: 'source',
  }
  const isNamed = readings.length === 1 && shown.some(({ wordedBy, role }) => wordedBy || role === 'voucher')
  const isOwnReading = ({ isBuiltIn, voucher, limits }: Reading) =>
    isBuiltIn || (!voucher && limits.length > 0 && limits.every((limit) => !('basis' in limit && limit.basis)))
  return isNamed || readings.every(isOwnReading) ? inDetails(row) : [row]
}

export function noteRows({ instruction, explanation, references = [], evidence = [] }: Notes): Row[] {
  return [
    ...(instruction ? [{ label: 'Instruction', value: foreign(instruction) }] : []),
    ...(explanation ? [{ label: 'Explanation', value: foreign(explanation) }] : []),
    ...references.map(({ call, text }) => ({ label: `Reference of call ${call + 1}`, value: foreign(text) })),
    ...evidence.map(({ source, version, retrieved_at, content_hash }, index) => ({
      label: `Evidence ${index + 1}`,
      value: foreign(`${source}\nversion ${version}, retrieved ${retrieved_at}\n${content_hash}`),
    })),
  ]
}
