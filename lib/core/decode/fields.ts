import type { Address, Hex } from 'viem'
import type { Asset } from '../action/asset.ts'
import type { Field } from './reading.ts'

/** One constructor for each kind of value. */
export const field = {
  address: (label: string, address: Address): Field => ({ label, value: { type: 'address', address } }),
  amount: (label: string, asset: Asset, amount: bigint): Field => ({ label, value: { type: 'amount', asset, amount } }),
  asset: (label: string, asset: Asset): Field => ({ label, value: { type: 'asset', asset } }),
  time: (label: string, seconds: bigint): Field => ({ label, value: { type: 'time', seconds } }),
  deadline: (label: string, seconds: bigint): Field => ({ label, value: { type: 'time', seconds }, role: 'deadline' }),
  bytes: (label: string, hex: Hex): Field => ({ label, value: { type: 'bytes', hex } }),
  text: (label: string, text: string | bigint | number): Field => ({ label, value: { type: 'text', text: `${text}` } }),
  flag: (label: string, flag: boolean): Field => ({ label, value: { type: 'text', text: flag ? 'Yes' : 'No' } }),
  foreign: (label: string, text: string): Field => ({ label, value: { type: 'foreign', text } }),
}

/** The fields of each item of a list. With several items the labels are numbered, so that a diff can pair them. */
export function numbered<Item>(items: readonly Item[], fieldsOf: (item: Item) => Field[]): Field[] {
  return items.flatMap((item, index) =>
    fieldsOf(item).map(({ label, value }) => ({ label: items.length > 1 ? `${label} ${index + 1}` : label, value })),
  )
}

export function signatureFields({ v, r, s }: { v: number; r: Hex; s: Hex }): Field[] {
  return [field.text('Signature v', v), field.bytes('Signature r', r), field.bytes('Signature s', s)]
}

export const trailingFields = (hex: Hex): Field[] => (hex === '0x' ? [] : [field.bytes('Trailing bytes', hex)])

export const asBuiltIn = (summary: Field[] | undefined) => summary?.map((one): Field => ({ ...one, isBuiltIn: true }))
