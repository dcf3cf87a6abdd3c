import { formatUnits, maxUint256 } from 'viem'
import { smaller, sum } from '../../../action/simulation.ts'
import type { Draft } from '../../decoder.ts'
import { lossCautions, noMinimum, receives, recipient, sends } from '../../effects.ts'
import { field } from '../../fields.ts'
import { type Beneficiary, danger, type Limit, type Reading } from '../../reading.ts'
import { type Ledger, type Payout, whole } from './ledger.ts'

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

/** Up to a twentieth of the proceeds, paid to others, is a fee. More than that is judged as the proceeds are. */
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
  const isSmall = 20n * sum(shares.map(({ share = 0n }) => share)) <= whole && shares.length < payouts.length
  return new Set([...(isSmall ? shares : []), ...flats.flat()])
}

/** What each party is sure to get. An amount that is part unchecked has no floor worth comparing with the simulation. */
function receiptsOf(payouts: Payout[]): Payout[] {
  return grouped(payouts, ({ asset, to }) => `${asset} ${to}`).flatMap((group) => {
    const has = (check: Payout['check']) => group.some((payout) => payout.check === check)
    if (has('none') && !has('minimum')) return []
    return [{ ...group[0], least: total(group.map(({ least }) => least)), check: has('minimum') ? 'minimum' : 'exact' }]
  })
}

function cautionsOf({ cautions, payouts, unswept, change, swaps, unspentValue }: Ledger, receipts: Payout[]): string[] {
  const hasNoMinimum = receipts.some(({ least, check }) => least === 0n && check === 'minimum')
  const isLeft = unswept.size > 0 || (swaps > 0 && payouts.length === 0)
  return [
    ...(isLeft ? [danger('This leaves tokens in the router, where anyone can take them.')] : []),
    ...(unspentValue > 0n && !change
      ? [danger('Some of the value sent is not used or refunded. It stays in the router, where anyone can take it.')]
      : []),
    ...(hasNoMinimum ? [noMinimum] : []),
    ...(change
      ? ['What the swap does not need is not refunded. It stays in the router, where anyone can take it.']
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

/** What all of a router's steps together hold it to. */
export function outcomeOf(
  ledger: Ledger,
): Required<Pick<Draft, 'payment' | 'summary' | 'limits' | 'beneficiaries' | 'cautions'>> {
  const fees = feesIn(ledger)
  const proceeds = ledger.payouts.filter((payout) => !fees.has(payout))
  const receipts = receiptsOf(proceeds)
  // Alone, such a swap shows in the simulation. Beside another, that one could supply what it only seems to promise.
  const isUnsure = ledger.hasUnsureSwap && ledger.swaps > 1
  const limits: Limit[] = [
    ...grouped(ledger.pulls, ({ asset }) => asset).map((pulls) =>
      sends(
        pulls[0].asset,
        total(pulls.map(({ most }) => most)),
        pulls.every(({ exact }) => exact),
      ),
    ),
    ...receipts.flatMap(({ asset, least, to, check }) =>
      asset && to && (least === 0n || !isUnsure) ? [receives(asset, least, to, check === 'exact')] : [],
    ),
  ]
  const beneficiaries = grouped([...proceeds, ...fees], ({ to }) => `${to}`).flatMap(([payout]): Beneficiary[] => {
    if (!payout.to) return []
    return [fees.has(payout) ? { ...recipient(payout.to), label: 'Fee recipient' } : recipient(payout.to)]
  })
  return {
    payment: { label: 'Value sent', exact: false },
    summary: [
      ...[...fees].flatMap(({ share }) =>
        share ? [field.text('App fee', `${formatShare(share)} of the proceeds`)] : [],
      ),
      ...receipts.flatMap(({ asset, least }) => (asset ? [] : [field.amount('Wraps at least', 'native', least)])),
    ],
    limits,
    beneficiaries,
    cautions: [...new Set(cautionsOf(ledger, receipts))],
  }
}

/** A call that is a list of steps. */
export function planOf(ledger: Ledger, children: Reading[], fields: Draft['fields']): Draft {
  const [only, second] = children
  const intent = ledger.swaps > 0 ? 'Swap' : only && !second ? only.intent : 'Use a router'
  return { ...outcomeOf(ledger), intent, fields, children }
}
