import type { Address } from 'viem'
import type { Asset } from '../action/asset.ts'
import type { Field, Reading } from '../decode/reading.ts'
import { fieldRow } from './breakdown.ts'
import type { Row } from './model.ts'
import type { Vocabulary } from './values.ts'
import { textRow } from './values.ts'

/** What the card's own rows already show. */
type Said = { amounts: { asset: Asset; amount: bigint }[]; parties: Address[] }

/** A label such as "On behalf of" says more than the card's own "Recipient", so that row stays. */
const plainParty = /^_?(to|dst|recipient|receiver|spender)$/i

function repeats({ label, value }: Field, { amounts, parties }: Said): boolean {
  if (value.type === 'amount')
    return amounts.some(({ asset, amount }) => asset === value.asset && amount === value.amount)
  return value.type === 'address' && plainParty.test(label) && parties.includes(value.address)
}

export const isBuiltIn = ({ source }: Reading) => source.startsWith('Built-in ') || source === 'Plain text'

/** A descriptor, an ABI or a requester can name a field like one of the card's own rows, so theirs are drawn apart. */
export function summaryRows(vocabulary: Vocabulary, reading: Reading & { described?: boolean }, said: Said): Row[] {
  const isUndescribed = reading.described === false
  return (reading.summary ?? []).flatMap((field): Row[] => {
    const row = fieldRow(vocabulary, field)
    if (field.isOwn || (isBuiltIn(reading) && !isUndescribed)) return [row]
    if (isUndescribed)
      return [
        {
          ...row,
          wordedBy: 'Fields as the requester named them',
          remarks: [{ text: 'field of the message', tone: 'plain' }],
        },
      ]
    return repeats(field, said) ? [] : [{ ...row, wordedBy: `${reading.source} names these fields` }]
  })
}

/** Whether this is the card's own row of one of these names, and not a field that someone else named so. */
export const isOwnRow = ({ label, wordedBy }: Row, ...labels: string[]) => !wordedBy && labels.includes(label)

export const isSignerRow = (row: Row) => isOwnRow(row, 'From', 'Signed by')

export const sourceRow = (readings: Reading[]): Row =>
  textRow('Read by', [...new Set(readings.map(({ source }) => source))].join(', '))
