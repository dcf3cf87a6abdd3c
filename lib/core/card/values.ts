import { type Address, formatUnits } from 'viem'
import { type Asset, assetParts, isUnlimited, isUnlimitedIn, type Supplies } from '../action/asset.ts'
import type { Units } from '../decode/messages/draft.ts'
import type { FieldValue, TokenFacts } from '../decode/reading.ts'
import type { Directory } from '../policy/directory.ts'
import { itemsOf } from './lists.ts'
import type { AddressValue, AmountValue, Row, Value } from './model.ts'

export type Currency = { symbol: string; decimals: number }

/** What turns addresses and base units into names and amounts, on one chain. */
export type DisplayContext = {
  currency: Currency
  directory: Directory
  tokens: ReadonlyMap<Address, TokenFacts>
  supplies?: Supplies
  units?: Units
}

export const text = (words: string): Value => ({ type: 'text', text: words })
export const foreign = (words: string): Value => ({ type: 'foreign', text: words })
export const textRow = (label: string, words: string | number): Row => ({ label, value: text(String(words)) })

/** Writes an amount exactly, with the whole part in groups of three digits. */
export function formatAmount(amount: bigint | number, decimals = 0): string {
  const [whole = '', fraction] = formatUnits(BigInt(amount), decimals).split('.')
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, ',')
  return fraction ? `${grouped}.${fraction}` : grouped
}

export const formatPercent = (bps: number) => `${(bps / 100).toFixed(2)}%`

/** Contracts write a huge time to mean that something never ends. Any time after the year 9999 counts as one. */
export const isNever = (seconds: bigint | number) => seconds > 253_402_300_799n

export function formatTime(seconds: bigint | number): string {
  if (isNever(seconds)) return 'Never'
  return `${new Date(Number(seconds) * 1000).toISOString().slice(0, 19).replace('T', ' ')} UTC`
}

export function addressValue({ directory }: Pick<DisplayContext, 'directory'>, address: Address): AddressValue {
  return { type: 'address', address, name: directory.get(address)?.name }
}

/** A token's symbol and decimals, from a list if one has it, and otherwise from the contract. */
export function unitOf({ currency, directory, tokens }: DisplayContext, asset: Asset) {
  const parts = assetParts(asset)
  if (parts.standard === 'native') return { ...currency, unlisted: undefined }
  const listing = directory.get(parts.contract)
  const { symbol, decimals } = listing?.token ?? tokens.get(parts.contract) ?? {}
  return { symbol: symbol ?? listing?.name, decimals, unlisted: listing ? undefined : parts.contract }
}

export function isDebt({ tokens }: DisplayContext, asset: Asset): boolean {
  const parts = assetParts(asset)
  return parts.standard === 'erc20' && tokens.get(parts.contract)?.links?.debtOf !== undefined
}

export function amountValue(display: DisplayContext, asset: Asset, amount: bigint): AmountValue {
  const known = display.units?.[asset]
  if (known) return { type: 'amount', number: formatAmount(amount, known.decimals), unit: known.symbol }
  const { symbol, decimals, unlisted } = unitOf(display, asset)
  const parts = assetParts(asset)
  const value = (number: string, unit: string): AmountValue => ({ type: 'amount', number, unit, unlisted })
  if (parts.standard === 'erc721' || parts.standard === 'erc1155') {
    const name = symbol ?? 'NFT'
    if (parts.id !== undefined) return value(formatAmount(amount), `${name} #${parts.id}`)
    return isUnlimited(amount) ? value('All', `${name} items`) : value(formatAmount(amount), `${name} of any id`)
  }
  if (decimals !== undefined) return value(formatAmount(amount, decimals), symbol ?? 'tokens')
  return value(formatAmount(amount), symbol ? `base units of ${symbol}` : 'base units')
}

/** Like `amountValue`, for an upper limit such as an allowance, where a huge number reads as "Unlimited". */
export function ceilingValue(display: DisplayContext, asset: Asset, amount: bigint): AmountValue {
  const value = amountValue(display, asset, amount)
  const parts = assetParts(asset)
  const isCollection = (parts.standard === 'erc721' || parts.standard === 'erc1155') && parts.id === undefined
  if (!isUnlimitedIn(display.supplies, asset, amount) || isCollection) return value
  return { ...value, number: 'Unlimited', unit: value.unit.replace(/^base units( of )?/, '') || 'tokens' }
}

/** Shows an argument in full, so that two different arguments never look the same. */
export function fieldValue(display: DisplayContext, value: FieldValue): Value {
  switch (value.type) {
    case 'address':
      return addressValue(display, value.address)
    case 'amount': {
      const exact = amountValue(display, value.asset, value.amount)
      if (!isUnlimited(value.amount)) return exact
      const ceiling = ceilingValue(display, value.asset, value.amount)
      return { ...ceiling, unit: `${ceiling.unit} (${value.amount} base units)` }
    }
    case 'asset': {
      const parts = assetParts(value.asset)
      return parts.standard === 'native' ? text(display.currency.symbol) : addressValue(display, parts.contract)
    }
    case 'time':
      return text(isNever(value.seconds) ? `Never (${value.seconds})` : formatTime(value.seconds))
    case 'bytes':
      return { type: 'hex', hex: value.hex }
    default:
      return value
  }
}

/** A value on one line, for a terminal or a comparison. The caller must escape any untrusted text in it. */
export function plainText(value: Value): string {
  switch (value.type) {
    case 'address':
      return value.name ? `${value.name} ${value.address}` : value.address
    case 'amount':
      return `${value.number} ${value.unit}${value.unlisted ? ` (unlisted token ${value.unlisted})` : ''}`
    case 'hex':
      return value.hex
    case 'list':
      return itemsOf(value)
        .map((item) => `${item.label}: ${plainText(item.value)}`)
        .join('; ')
    default:
      return value.text
  }
}
