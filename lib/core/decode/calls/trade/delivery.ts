import * as Base58 from 'ox/Base58'
import { type Address, formatUnits, type Hex, size, zeroAddress } from 'viem'
import { sum } from '../../../action/simulation.ts'
import { textOf } from '../../bytes.ts'
import type { Destination } from '../../chain-names.ts'
import type { CallContext, CallInput } from '../../decoder.ts'
import { field } from '../../fields.ts'
import { notSimulated } from '../../names.ts'
import { isPlaceholder } from '../../parties.ts'
import { type Beneficiary, type Caution, caution, danger, type Field } from '../../reading.ts'
import { assetAt, type Delivery, type Spend } from './trade.ts'

// Words the part of a trade that happens on another chain.

export const percentOf = (part: bigint, whole: bigint) =>
  `${formatUnits(whole > 0n ? (part * 1_000_000n) / whole : 0n, 4)}%`

/** The Ethereum address in 20 bytes, or padded to 32. On a chain of another kind the same bytes are nobody's. */
export function addressIn(hex: Hex | undefined, { checksum }: CallContext, chain?: Destination): Address | undefined {
  const digits = chain?.format ? undefined : /^0x(?:0{24})?(.{40})$/.exec(hex ?? '')?.[1]
  return digits ? checksum(`0x${digits.toLowerCase()}`) : undefined
}

/** An address as the other chain's own wallets write it, where that is known. */
function written(hex: Hex, chain?: Destination): string {
  if (chain?.format === 'base58' && size(hex) === 32) return Base58.fromHex(hex)
  const text = textOf(hex)
  return text && /^[\w:-]{20,}$/.test(text) ? text : hex
}

async function dueText({ due, chain }: Delivery, context: CallContext): Promise<string | undefined> {
  if (!due) return undefined
  if ('share' in due) return `${percentOf(...due.share)} of the amount`
  const { token, amount, maxDecimals } = due
  const address = addressIn(token, context, chain)
  const listed = address && chain?.id ? await context.library?.listedToken?.(chain.id, address) : undefined
  if (listed) return `${formatUnits(amount, Math.min(listed.decimals, maxDecimals ?? 255))} ${listed.symbol}`
  const isNative = /^0x0*$/.test(token) || (address && assetAt(address) === 'native')
  const decimals = maxDecimals ?? (chain?.format ? undefined : 18)
  if (isNative && decimals) return `${formatUnits(amount, decimals)} of its native asset`
  const units = maxDecimals ? `units (to at most ${maxDecimals} decimals)` : 'base units'
  return `${amount} ${units} of ${address ?? written(token, chain)}`
}

const afterFee = ({ bridged, fee = 0n }: Delivery) =>
  bridged && { ...bridged, amount: bridged.amount > fee ? bridged.amount - fee : 0n }

/** Swaps and fees before a bridge can pay anyone. Without a price, only a loss within one asset can be seen. */
function lossCautions(stated: Delivery['bridged'], spends: Spend[], { value }: CallInput): Caution[] {
  // Whatever the value holds beyond the amount that a call names is not bridged.
  const [first] = spends
  const bridged = stated ?? (first?.asset === 'native' ? first : undefined)
  if (!bridged) return []
  const tokens = spends.filter(({ asset }) => asset === bridged.asset).map(({ amount }) => amount)
  const paid = bridged.asset === 'native' ? value : sum(tokens)
  if (bridged.amount * 10n >= paid * 9n) return []
  return [
    caution(`Only ${(bridged.amount * 100n) / paid}% of what you pay has to be bridged. The rest may go in fees.`),
  ]
}

function uncertaintyOf({ to, isStated, runsCall }: Delivery): Caution | undefined {
  if (to === undefined)
    return caution(
      'Countersign cannot tell from this call who is paid on the other chain. You rely on the site for that.',
    )
  if (runsCall)
    return caution('The funds arrive with instructions that Countersign does not read, and that may send them on.')
  const stated = 'The call states this recipient, but the bridge goes by terms that Countersign cannot read.'
  return isStated ? caution(stated) : undefined
}

export async function deliveryParts(delivery: Delivery, spends: Spend[], call: CallInput, context: CallContext) {
  const { chain, to, refundTo } = delivery
  const bridged = afterFee(delivery)
  const place = chain?.name ?? 'the other chain'
  const label = `Recipient on ${place}`
  const payee = typeof to === 'string' ? addressIn(to, context, chain) : undefined
  const refundee = addressIn(refundTo, context)
  const due = await dueText(delivery, context)
  const isPaidWhole = spends.some(({ asset, amount }) => asset === bridged?.asset && amount === bridged?.amount)
  const summary: Field[] = [
    ...(to && !payee ? [field.foreign(label, typeof to === 'string' ? written(to, chain) : to.text)] : []),
    ...(bridged && !isPaidWhole ? [field.amount('Bridged, at least', bridged.asset, bridged.amount)] : []),
    ...(due ? [field.text(`Asked for on ${place}`, `at least ${due}`)] : []),
  ]
  const isOtherRefundee = refundee && ![call.account, payee, zeroAddress].includes(refundee)
  const beneficiaries: Beneficiary[] = [
    ...(payee ? [{ role: 'recipient', address: payee, label, isRemote: true } as const] : []),
    ...(isOtherRefundee ? [{ role: 'unknown', address: refundee, label: 'A refund goes to' } as const] : []),
  ]
  const [uncertainty, losses] = [uncertaintyOf(delivery), lossCautions(bridged, spends, call)]
  const isLost = payee && isPlaceholder(payee)
  return {
    summary,
    beneficiaries,
    cautions: [
      ...(isLost ? [danger('Nobody holds the key of this recipient, so the funds would be lost.')] : []),
      ...losses,
      ...(uncertainty ? [uncertainty] : []),
      ...(to === undefined ? [] : [notSimulated]),
    ],
    hidesRecipient: !payee || uncertainty !== undefined || losses.length > 0,
  }
}
