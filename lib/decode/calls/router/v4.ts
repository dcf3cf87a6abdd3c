import { type Address, type Hex, hexToBytes, maxUint256, numberToHex, size, zeroAddress } from 'viem'
import type { Asset } from '../../../action/asset.ts'
import { largest, smaller } from '../../../action/simulation.ts'
import type { Draft } from '../../decoder.ts'
import { field, numbered } from '../../fields.ts'
import { type Field, opaque, type Reading } from '../../reading.ts'
import { basisPoint, type Check, type Ledger, whole } from './ledger.ts'
import { formatShare } from './outcome.ts'
import {
  amountField,
  badPath,
  currency,
  type Destination,
  mapped,
  maxHops,
  orAll,
  poolFee,
  readStep,
  type Step,
  stepsOn,
  toSender,
} from './steps.ts'

// V4 swaps move nothing. They run up credits and debts with the pool manager, which later actions take and settle.

/** `least` is the worst that the balance can be: a debt is negative. `isVague` where it may well be better. */
type Balance = { least: bigint; check?: Check; isVague?: boolean }
type Tab = { ledger: Ledger; balanceOf(asset: Asset): Balance }

const action = stepsOn<Tab>()

/** An amount of zero stands for the whole credit or debt. */
const openField = (label: string, asset: Asset, amount: bigint | 'all') =>
  amount === 0n ? field.text(label, 'All that is open with the pool manager') : amountField(label, asset, amount)

type Pool = { fee: number; tickSpacing: number; hooks: Address; hookData?: Hex }

export const poolFields = ({ fee, tickSpacing, hooks }: Pool): Field[] => [
  fee === 0x800000 ? field.text('Pool fee', 'Set by the hook') : poolFee(fee),
  field.text('Tick spacing', tickSpacing),
  hooks === zeroAddress ? field.text('Hook', 'None') : field.address('Hook', hooks),
]

export const priceFields = (prices: readonly bigint[] | undefined): Field[] =>
  prices ? [field.text('Least price at each pool (X36)', prices.join(', ') || 'None')] : []

type Amounts = { amountIn: bigint; amountOut: bigint; prices?: readonly bigint[] }

function swap(
  exact: 'in' | 'out',
  path: Address[],
  pools: readonly Pool[],
  terms: Amounts,
  { ledger, balanceOf }: Tab,
): Draft {
  const { amountIn, amountOut, prices } = terms
  const assets = path.map(currency)
  const [sold, bought] = [assets[0], assets.slice(1).at(-1)]
  if (!sold || !bought || pools.length > maxHops) throw badPath()
  const [debt, credit] = [balanceOf(sold), balanceOf(bought)]
  debt.least = exact === 'in' && amountIn === 0n ? 0n : debt.least - amountIn
  if (exact === 'in') Object.assign(credit, { least: credit.least + amountOut, check: 'minimum' })
  else {
    // The router never checks an exact output, and a pool that runs dry gives less: midway, that leaves a debt.
    debt.isVague = true
    for (const asset of assets.slice(1, -1)) balanceOf(asset).least = -maxUint256
  }
  ledger.swaps += 1
  return {
    intent: 'Swap in a V4 pool',
    summary: assets.map((asset) => field.asset('Path', asset)),
    fields: [
      ...(exact === 'in'
        ? [openField('Send', sold, amountIn), field.amount('Receive at least', bought, amountOut)]
        : [field.amount('Send at most', sold, amountIn), openField('Receive up to', bought, amountOut)]),
      ...numbered(assets, (asset) => [field.asset('Path', asset)]),
      ...numbered(pools, poolFields),
      ...priceFields(prices),
    ],
    unexplained: numbered(pools, ({ hookData = '0x' }) =>
      hookData === '0x' ? [] : [field.bytes('Data for the hook', hookData)],
    ),
  }
}

type Single = Amounts & {
  key: Pool & { currency0: Address; currency1: Address }
  zeroForOne: boolean
  price?: bigint
  hookData: Hex
}

const single =
  (exact: 'in' | 'out') =>
  ({ terms }: { terms: Single }, tab: Tab): Draft => {
    const { key, zeroForOne, price, hookData } = terms
    const path = zeroForOne ? [key.currency0, key.currency1] : [key.currency1, key.currency0]
    const draft = swap(
      exact,
      path,
      [{ ...key, hookData }],
      { ...terms, prices: price === undefined ? undefined : [price] },
      tab,
    )
    return { ...draft, fields: [...draft.fields, field.flag("Sells the pool's first currency", zeroForOne)] }
  }

const alongPath =
  (exact: 'in' | 'out') =>
  ({ terms }: { terms: Amounts & { end: Address; hops: readonly (Pool & { other: Address })[] } }, tab: Tab) => {
    // Router 2.1 put an offset before the amounts, and either router reads the other's layout one word off.
    const first = exact === 'in' ? terms.amountIn : terms.amountOut
    const couldBeOffset = first < BigInt(size(tab.ledger.call.calldata)) && (first > 0n || terms.end === zeroAddress)
    if (!terms.prices && couldBeOffset) throw opaque('Two versions of the router would read this V4 swap differently.')
    tab.ledger.hasUnsureSwap ||= terms.prices !== undefined
    const others = terms.hops.map(({ other }) => other)
    return swap(exact, exact === 'in' ? [terms.end, ...others] : [...others, terms.end], terms.hops, terms, tab)
  }

/** Pays `amount`, or without it the whole debt up to `cap`. The native asset always comes from the router's balance. */
function settle(
  asset: Asset,
  amount: bigint | 'all' | undefined,
  bySender: boolean,
  { ledger, balanceOf }: Tab,
  cap = maxUint256,
) {
  const balance = balanceOf(asset)
  const most = amount ?? smaller(largest([-balance.least]), cap)
  const isExact = amount !== undefined || !balance.isVague
  if (bySender && asset !== 'native') ledger.pull(asset, most === 'all' ? maxUint256 : most, isExact && most !== 'all')
  else ledger.spend(asset, most, isExact)
  if (amount === undefined) balance.least = 0n
  else if (amount !== 'all') balance.least += amount
}

function takeAll(asset: Asset, minimum: bigint, { to }: Destination, { ledger, balanceOf }: Tab): void {
  const balance = balanceOf(asset)
  ledger.deliver(
    { asset, least: largest([minimum, balance.least]), check: minimum > 0n ? 'minimum' : (balance.check ?? 'none') },
    to,
  )
  balance.least = 0n
}

const moving = (intent: string, asset: Asset, fields: Field[]): Draft => ({
  intent,
  summary: [field.asset('Asset', asset)],
  fields: [field.asset('Asset', asset), ...fields],
})

export const poolKey = '(address currency0, address currency1, uint24 fee, int24 tickSpacing, address hooks) key'
const hops = 'address end, (address other, uint24 fee, int24 tickSpacing, address hooks, bytes hookData)[] hops'
const exactIn = 'uint128 amountIn, uint128 amountOut'
const exactOut = 'uint128 amountOut, uint128 amountIn'
const hookData = ['bytes hookData', 'uint256 price, bytes hookData'] as const
const paths = [hops, `${hops}, uint256[] prices`] as const

export const v4Actions: Record<number, Step<Tab>[]> = {
  6: hookData.map((rest) =>
    action(`SWAP_EXACT_IN_SINGLE((${poolKey}, bool zeroForOne, ${exactIn}, ${rest}) terms)`, single('in')),
  ),
  7: paths.map((path) => action(`SWAP_EXACT_IN((${path}, ${exactIn}) terms)`, alongPath('in'))),
  8: hookData.map((rest) =>
    action(`SWAP_EXACT_OUT_SINGLE((${poolKey}, bool zeroForOne, ${exactOut}, ${rest}) terms)`, single('out')),
  ),
  9: paths.map((path) => action(`SWAP_EXACT_OUT((${path}, ${exactOut}) terms)`, alongPath('out'))),
  11: [
    action('SETTLE(address paid, uint256 amount, bool bySender)', ({ paid, amount, bySender }, tab) => {
      const asset = currency(paid)
      settle(asset, orAll(amount) || undefined, bySender, tab)
      return moving('Pay the pool', asset, [
        openField('Amount', asset, orAll(amount)),
        field.text('Paid by', bySender ? 'The sender' : 'The router'),
      ])
    }),
  ],
  12: [
    action('SETTLE_ALL(address paid, uint256 most)', ({ paid, most }, tab) => {
      const asset = currency(paid)
      settle(asset, undefined, true, tab, most)
      return moving('Pay the pool', asset, [field.amount('At most', asset, most)])
    }),
  ],
  14: [
    action('TAKE(address taken, address recipient, uint256 amount)', ({ taken, recipient, amount }, tab) => {
      const [asset, destination] = [currency(taken), mapped(recipient, tab.ledger)]
      if (amount === 0n) takeAll(asset, 0n, destination, tab)
      else tab.ledger.deliver({ asset, least: amount, check: 'exact' }, destination.to)
      tab.balanceOf(asset).least -= amount
      return moving('Collect', asset, [openField('Amount', asset, amount), destination.field])
    }),
  ],
  15: [
    action('TAKE_ALL(address taken, uint256 minimum)', ({ taken, minimum }, tab) => {
      const [asset, destination] = [currency(taken), toSender(tab.ledger)]
      takeAll(asset, minimum, destination, tab)
      return moving('Collect', asset, [field.amount('At least', asset, minimum), destination.field])
    }),
  ],
  16: [
    action('TAKE_PORTION(address taken, address recipient, uint256 bips)', ({ taken, recipient, bips }, tab) => {
      const [asset, destination, share] = [currency(taken), mapped(recipient, tab.ledger), bips * basisPoint]
      const balance = tab.balanceOf(asset)
      const least = (largest([balance.least]) * share) / whole
      tab.ledger.deliver({ asset, least, check: balance.check ?? 'none', share }, destination.to)
      balance.least -= least
      return moving(`Pay a share of ${formatShare(share)}`, asset, [
        field.text('Share', formatShare(share)),
        destination.field,
      ])
    }),
  ],
}

export function readV4Actions(actions: Hex, inputs: readonly Hex[], ledger: Ledger, source: string): Reading[] {
  const codes = [...hexToBytes(actions)]
  if (codes.length !== inputs.length)
    throw opaque(`The V4 swap has ${codes.length} actions, and inputs for ${inputs.length}.`)
  const balances = new Map<Asset, Balance>()
  function balanceOf(asset: Asset): Balance {
    const balance = balances.get(asset) ?? { least: 0n }
    balances.set(asset, balance)
    return balance
  }
  return codes.map((code, index) => {
    const forms = v4Actions[code]
    if (!forms)
      throw opaque(`Countersign cannot read the V4 action ${numberToHex(code, { size: 1 })} for ${ledger.call.target}.`)
    return readStep(forms, inputs[index] as Hex, ledger, { ledger, balanceOf }, source)
  })
}
