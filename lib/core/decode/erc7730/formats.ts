import type { DescriptorFieldFormat } from '@ethereum-sourcify/clear-signing'
import { type Address, zeroAddress } from 'viem'
import { type Asset, isUnlimited, toAsset } from '../../action/asset.ts'
import { chainNames } from '../chain-names.ts'
import type { FieldValue } from '../reading.ts'
import { type Atom, addressIn, integerIn, rawValue } from '../value-tree.ts'
import { type MatchedFormat, metadataAt, parameterValue, type Slot, undecodable } from './slots.ts'

// ERC-7730's field formats. "The library" is @ethereum-sourcify/clear-signing, which writes values as text.

/** One validated number or address for the library to write, with every parameter given as a literal. */
export type Phrase = Pick<DescriptorFieldFormat, 'format' | 'params'> & { value: string }

export type Formatted = {
  /** The typed value that the card draws. Without it, the card draws the library's text. */
  value?: FieldValue
  /** The input for the library. Without it, the text is `value` written plainly. */
  phrase?: Phrase
  /** The arguments that `value` shows in full, and that therefore need no listing as unexplained. */
  holds: Atom[]
  /** The descriptor's word for an amount past its threshold, such as "All". */
  beyond?: string
  /** Set where the address is a placeholder that the contract replaces with the sender. */
  isSender?: true
  /** Set for a number that may be an amount of a token that the descriptor does not name. */
  lacksUnit?: boolean
  /** An amount's token. */
  token?: { address: Address; chainId: number }
  /** The id of the chain that the value belongs to, if that is not the request's chain. */
  elsewhere?: bigint
}

export type FormattedSlot = Formatted & { slot: Slot }

type Formatter = (slot: Slot, matched: MatchedFormat) => Formatted

const text = (words: string): FieldValue => ({ type: 'text', text: words })
const foreign = (words: string): FieldValue => ({ type: 'foreign', text: words })
const ifOfType = (atom: Atom | undefined, type: Atom['datum']['type']) => (atom?.datum.type === type ? [atom] : [])

const raw: Formatter = ({ atom }) => ({
  value: rawValue(atom),
  holds: [atom],
  lacksUnit: atom.datum.type === 'integer',
})

function numberOf({ atom, label }: Slot, matched: MatchedFormat): bigint {
  const number = integerIn(atom.datum)
  if (number === undefined) throw undecodable(matched, label, 'it does not hold a number')
  return number
}

/** The library misplaces the point in a negative number, so one is shown as it is. */
function numeric(formatter: (number: bigint, slot: Slot, matched: MatchedFormat) => Partial<Formatted>): Formatter {
  return (slot, matched) => {
    const number = numberOf(slot, matched)
    if (number < 0n) return { value: text(`${number} base units`), holds: ifOfType(slot.atom, 'integer') }
    const { holds = [], ...formatted } = formatter(number, slot, matched)
    return { ...formatted, holds: [...ifOfType(slot.atom, 'integer'), ...holds] }
  }
}

function isListed(address: Address, slot: Slot, name: string, matched: MatchedFormat): boolean {
  return [slot.params[name] ?? []].flat().some((one) => addressIn(parameterValue(matched, one)?.datum) === address)
}

function wordsParam({ params }: Slot, name: string, matched: MatchedFormat): string | undefined {
  const given = params[name]
  const words = typeof given === 'string' && given.startsWith('$.') ? metadataAt(matched.descriptor, given) : given
  return typeof words === 'string' ? words : undefined
}

export function otherChainOf(slot: Slot, { container }: MatchedFormat): bigint | undefined {
  const chainId = integerIn(slot.param('chainId')?.datum)
  return chainId === BigInt(container.chainId) ? undefined : chainId
}

const tokenAmount = numeric((amount, slot, matched) => {
  const given = slot.param('threshold')?.datum
  // A 160-bit threshold in hex looks like an address, and was parsed as one.
  const threshold = given?.type === 'address' ? BigInt(given.value) : integerIn(given)
  const isBeyond = threshold !== undefined && amount >= threshold
  const message = wordsParam(slot, 'message', matched) ?? 'Unlimited'
  const common = { beyond: isBeyond ? message : undefined, elsewhere: otherChainOf(slot, matched) }
  const phrase = (params: Phrase['params']): Phrase => ({
    format: 'tokenAmount',
    value: `${amount}`,
    params: { ...params, ...(isBeyond && { threshold: '0', message }) },
  })
  if ((slot.params.token ?? slot.params.tokenPath) === '$.metadata.token') {
    const { to } = matched.container
    const value: FieldValue = to
      ? { type: 'amount', asset: toAsset('erc20', to), amount }
      : text(`${amount} base units`)
    return { ...common, value, phrase: phrase({ token: '$.metadata.token' }) }
  }

  const atom = slot.param('token')
  const address = addressIn(atom?.datum)
  if (!atom || !address) {
    return { ...common, value: text(`${amount} base units`), phrase: phrase({ token: zeroAddress }), lacksUnit: true }
  }
  const isNative = isListed(address, slot, 'nativeCurrencyAddress', matched)
  const asset: Asset = isNative ? 'native' : toAsset('erc20', address)
  const { elsewhere } = common
  const chainId = elsewhere === undefined ? matched.container.chainId : Number(elsewhere)
  return {
    ...common,
    value:
      elsewhere === undefined
        ? { type: 'amount', asset, amount }
        : text(`${amount} base units of ${isNative ? 'the native asset' : address} on chain ${elsewhere}`),
    phrase: phrase({ token: address, chainId, nativeCurrencyAddress: isNative ? address : undefined }),
    ...(!isNative && { holds: ifOfType(atom, 'address'), token: { address, chainId } }),
  }
})

function named(format: 'addressName' | 'tokenTicker'): Formatter {
  return (slot, matched) => {
    const { atom, label, params } = slot
    // A whole `bytes32` or a string may be an address on a non-EVM chain, so it is shown raw.
    if (!atom.isSlice && (atom.datum.type === 'bytes' || atom.datum.type === 'string')) return raw(slot, matched)
    const address = addressIn(atom.datum)
    if (!address) throw undecodable(matched, label, 'it does not hold an address')
    if (isListed(address, slot, 'senderAddress', matched)) return { value: text('Sender'), holds: [], isSender: true }
    const elsewhere = otherChainOf(slot, matched)
    const sources = Array.isArray(params.sources) ? (params.sources as ('local' | 'ens')[]) : undefined
    return {
      value: elsewhere === undefined ? { type: 'address', address } : text(`${address} on chain ${elsewhere}`),
      phrase: { format, value: address, params: { sources, chainId: Number(elsewhere ?? 0) } },
      holds: ifOfType(atom, 'address'),
      elsewhere,
    }
  }
}

const enumeration: Formatter = (slot, matched) => {
  const { atom, label, params } = slot
  const key = `${atom.datum.type === 'bool' ? atom.datum.value : (integerIn(atom.datum) ?? atom.datum.value)}`
  const choices = Object.entries(Object(metadataAt(matched.descriptor, `${params.$ref}`)))
  const [, words] = choices.find(([one]) => one.toLowerCase() === key.toLowerCase()) ?? []
  if (typeof words !== 'string')
    throw undecodable(matched, label, 'it holds a choice that the descriptor does not list')
  const isUnique = choices.filter(([, other]) => other === words).length === 1
  return { value: foreign(words), holds: isUnique ? [...ifOfType(atom, 'integer'), ...ifOfType(atom, 'bool')] : [] }
}

const formatters: Record<string, Formatter> = {
  tokenAmount,
  addressName: named('addressName'),
  interoperableAddressName: named('addressName'),
  tokenTicker: named('tokenTicker'),
  enum: enumeration,
  amount: numeric((amount) => ({
    value: { type: 'amount', asset: 'native', amount },
    phrase: { format: 'amount', value: `${amount}` },
  })),
  nftName: numeric((id, slot) => {
    const atom = slot.param('collection')
    const collection = addressIn(atom?.datum)
    return {
      value: collection ? { type: 'amount', asset: toAsset('erc721', collection, id), amount: 1n } : text(`#${id}`),
      phrase: { format: 'nftName', value: `${id}`, params: { collection } },
    }
  }),
  date: numeric((number, { params }) => {
    const encoding = params.encoding === 'blockheight' ? 'blockheight' : 'timestamp'
    const phrase: Phrase = { format: 'date', value: `${number}`, params: { encoding } }
    if (encoding === 'blockheight') return { value: text(`Block ${number}`), phrase }
    // The library writes NaN for a time that a Date cannot hold.
    const isDate = number < 8_640_000_000_000n
    return { value: { type: 'time', seconds: number }, phrase: isDate ? phrase : undefined }
  }),
  duration: numeric((seconds) => ({ phrase: { format: 'duration', value: `${seconds}` } })),
  unit: numeric((number, slot, matched) => {
    const { decimals = 0, prefix } = slot.params
    const params = { base: wordsParam(slot, 'base', matched), decimals: Number(decimals), prefix: prefix === true }
    return { phrase: { format: 'unit', value: `${number}`, params } }
  }),
  chainId: numeric((id, _, { container }) => ({
    value: text(`Chain ${id}${chainNames[Number(id)] ? ` (${chainNames[Number(id)]})` : ''}`),
    phrase: { format: 'chainId', value: `${id}` },
    elsewhere: id === BigInt(container.chainId) ? undefined : id,
  })),
}

/** Throws OPAQUE_PAYLOAD where the value is not of the kind that its format takes. */
export function formatSlot(slot: Slot, matched: MatchedFormat): Formatted {
  if (slot.encryption) return { value: foreign(slot.encryption.fallbackLabel ?? '[Encrypted]'), holds: [] }
  return (formatters[slot.format] ?? raw)(slot, matched)
}

/** Adds the descriptor's word for a huge amount, such as "All", to the label, unless the card shows that same word. */
export function labelOf({ label, ordinal }: Slot, { beyond, value }: Formatted): string {
  const isSaid = beyond === 'Unlimited' && value?.type === 'amount' && isUnlimited(value.amount)
  return `${label}${ordinal}${beyond === undefined || isSaid ? '' : ` (${beyond})`}`
}
