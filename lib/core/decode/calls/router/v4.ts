import { type Address, type Hex, hexToBytes, maxUint256, numberToHex, size, zeroAddress } from 'viem'
import type { Asset } from '../../../action/asset.ts'
import { largest, smaller } from '../../../action/simulation.ts'
import type { CallDraft } from '../../decoder.ts'
import { field, numbered } from '../../fields.ts'
import { type Field, opaque, type Reading } from '../../reading.ts'
import { type AmountCheck, basisPoint, fullShare, type Ledger } from './ledger.ts'
import {
  amountField,
  badPath,
  currency,
  type Destination,
  maxHops,
  orAll,
  paymentDraft,
  poolFee,
  readStep,
  resolveRecipient,
  type StepTable,
  shareDraft,
  stepDefiner,
  toSender,
} from './steps.ts'

// A V4 swap moves no tokens. It builds up credits and debts with the pool manager, which later actions take and settle.

/** A balance with the pool manager. `least` is its worst case, negative for a debt. `isInexact` if it may be better. */
type Balance = { least: bigint; check?: AmountCheck; isInexact?: boolean }
type V4State = { ledger: Ledger; balanceOf(asset: Asset): Balance }

const action = stepDefiner<V4State>()

/** An amount of zero stands for the whole credit or debt. */
const deltaField = (label: string, asset: Asset, amount: bigint | 'all') =>
  amount === 0n ? field.text(label, 'All that is open with the pool manager') : amountField(label, asset, amount)

type Pool = { fee: number; tickSpacing: number; hooks: Address; hookData?: Hex }
export type PoolKey = Pool & { currency0: Address; currency1: Address }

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
  amounts: Amounts,
  { ledger, balanceOf }: V4State,
): CallDraft {
  const { amountIn, amountOut, prices } = amounts
  const assets = path.map(currency)
  const [sold, bought] = [assets[0], assets.slice(1).at(-1)]
  if (!sold || !bought || pools.length > maxHops) throw badPath()
  const [debt, credit] = [balanceOf(sold), balanceOf(bought)]
  debt.least = exact === 'in' && amountIn === 0n ? 0n : debt.least - amountIn
  if (exact === 'in') Object.assign(credit, { least: credit.least + amountOut, check: 'minimum' })
  else {
    // The router never checks an exact output. A pool that runs dry gives less, leaving a debt in a middle token.
    debt.isInexact = true
    for (const asset of assets.slice(1, -1)) balanceOf(asset).least = -maxUint256
  }
  ledger.swaps += 1
  ledger.isInputPriced ||= exact === 'out'
  return {
    intent: 'Swap in a V4 pool',
    summary: assets.map((asset) => field.asset('Path', asset)),
    fields: [
      ...(exact === 'in'
        ? [deltaField('Send', sold, amountIn), field.amount('Receive at least', bought, amountOut)]
        : [field.amount('Send at most', sold, amountIn), deltaField('Receive up to', bought, amountOut)]),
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
  key: PoolKey
  zeroForOne: boolean
  price?: bigint
  hookData: Hex
}

const single =
  (exact: 'in' | 'out') =>
  ({ terms }: { terms: Single }, state: V4State): CallDraft => {
    const { key, zeroForOne, price, hookData } = terms
    const path = zeroForOne ? [key.currency0, key.currency1] : [key.currency1, key.currency0]
    const prices = price === undefined ? undefined : [price]
    const draft = swap(exact, path, [{ ...key, hookData }], { ...terms, prices }, state)
    return { ...draft, fields: [...draft.fields, field.flag("Sells the pool's first currency", zeroForOne)] }
  }

const alongPath =
  (exact: 'in' | 'out') =>
  ({ terms }: { terms: Amounts & { end: Address; hops: readonly (Pool & { other: Address })[] } }, state: V4State) => {
    // Router 2.1 added an offset before the amounts, so each version misreads the other's layout by one word.
    const first = exact === 'in' ? terms.amountIn : terms.amountOut
    const couldBeOffset = first < BigInt(size(state.ledger.call.calldata)) && (first > 0n || terms.end === zeroAddress)
    if (!terms.prices && couldBeOffset) throw opaque('Two versions of the router would read this V4 swap differently.')
    state.ledger.hasAmbiguousSwap ||= terms.prices !== undefined
    const others = terms.hops.map(({ other }) => other)
    return swap(exact, exact === 'in' ? [terms.end, ...others] : [...others, terms.end], terms.hops, terms, state)
  }

/** Pays `amount`, or else the whole debt up to `cap`. The native asset always comes from the router's balance. */
function settle(
  asset: Asset,
  amount: bigint | 'all' | undefined,
  bySender: boolean,
  { ledger, balanceOf }: V4State,
  cap = maxUint256,
) {
  const balance = balanceOf(asset)
  const most = amount ?? smaller(largest([-balance.least]), cap)
  const isExact = amount !== undefined || !balance.isInexact
  if (bySender && asset !== 'native') ledger.pull(asset, most === 'all' ? maxUint256 : most, isExact && most !== 'all')
  else ledger.spend(asset, most, isExact)
  if (amount === undefined) balance.least = 0n
  else if (amount !== 'all') balance.least += amount
}

function takeAll(asset: Asset, minimum: bigint, { to }: Destination, { ledger, balanceOf }: V4State): void {
  const balance = balanceOf(asset)
  const check = minimum > 0n ? 'minimum' : (balance.check ?? 'none')
  ledger.deliver({ asset, least: largest([minimum, balance.least]), check }, to)
  balance.least = 0n
}

export const poolKey = '(address currency0, address currency1, uint24 fee, int24 tickSpacing, address hooks) key'
const hops = 'address end, (address other, uint24 fee, int24 tickSpacing, address hooks, bytes hookData)[] hops'
const exactIn = 'uint128 amountIn, uint128 amountOut'
const exactOut = 'uint128 amountOut, uint128 amountIn'
const hookData = ['bytes hookData', 'uint256 price, bytes hookData'] as const
const paths = [hops, `${hops}, uint256[] prices`] as const

export const v4Actions: StepTable<V4State> = {
  6: hookData.map((rest) =>
    action(`SWAP_EXACT_IN_SINGLE((${poolKey}, bool zeroForOne, ${exactIn}, ${rest}) terms)`, single('in')),
  ),
  7: paths.map((path) => action(`SWAP_EXACT_IN((${path}, ${exactIn}) terms)`, alongPath('in'))),
  8: hookData.map((rest) =>
    action(`SWAP_EXACT_OUT_SINGLE((${poolKey}, bool zeroForOne, ${exactOut}, ${rest}) terms)`, single('out')),
  ),
  9: paths.map((path) => action(`SWAP_EXACT_OUT((${path}, ${exactOut}) terms)`, alongPath('out'))),
  11: action('SETTLE(address paid, uint256 amount, bool bySender)', ({ paid, amount, bySender }, state) => {
    const asset = currency(paid)
    settle(asset, orAll(amount) || undefined, bySender, state)
    return paymentDraft('Pay the pool', asset, [
      deltaField('Amount', asset, orAll(amount)),
      field.text('Paid by', bySender ? 'The sender' : 'The router'),
    ])
  }),
  12: action('SETTLE_ALL(address paid, uint256 most)', ({ paid, most }, state) => {
    const asset = currency(paid)
    settle(asset, undefined, true, state, most)
    return paymentDraft('Pay the pool', asset, [field.amount('At most', asset, most)])
  }),
  14: action('TAKE(address taken, address recipient, uint256 amount)', ({ taken, recipient, amount }, state) => {
    const [asset, destination] = [currency(taken), resolveRecipient(recipient, state.ledger)]
    if (amount === 0n) takeAll(asset, 0n, destination, state)
    else state.ledger.deliver({ asset, least: amount, check: 'exact' }, destination.to)
    state.balanceOf(asset).least -= amount
    return paymentDraft('Collect', asset, [deltaField('Amount', asset, amount), destination.field])
  }),
  15: action('TAKE_ALL(address taken, uint256 minimum)', ({ taken, minimum }, state) => {
    const [asset, destination] = [currency(taken), toSender(state.ledger)]
    takeAll(asset, minimum, destination, state)
    return paymentDraft('Collect', asset, [field.amount('At least', asset, minimum), destination.field])
  }),
  16: action('TAKE_PORTION(address taken, address recipient, uint256 bips)', ({ taken, recipient, bips }, state) => {
    const [asset, destination, share] = [currency(taken), resolveRecipient(recipient, state.ledger), bips * basisPoint]
    const balance = state.balanceOf(asset)
    const least = (largest([balance.least]) * share) / fullShare
    state.ledger.deliver({ asset, least, check: balance.check ?? 'none', share }, destination.to)
    balance.least -= least
    return shareDraft(asset, share, destination)
  }),
}

export function readV4Actions(actions: Hex, inputs: readonly Hex[], ledger: Ledger): Reading[] {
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
    const step = v4Actions[code]
    if (!step)
      throw opaque(`Countersign cannot read the V4 action ${numberToHex(code, { size: 1 })} for ${ledger.call.target}.`)
    return readStep(step, inputs[index] as Hex, ledger, { ledger, balanceOf })
  })
}
