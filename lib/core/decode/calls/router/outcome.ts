import { formatUnits, maxUint256 } from 'viem'
import { smaller, sum } from '../../../action/simulation.ts'
import type { CallDraft } from '../../decoder.ts'
import { lossCautions, noMinimum, receives, recipient, sends } from '../../effects.ts'
import { field } from '../../fields.ts'
import { emptyBatch } from '../../nested.ts'
import {
  type Beneficiary,
  caution,
  danger,
  distinct,
  type Limit,
  type LooseLimit,
  type Reading,
} from '../../reading.ts'
import { fullShare, type Ledger, type Payout } from './ledger.ts'

export const formatShare = (share: bigint) => `${formatUnits(share, 16)}%`

function grouped<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>()
  for (const item of items) {
    const group = groups.get(keyOf(item))
    if (group) group.push(item)
    else groups.set(keyOf(item), [item])
  }
  return [...groups.values()]
}

const total = (amounts: bigint[]) => smaller(sum(amounts), maxUint256)

/** Payouts to others of up to 5% of the proceeds count as fees. Larger ones count as proceeds. */
function feesIn({ payouts, call }: Ledger): Set<Payout> {
  const others = payouts.filter(({ to }) => to !== call.account)
  const shares = others.filter(({ share }) => share !== undefined)
  const flats = grouped(
    others.filter(({ flat }) => flat),
    ({ from }) => `${from}`,
  ).filter((group) => {
    const rest = payouts.filter(({ from, flat }) => from === group[0].from && !flat)
    return 20n * sum(group.map(({ least }) => least)) <= sum(rest.map(({ least }) => least))
  })
  const isSmall = 20n * sum(shares.map(({ share = 0n }) => share)) <= fullShare && shares.length < payouts.length
  return new Set([...(isSmall ? shares : []), ...flats.flat()])
}

/** The minimum of each asset that each party gets. An exact amount plus an unchecked one gives no useful minimum. */
function receiptsOf(payouts: Payout[]): Payout[] {
  return grouped(payouts, ({ asset, to }) => `${asset} ${to}`).flatMap((group) => {
    const has = (check: Payout['check']) => group.some((payout) => payout.check === check)
    if (has('none') && !has('minimum')) return []
    return [{ ...group[0], least: total(group.map(({ least }) => least)), check: has('minimum') ? 'minimum' : 'exact' }]
  })
}

function cautionsOf({ cautions, payouts, unswept, leftover, swaps, unspentValue }: Ledger, receipts: Payout[]) {
  const hasNoMinimum = receipts.some(({ least, check }) => least === 0n && check === 'minimum')
  const isLeft = unswept.size > 0 || (swaps > 0 && payouts.length === 0)
  return [
    ...(isLeft ? [danger('This leaves tokens in the router, where anyone can take them.')] : []),
    ...(unspentValue > 0n && !leftover
      ? [danger('Some of the value sent is not used or refunded. It stays in the router, where anyone can take it.')]
      : []),
    ...(hasNoMinimum ? [noMinimum] : []),
    ...(leftover
      ? [caution('What the swap does not need is not refunded. It stays in the router, where anyone can take it.')]
      : []),
    ...payouts.flatMap(({ asset = 'native', to }) => (to ? lossCautions(asset, to) : [])),
    ...payouts.flatMap(({ to }) =>
      to && [1n, 2n].includes(BigInt(to))
        ? [danger(`This step takes ${to} as a real address. What it pays there is lost.`)]
        : [],
    ),
    ...cautions,
  ]
}

/** The limits, beneficiaries and cautions of all the router's steps taken together. */
export function outcomeOf(
  ledger: Ledger,
): Required<Pick<CallDraft, 'payment' | 'summary' | 'limits' | 'looseLimits' | 'beneficiaries' | 'cautions'>> {
  const fees = feesIn(ledger)
  const proceeds = ledger.payouts.filter((payout) => !fees.has(payout))
  const receipts = receiptsOf(proceeds)
  // The simulation exposes an ambiguous swap that stands alone, but a second swap's output could mask it.
  const isAmbiguous = ledger.hasAmbiguousSwap && ledger.swaps > 1
  const isFirm = ({ least }: Payout) => least === 0n || !isAmbiguous
  const looseLimits = receipts.flatMap((receipt): LooseLimit[] => {
    const { asset, least: amount, to: recipient, check } = receipt
    if (check !== 'minimum' || (asset && isFirm(receipt))) return []
    return [{ kind: 'receive', amount, asset, recipient, basis: isFirm(receipt) ? undefined : 'guess' }]
  })
  const limits: Limit[] = [
    ...grouped(ledger.pulls, ({ asset }) => asset).map((pulls) => {
      const isExact = !ledger.isInputPriced && pulls.every(({ exact }) => exact)
      return sends(pulls[0].asset, total(pulls.map(({ most }) => most)), isExact)
    }),
    ...receipts
      .filter(isFirm)
      .flatMap(({ asset, least, to, check }) => (asset && to ? [receives(asset, least, to, check === 'exact')] : [])),
  ]
  const beneficiaries = grouped([...proceeds, ...fees], ({ to }) => `${to}`).flatMap(([payout]): Beneficiary[] => {
    if (!payout.to) return []
    return [fees.has(payout) ? { ...recipient(payout.to), label: 'Fee recipient' } : recipient(payout.to)]
  })
  return {
    payment: { label: 'Value sent', exact: !ledger.isInputPriced },
    summary: [
      ...[...fees].flatMap(({ share }) =>
        share ? [field.text('App fee', `${formatShare(share)} of the proceeds`)] : [],
      ),
      ...receipts.flatMap(({ asset, least }) => (asset ? [] : [field.amount('Wraps at least', 'native', least)])),
    ],
    limits,
    looseLimits,
    beneficiaries,
    cautions: distinct(cautionsOf(ledger, receipts)),
  }
}

/** The draft of a call that consists of router steps. */
export function planOf(ledger: Ledger, children: Reading[], fields: CallDraft['fields']): CallDraft {
  if (children.length === 0) return emptyBatch(ledger.call, fields)
  const only = ledger.swaps === 0 && children.length === 1 ? children[0] : undefined
  const intent = ledger.swaps > 0 ? 'Swap' : (only?.intent ?? 'Use a router')
  return { ...outcomeOf(ledger), intent, revokes: only?.revokes, fields, children }
}
