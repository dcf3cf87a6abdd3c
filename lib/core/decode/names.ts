import { type Address, zeroAddress } from 'viem'
import { type Beneficiary, caution, type Field, type FieldValue, type LooseLimit } from './reading.ts'

// An ABI, a descriptor or an EIP-712 type gives names but no meanings. These functions guess a meaning from a name
// once, while decoding, so that the policy and the card never have to read a label.

const recipients =
  /^(to|dst|dest|guy|payee)(address|addr|account|es|s)?$|recipient|receiver|beneficiar|onbehalf|refund|newowner|destination(address|account)|^destination$/
const sentTo = /^for$|(send|mint|pay|transfer|sweep|withdraw|deposit|credit)\w*to$|withdraw(al)?addr|depositowner/
const tokens = /(token|asset)s?(in|out)?(address|addr|id)?$/
const spenders = /spender|operator|authorized/
const delegates = /delegatee|^delegate$/

export const namesToken = (name: string) => tokens.test(name.toLowerCase().replace(/[^a-z]/g, ''))

/** Guesses from an argument's name whether its address is a recipient or a spender. Zero usually means the sender. */
export function beneficiaryNamed(name: string, address: Address): Beneficiary[] {
  const word = name.toLowerCase().replace(/[^a-z]/g, '')
  if (address === zeroAddress || namesToken(name)) return []
  if (recipients.test(word) || sentTo.test(word)) return [{ role: 'recipient', address }]
  if (delegates.test(word)) return [{ role: 'spender', address, label: 'Delegate' }]
  return spenders.test(word) ? [{ role: 'spender', address }] : []
}

/** A name that says more, such as "On behalf of", is not a plain party, so the card keeps its row. */
const plainParty = /^_?(to|dst|recipient|receiver|spender)$/i

/** Who gets a call's proceeds. The receiver of a fee or a refund is often zero because there is none. */
const isPayeeName = (name: string) => /(^|\.)_?(to|dst|(dst)?(recipient|receiver)|beneficiary)$/i.test(name)

/** A field whose label comes from outside the wallet, with the role that the label suggests. */
export function namedField(label: string, value: FieldValue): Field {
  if (value.type === 'time' && /deadline$/i.test(label)) return { label, value, role: 'deadline' }
  if (value.type === 'address' && value.address === zeroAddress && isPayeeName(label))
    return { label, value, role: 'zeroPayee' }
  if (value.type === 'text' && limitNamed(label)) return { label, value, role: 'limit' }
  return value.type === 'address' && plainParty.test(label) ? { label, value, role: 'party' } : { label, value }
}

const minimumOutput =
  /^min(?!t(?!o))(?![a-z]*timeout)[a-z]*(out|return|receive|buy|mint|shares|dy)|^[a-z]*(out|return|receive|buy|shares)[a-z]*(?<!ad)min(imum)?$/
const maximumInput = /^(max(imum)?(amount)?(to)?(in(put)?|send|pay|spend)(amount)?|amountinmax(imum)?)$/

/** Guesses from an argument's name, or a descriptor's label, whether its amount is a price limit. */
export function limitNamed(name: string): LooseLimit['kind'] | undefined {
  const word = name.toLowerCase().replace(/[^a-z0-9]/g, '')
  if (minimumOutput.test(word)) return 'receive'
  return maximumInput.test(word) ? 'send' : undefined
}

/** A time or an id can equal an amount by chance. */
export const namesNoAmount = (name: string) =>
  /time|deadline|expir|until|duration|nonce|salt|index|block/i.test(name) || /(^|_)ids?$|[a-z]I[dD]s?$/.test(name)

export const namesDestinationChain = (argument: string) =>
  /(dest|destination|dst|to|target|remote|recipient|receiver)_?(chain|eid$|domain$|network)/i.test(argument)

/** WETH for ETH, also on a test network that calls it SepoliaETH. Polygon's kept its name when MATIC became POL. */
export function isWrappedSymbol(symbol: string | undefined, currency: string): boolean {
  const plain = (name: string) => name.toUpperCase().replace('MATIC', 'POL')
  return symbol !== undefined && plain(symbol) === `W${plain(currency).replace(/^.*ETH$/, 'ETH')}`
}

export const mentionsBridging = (title: string) => /\bbridg(e|ing)\b|cross.?chain/i.test(title)

export const notSimulated = caution(
  'Delivery on another chain is not simulated. Countersign checks only what happens on this one.',
)
