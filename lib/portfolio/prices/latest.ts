import type { Chain } from '../../chain/rpc/chain.ts'
import { openNetwork } from '../../chain/rpc/network.ts'
import type { Asset } from '../../core/action/asset.ts'
import { now, nowSeconds } from '../../platform/clock.ts'
import { read } from '../../storage/database.ts'
import { preferences } from '../../storage/settings/preferences.ts'
import { isOldHead } from '../old-head.ts'
import { sweepLatest } from '../sweep.ts'
import { type FeedTable, feedQueries, feedTableOf, type Prices, pricesIn } from './feeds.ts'

const keptMs = 30_000

/** By chain id. A reading that is under way is kept too, so that those who ask at once share one call. */
const recent = new Map<number, { at: number; prices: Promise<Prices> }>()

export const rememberPrices = (chainId: number, prices: Promise<Prices>) => recent.set(chainId, { at: now(), prices })
export const forgetPrices = () => recent.clear()

/** They count as off if the preferences are damaged, since the owner may have turned them off. */
export const arePricesOn = () =>
  read(preferences.get).then(
    ({ prices = true }) => prices,
    () => false,
  )

/** The feeds that may be read on this chain. */
export const allowedFeeds = async (chain: Chain) => ((await arePricesOn()) ? feedTableOf(chain) : undefined)

async function readPrices(chain: Chain, table: FeedTable): Promise<Prices> {
  // At a site's priority the call waits behind every review, and its failure does not count against the RPC.
  const network = openNetwork(chain, 'site')
  const sweep = await sweepLatest(network, 'prices', feedQueries(table))
  return (await isOldHead(network, sweep.time)) ? {} : pricesIn(table, sweep, nowSeconds())
}

export const pricesOf = (prices: Prices, assets: Asset[]): Prices =>
  Object.fromEntries(assets.flatMap((asset) => (prices[asset] ? [[asset, prices[asset]]] : [])))

/** The prices of those assets that have one. It takes one call, or none if the chain's feeds were just read. */
export async function latestPrices(chain: Chain, assets: Asset[]): Promise<Prices> {
  const table = await allowedFeeds(chain)
  if (!table || !assets.some((asset) => table.assets[asset])) return {}
  const kept = recent.get(chain.id)
  if (kept && now() - kept.at < keptMs) return pricesOf(await kept.prices, assets)
  const reading = readPrices(chain, table)
  rememberPrices(chain.id, reading)
  reading.catch(() => recent.delete(chain.id))
  return pricesOf(await reading, assets)
}
