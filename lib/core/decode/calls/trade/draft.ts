import { zeroAddress } from 'viem'
import type { CallContext, CallDraft, CallInput } from '../../decoder.ts'
import { lossCautions, noMinimum, receives, recipient, sends } from '../../effects.ts'
import { field } from '../../fields.ts'
import { type Beneficiary, caution, distinct, type Limit, type LooseLimit } from '../../reading.ts'
import { deliveryParts, percentOf } from './delivery.ts'
import { type Fee, feeCollector, type Holder, type Trade } from './trade.ts'

const openRoute = caution(
  'Countersign cannot read all of this route, which decides where your payment goes. Go by the simulated amounts.',
)

function titleOf({ intent, spends = [], proceeds = [], delivery }: Trade, protocol: string, chainId?: number): string {
  if (intent) return intent
  if (!delivery) return proceeds.length > 0 ? `Swap on ${protocol}` : `Send through ${protocol}`
  const { bridged, chain } = delivery
  if (chainId && chain?.id === chainId) return `Swap through ${protocol}`
  const swaps = bridged && spends.some(({ asset }) => asset !== bridged.asset)
  return `${swaps ? 'Swap and bridge' : 'Bridge'} ${chain ? `to ${chain.name}` : `through ${protocol}`}`
}

const held = (limit: Limit, heldBy: Holder) => (heldBy === 'contract' ? limit : { ...limit, basis: 'guess' as const })

function limitsOf({ spends = [], proceeds = [], delivery }: Trade, { account }: CallInput) {
  const limits: Limit[] = []
  const looseLimits: LooseLimit[] = []
  // The call's value is the limit on the native asset, whatever an argument says.
  for (const { asset, amount, heldBy } of spends.filter(({ asset }) => asset !== 'native')) {
    if (asset && heldBy !== 'loose') limits.push(held(sends(asset, amount, true), heldBy))
    else looseLimits.push({ kind: 'send', asset, amount, basis: 'guess' })
  }
  for (const { asset, least, to = account, heldBy } of proceeds) {
    if (asset && to && heldBy !== 'loose') limits.push(held(receives(asset, least, to, false), heldBy))
    else looseLimits.push({ kind: 'receive', asset, amount: least, recipient: to, basis: 'guess' })
  }
  // A swap before a bridge pays the account nothing, so only a missing minimum can be judged.
  const least = delivery?.bridged?.amount
  if (least !== undefined && least <= 1n) looseLimits.push({ kind: 'receive', amount: least, basis: 'guess' })
  return { limits, looseLimits }
}

const isCharged = (fee: Fee) => ('rate' in fee ? fee.rate[0] : fee.amount) > 0n

const feeField = (fee: Fee) =>
  'rate' in fee ? field.text('Service fee', percentOf(...fee.rate)) : field.amount('Service fee', fee.asset, fee.amount)

function partiesOf({ proceeds = [], parties = [] }: Trade, fees: Fee[], { account, target }: CallInput): Beneficiary[] {
  const payees = proceeds.flatMap(({ to = account }) => (to ? [recipient(to)] : []))
  const collectors = fees.flatMap(({ to }) => (to ? [feeCollector(to)] : []))
  const others = [...parties, ...collectors].filter(({ address }) => ![account, target, zeroAddress].includes(address))
  const all = [...payees, ...others]
  return all.filter(({ address }, index) => all.findIndex((first) => first.address === address) === index)
}

/** Everything of a trade's draft but the list of its arguments. */
export async function draftOf(
  trade: Trade,
  protocol: string,
  call: CallInput,
  context: CallContext,
): Promise<CallDraft> {
  const { spends = [], proceeds = [], delivery, deadline } = trade
  const fees = (trade.fees ?? []).filter(isCharged)
  const far = delivery && (await deliveryParts(delivery, spends, call, context))
  const isOpen = trade.isOpen || (!delivery && proceeds.length === 0)
  const usesValue = far || isOpen || spends.some(({ asset = 'native' }) => asset === 'native')
  const summary = [...(far?.summary ?? []), ...(trade.terms ?? []), ...fees.map(feeField)]
  const minimums = proceeds.map(({ asset, least }) =>
    asset ? field.amount('Receive at least', asset, least) : field.text('Receive at least, in base units', least),
  )
  return {
    intent: titleOf(trade, protocol, context.library?.chainId),
    payment: usesValue ? { label: 'Value sent', exact: true } : undefined,
    fields: [
      ...spends.flatMap(({ asset, amount }) =>
        asset && asset !== 'native' ? [field.amount('Send', asset, amount)] : [],
      ),
      ...minimums,
      ...(deadline === undefined ? [] : [field.deadline('Deadline', deadline)]),
      ...summary,
    ],
    summary,
    ...limitsOf(trade, call),
    beneficiaries: [...(far?.beneficiaries ?? []), ...partiesOf(trade, fees, call)],
    cautions: distinct([
      ...(trade.cautions ?? []),
      ...(isOpen ? [openRoute] : []),
      ...(proceeds.some(({ least }) => least === 0n) ? [noMinimum] : []),
      ...proceeds.flatMap(({ asset = 'native', to }) => (to ? lossCautions(asset, to) : [])),
      ...(far?.cautions ?? []),
    ]),
    isBridge: far && true,
    hidesRecipient: isOpen || far?.hidesRecipient || undefined,
  }
}
