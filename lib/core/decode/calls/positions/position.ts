import type { Address } from 'viem'
import type { Asset } from '../../../action/asset.ts'
import { stringify } from '../../../action/json.ts'
import type { CallContext, CallInput } from '../../decoder.ts'
import { field } from '../../fields.ts'
import { type Beneficiary, caution, danger, type Field, type Reading } from '../../reading.ts'
import { addressInWord, viewWords } from '../../views.ts'
import { currency } from '../router/steps.ts'

// What Uniswap's V3 and V4 position managers have in common.
//
// Their limits count as the sizes of payments, and not as price limits. In a narrow range a small move of the price
// shifts much of a position from one token into the other, so the distance from a limit is no measure of a loss.

export type Pair = readonly [Asset, Asset]

/** What the manager says of a position. Nothing is known offline, or of one that is yet to be opened. */
export type Position = { assets?: Pair; owner?: Address }

/** `getter` returns the position's two tokens, starting at the word `first`. */
export async function readPosition(
  context: CallContext,
  manager: Address,
  id: bigint,
  getter: { signature: string; first: number },
): Promise<Position> {
  const [words, [owner]] = await Promise.all([
    viewWords(context, manager, getter.signature, id),
    viewWords(context, manager, 'ownerOf(uint256)', id),
  ])
  const [a, b] = words.slice(getter.first, getter.first + 2).map((word) => addressInWord(context, word))
  return { assets: a && b && a !== b ? [currency(a), currency(b)] : undefined, owner: addressInWord(context, owner) }
}

export const positionField = (id: bigint) => field.text('Position', `#${id}`)

/** The last tick is 887,272, and a pool's spacing rounds that down. */
const nearLastTick = 887_000

export function rangeField(lower: number, upper: number): Field {
  const isFull = lower <= -nearLastTick && upper >= nearLastTick
  return field.text('Price range', isFull ? `Every price (ticks ${lower} to ${upper})` : `Ticks ${lower} to ${upper}`)
}

export const assetFields = (assets: readonly Asset[] = []) =>
  assets.map((asset): Field => ({ ...field.asset('Asset', asset), role: 'pair' }))

export function pairFields(label: string, assets: Pair | undefined, ...amounts: [bigint, bigint]): Field[] {
  return amounts.map((amount, side) => {
    const [name, asset] = [`${side === 0 ? 'First' : 'Second'} ${label}`, assets?.[side]]
    return asset ? field.amount(name, asset, amount) : field.text(name, `${amount} base units`)
  })
}

/** A minimum of one base unit is as good as none. */
export const areNoMinimums = (first: bigint, second: bigint) => first <= 1n && second <= 1n

export const atAnyPrice = caution('This sets no limit on the price, so it goes ahead even if the pool has been skewed.')

export const changeIsLeft = caution(
  'What the deposit does not need of the value sent is not refunded. It stays in the contract, where anyone can take it.',
)

/** A deposit into another's position is a gift to its owner. */
export function ownerEffects({ owner }: Position, { account }: CallInput) {
  if (!owner || !account) return {}
  if (owner === account) return { paysForRecord: true }
  const beneficiary: Beneficiary = { role: 'recipient', address: owner, label: 'Owner of the position' }
  return { beneficiaries: [beneficiary], cautions: [danger(`This adds to a position of ${owner}, and not of yours.`)] }
}

export const intents = { add: 'Add liquidity', remove: 'Remove liquidity', collect: 'Collect from a position' }

/** Names a sequence of steps after what it does to liquidity. */
export function intentOf(steps: Pick<Reading, 'intent'>[]): string {
  const has = (intent: string) => steps.some((step) => step.intent === intent)
  if (has(intents.add) && has(intents.remove)) return 'Move liquidity'
  return Object.values(intents).find(has) ?? steps[0]?.intent ?? 'Change no position'
}

/** A step's summary is its line in the call tree, so the rows that the card shows first are gathered apart. */
export type Highlights = { highlights: Field[] }

export const withoutRepeats = (fields: Field[]) => [...new Map(fields.map((each) => [stringify(each), each])).values()]
