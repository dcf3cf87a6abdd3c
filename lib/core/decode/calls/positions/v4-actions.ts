import { type Address, type Hex, zeroAddress } from 'viem'
import type { Asset } from '../../../action/asset.ts'
import type { CallDraft } from '../../decoder.ts'
import { receives, sends } from '../../effects.ts'
import { field, numbered } from '../../fields.ts'
import { caution, type Field, type Limit } from '../../reading.ts'
import type { Ledger } from '../router/ledger.ts'
import {
  currency,
  type Destination,
  orAll,
  resolveRecipient,
  type StepTable,
  stepDefiner,
  toSender,
} from '../router/steps.ts'
import { type PoolKey, poolFields, poolKey } from '../router/v4.ts'
import { deliveredTo } from '../shared.ts'
import {
  areNoMinimums,
  assetFields,
  atAnyPrice,
  type Highlights,
  intents,
  ownerEffects,
  type Pair,
  type Position,
  pairFields,
  positionField,
  rangeField,
} from './position.ts'

// The actions of V4's position manager. A change of liquidity moves no tokens: it leaves a debt or a credit with the
// pool manager, which later actions settle or take.

export type Plan = Highlights & {
  ledger: Ledger
  /** The worst case of each balance with the pool manager, negative for a debt. */
  balances: Map<Asset, bigint>
  limits: Limit[]
  /** The assets that have been paid to the position manager, and not yet swept out. */
  unswept: Set<Asset | 'wrapped'>
  /** Whether an amount is of a token or a size that the calldata leaves open, so that no total is sure. */
  isOpenEnded: boolean
  usesValue: boolean
  refundsValue: boolean
}

type State = { plan: Plan; position: Position }
const action = stepDefiner<State>()

/** A maximum this high is how a script says "any amount". */
const noMaximum = 2n ** 127n

function add({ balances }: Plan, asset: Asset, change: bigint): void {
  balances.set(asset, (balances.get(asset) ?? 0n) + change)
}

function addPair(plan: Plan, assets: Pair | undefined, first: bigint, second: bigint): void {
  if (!assets) plan.isOpenEnded = true
  else for (const [side, asset] of assets.entries()) add(plan, asset, side === 0 ? first : second)
}

type Change = { liquidity?: bigint; limit0: bigint; limit1: bigint; hookData: Hex }

const liquidityField = (liquidity: bigint | undefined, otherwise: string) =>
  field.text('Liquidity', liquidity ?? otherwise)
const hookFields = (hookData: Hex) => (hookData === '0x' ? [] : [field.bytes('Data for the hook', hookData)])

function deposit(assets: Pair | undefined, { liquidity, limit0, limit1, hookData }: Change, plan: Plan, more: Field[]) {
  const isUnlimited = limit0 >= noMaximum || limit1 >= noMaximum
  addPair(plan, isUnlimited ? undefined : assets, -limit0, -limit1)
  return {
    intent: intents.add,
    summary: assetFields(assets),
    fields: [
      ...more,
      liquidityField(liquidity, 'As much as the credit buys'),
      ...pairFields('deposit at most', assets, limit0, limit1),
    ],
    unexplained: hookFields(hookData),
    cautions: isUnlimited && liquidity !== 0n ? [atAnyPrice] : [],
  }
}

function increase(args: Change & { id: bigint }, { plan, position }: State): CallDraft {
  const draft = deposit(position.assets, args, plan, [positionField(args.id)])
  const { cautions = [], ...effects } = ownerEffects(position, plan.ledger.call)
  plan.highlights.push(positionField(args.id))
  return { ...draft, ...effects, cautions: [...cautions, ...draft.cautions] }
}

function mint(
  args: Change & { key: PoolKey; lower: number; upper: number; owner: Address },
  { plan }: State,
): CallDraft {
  const { key, lower, upper } = args
  const owner = resolveRecipient(args.owner, plan.ledger)
  const [pool, range] = [poolFields(key), rangeField(lower, upper)]
  const draft = deposit([currency(key.currency0), currency(key.currency1)], args, plan, [...pool, range, owner.field])
  const { beneficiaries, cautions } = deliveredTo('The position goes', owner.to, plan.ledger.call.account)
  const isHooked = key.hooks !== zeroAddress
  plan.highlights.push(...pool.slice(0, 1), range, ...(isHooked ? pool.slice(-1) : []))
  return {
    ...draft,
    beneficiaries: [...beneficiaries, ...(isHooked ? [{ role: 'unknown' as const, address: key.hooks }] : [])],
    cautions: [...cautions, ...draft.cautions],
  }
}

function decrease(args: Change & { id: bigint }, { plan, position: { assets } }: State): CallDraft {
  const { id, liquidity, limit0, limit1 } = args
  // Burning an empty position skips the check of its minimums.
  addPair(plan, assets, liquidity ? limit0 : 0n, liquidity ? limit1 : 0n)
  const minimums = pairFields('withdrawal at least', assets, limit0, limit1)
  plan.highlights.push(positionField(id), ...(liquidity === undefined || (liquidity && !assets) ? minimums : []))
  return {
    intent: liquidity === 0n ? intents.collect : intents.remove,
    summary: assetFields(assets),
    fields: [positionField(id), liquidityField(liquidity, 'All, and the position is closed'), ...minimums],
    unexplained: hookFields(args.hookData),
    cautions: liquidity && areNoMinimums(limit0, limit1) ? [atAnyPrice] : [],
  }
}

/** Pays `amount`, or else the whole debt. The native asset always comes from the position manager's balance. */
function settle(plan: Plan, asset: Asset, bySender: boolean, amount?: bigint): void {
  const balance = plan.balances.get(asset) ?? 0n
  const most = amount ?? -balance
  if (asset === 'native') plan.usesValue = true
  else if (bySender && most > 0n) plan.limits.push(sends(asset, most, true))
  plan.balances.set(asset, amount === undefined ? 0n : balance + amount)
}

/** Takes `amount`, or else the whole credit. */
function take(plan: Plan, asset: Asset, { to }: Destination, amount?: bigint): void {
  const balance = plan.balances.get(asset) ?? 0n
  const least = amount ?? balance
  if (to === plan.ledger.call.target) plan.unswept.add(asset)
  else if (to && least > 0n) plan.limits.push(receives(asset, least, to, true))
  plan.balances.set(asset, amount === undefined ? 0n : balance - amount)
}

function payment(intent: string, assets: Asset[], fields: Field[] = []): CallDraft {
  const summary = assetFields(assets)
  return { intent, summary, fields: [...numbered(summary, (each) => [each]), ...fields] }
}

function payout(intent: string, assets: Asset[], { to, field: payee }: Destination, plan: Plan, more: Field[] = []) {
  const { account, target } = plan.ledger.call
  const delivery = deliveredTo('The proceeds go', to === target ? undefined : to, account)
  return { ...payment(intent, assets, [...more, payee]), ...delivery }
}

function sizeField(asset: Asset, amount: bigint): Field {
  if (orAll(amount) === 'all') return field.text('Amount', 'As much as the contract holds')
  return amount === 0n
    ? field.text('Amount', 'All that is open with the pool manager')
    : field.amount('Amount', asset, amount)
}

const limits = 'uint128 limit0, uint128 limit1'
const range = `${poolKey}, int24 lower, int24 upper` as const

export const positionActions: StepTable<State> = {
  0: action(`INCREASE_LIQUIDITY(uint256 id, uint256 liquidity, ${limits}, bytes hookData)`, increase),
  1: action(`DECREASE_LIQUIDITY(uint256 id, uint256 liquidity, ${limits}, bytes hookData)`, decrease),
  2: action(`MINT_POSITION(${range}, uint256 liquidity, ${limits}, address owner, bytes hookData)`, mint),
  3: action(`BURN_POSITION(uint256 id, ${limits}, bytes hookData)`, decrease),
  4: action(`INCREASE_LIQUIDITY_FROM_DELTAS(uint256 id, ${limits}, bytes hookData)`, increase),
  5: action(`MINT_POSITION_FROM_DELTAS(${range}, ${limits}, address owner, bytes hookData)`, mint),
  11: action('SETTLE(address paid, uint256 amount, bool bySender)', ({ paid, amount, bySender }, { plan }) => {
    const asset = currency(paid)
    plan.isOpenEnded ||= orAll(amount) === 'all'
    settle(plan, asset, bySender, amount || undefined)
    const payer = field.text('Paid by', bySender ? 'The sender' : 'The contract')
    return payment('Pay the pool', [asset], [sizeField(asset, amount), payer])
  }),
  13: action('SETTLE_PAIR(address first, address second)', ({ first, second }, { plan }) => {
    const assets = [first, second].map(currency)
    for (const asset of assets) settle(plan, asset, true)
    return payment('Pay the pool', assets)
  }),
  14: action('TAKE(address taken, address recipient, uint256 amount)', ({ taken, recipient, amount }, { plan }) => {
    const [asset, destination] = [currency(taken), resolveRecipient(recipient, plan.ledger)]
    take(plan, asset, destination, amount || undefined)
    return payout('Collect', [asset], destination, plan, [sizeField(asset, amount)])
  }),
  17: action(
    'TAKE_PAIR(address first, address second, address recipient)',
    ({ first, second, recipient }, { plan }) => {
      const [assets, destination] = [[first, second].map(currency), resolveRecipient(recipient, plan.ledger)]
      for (const asset of assets) take(plan, asset, destination)
      return payout('Collect', assets, destination, plan)
    },
  ),
  18: action('CLOSE_CURRENCY(address closed)', ({ closed }, { plan }) => {
    const asset = currency(closed)
    if ((plan.balances.get(asset) ?? 0n) > 0n) take(plan, asset, toSender(plan.ledger))
    else settle(plan, asset, true)
    return payment('Pay or collect the balance', [asset])
  }),
  19: action('CLEAR_OR_TAKE(address cleared, uint256 most)', ({ cleared, most }, { plan }) => {
    const asset = currency(cleared)
    const forfeit = field.amount('Given up if no more than', asset, most)
    // After a deposit only change is left to give up. After a withdrawal it can be the whole position.
    const isAtStake = most > 0n && (plan.balances.get(asset) ?? 0n) >= 0n
    plan.balances.delete(asset)
    if (most > 0n) plan.highlights.push(forfeit)
    const cautions = isAtStake
      ? [caution('This gives up what the pool owes you of a token, unless that exceeds the amount shown.')]
      : []
    return { ...payment('Collect, unless it is dust', [asset], [forfeit]), cautions }
  }),
  20: action('SWEEP(address swept, address recipient)', ({ swept, recipient }, { plan }) => {
    const [asset, destination] = [currency(swept), resolveRecipient(recipient, plan.ledger)]
    if (destination.to !== plan.ledger.call.target) {
      plan.unswept.delete(asset)
      if (asset === 'native') plan.refundsValue = true
      else plan.unswept.delete('wrapped')
    }
    return payout('Pay out what is left', [asset], destination, plan)
  }),
  21: action('WRAP(uint256 amount)', ({ amount }, { plan }) => {
    plan.usesValue = true
    if (plan.unswept.delete('native')) plan.unswept.add('wrapped')
    return payment('Wrap', ['native'], [sizeField('native', amount)])
  }),
  22: action('UNWRAP(uint256 amount)', ({ amount }, { plan }) => {
    // The calldata does not name the wrapped token, so it is taken to be the last one that the contract was paid.
    const wrapped = [...plan.unswept].findLast((asset) => asset !== 'native')
    if (wrapped && plan.unswept.delete(wrapped)) plan.unswept.add('native')
    return payment('Unwrap', ['native'], [sizeField('native', amount)])
  }),
}
