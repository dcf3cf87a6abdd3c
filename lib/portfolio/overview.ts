import type { Chain } from '../chain/rpc/chain.ts'
import { type Asset, toAsset } from '../core/action/asset.ts'
import type { AmountValue } from '../core/card/model.ts'
import type { Holding } from './balances.ts'
import { dollarValue, type Price, sumOf } from './prices/dollars.ts'
import type { Snapshot } from './snapshot.ts'

// Adds an account's chains up. It does no I/O, so the popup imports it.

/** One asset on one chain. The native asset has no `holding`. */
export type Position = { asset: Asset; holding?: Holding; amount?: AmountValue; price?: Price; value?: bigint }

export const isHeld = ({ amount }: Position) => amount !== undefined && amount.number !== '0'

/**
 * `value` is undefined if the snapshot has no price at all. Of the held assets that it leaves out, `failing` has the
 * symbols of those whose feed is failing, and `unpriced` counts the rest.
 */
export function worthOf({ native, tokens, prices, feedFailed }: Snapshot) {
  const position = (asset: Asset, amount?: AmountValue, holding?: Holding): Position => {
    const price = prices[asset]
    return { asset, holding, amount, price, value: amount && dollarValue(amount.number, price) }
  }
  const positions = [
    position('native', native),
    ...tokens.map((holding) => position(toAsset('erc20', holding.token), holding.amount, holding)),
  ]
  const values = positions.map(({ value }) => value)
  const leftOut = positions.filter((each) => isHeld(each) && each.value === undefined)
  const failing = leftOut.flatMap(({ asset, amount }) => (amount && feedFailed?.includes(asset) ? amount.unit : []))
  return {
    positions,
    value: values.some((value) => value !== undefined) ? sumOf(values) : undefined,
    failing,
    unpriced: leftOut.length - failing.length,
  }
}

/** Unless the state is `ready`, the snapshot is the last that was known. */
export type ChainReading = { chain: Chain; state: 'loading' | 'ready' | 'failed'; snapshot?: Snapshot }

export type ChainWorth = ChainReading & ReturnType<typeof worthOf>

export type Total = {
  value: bigint
  /** The chains whose assets it adds up. */
  counted: ChainWorth[]
  leftOut: { unpriced: number; feedFailed: ChainWorth[]; failed: Chain[]; oldHead: Chain[]; unread: Chain[] }
}

/** The assets of an unread chain are unknown, which is not the same as none. */
const unknown = { positions: [], value: undefined, failing: [], unpriced: 0 }

export const withWorth = (reading: ChainReading): ChainWorth => ({
  ...reading,
  ...(reading.snapshot ? worthOf(reading.snapshot) : unknown),
})

/**
 * There is no total without a price. A chain that did not answer is left out, so that old figures never hide among new
 * ones. But if no chain that has prices answered, the total is the last that was known.
 */
export function totalOf(chains: ChainWorth[]): Total | undefined {
  const priced = chains.filter(({ value }) => value !== undefined)
  if (priced.length === 0) return undefined
  const isOffline = priced.every(({ state }) => state === 'failed')
  const failed = chains.filter(({ state, snapshot }) => state === 'failed' && !(isOffline && snapshot))
  const others = chains.filter((chain) => !failed.includes(chain))
  const counted = others.filter(({ snapshot }) => snapshot?.hasOldHead === false)
  const chainsOf = (some: ChainWorth[]) => some.map(({ chain }) => chain)
  return {
    value: sumOf(counted.map(({ value }) => value)),
    counted,
    leftOut: {
      unpriced: counted.reduce((sum, { unpriced }) => sum + unpriced, 0),
      feedFailed: counted.filter(({ failing }) => failing.length > 0),
      failed: chainsOf(failed),
      oldHead: chainsOf(others.filter(({ snapshot }) => snapshot?.hasOldHead)),
      unread: chainsOf(others.filter(({ snapshot }) => !snapshot)),
    },
  }
}

/** An unlisted token comes last, so that one that imitates a symbol is never above the real one. */
const rankOf = ({ value, holding }: Position) => (value ? 0 : !holding ? 1 : holding.name ? 2 : 3)

/** The most valuable first. Sorting is stable, so assets with no value keep the order of their chains and symbols. */
export const byValue = (a: Position, b: Position) => rankOf(a) - rankOf(b) || Number((b.value ?? 0n) - (a.value ?? 0n))
