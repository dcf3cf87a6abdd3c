import type { Address } from 'viem'
import { latestBlocks } from '../chain/rpc/blocks.ts'
import { type Chain, maxLagSeconds } from '../chain/rpc/chain.ts'
import { isNativeToken } from '../chain/rpc/native-token.ts'
import { openNetwork, unavailable } from '../chain/rpc/network.ts'
import { type Asset, toAsset } from '../core/action/asset.ts'
import type { AmountValue } from '../core/card/model.ts'
import type { Directory } from '../core/policy/directory.ts'
import { nowSeconds } from '../platform/clock.ts'
import { type Holding, readBalances } from './balances.ts'
import type { ChainView } from './chain-view.ts'
import type { Delegation } from './delegation.ts'
import { isOldHead } from './old-head.ts'
import { feedQueries, type Prices, pricesIn } from './prices/feeds.ts'
import { allowedFeeds, pricesOf, rememberPrices } from './prices/latest.ts'

/** What an account held on one chain, and what that was worth. */
export type Snapshot = {
  native: AmountValue
  tokens: Holding[]
  prices: Prices
  /** The assets that have a feed, which gave no sound and recent answer. */
  feedFailed?: Asset[]
  /** When it was true, in Unix seconds. */
  asOf: number
  /** The RPCs served only an old block. `asOf` is then that block's time, and there are no prices. */
  hasOldHead: boolean
}

/**
 * Asks every RPC for its head, and pins the newest block that the first two up-to-date ones share. Unlike `openView` it
 * confirms neither the block's hash nor the chain id, since a sweep reports the chain and the time that it ran at.
 */
async function openForSweep(chain: Chain): Promise<ChainView> {
  const network = openNetwork(chain, 'upkeep')
  const answers = await latestBlocks(network)
  const heads = network.endpoints.flatMap((endpoint, index) => {
    const answer = answers[index]
    return answer?.status === 'ok' ? [{ endpoint, block: answer.value.block }] : []
  })
  const newest = Math.min(nowSeconds(), Math.max(...heads.map(({ block }) => block.timestamp)))
  const upToDate = heads.filter(({ block }) => block.timestamp >= newest - maxLagSeconds)
  const [lowest] = upToDate.slice(0, 2).sort((a, b) => a.block.number - b.block.number)
  if (!lowest) throw unavailable(chain, 'the latest block', answers)
  return { network: { chain, endpoints: upToDate.map(({ endpoint }) => endpoint) }, block: lowest.block }
}

type Wanted = { account: Address; added: Address[]; directory: Directory; last?: Snapshot }

/** It takes one call to each RPC for the head, and one more to two of them for all balances and prices. */
export async function readSnapshot(
  chain: Chain,
  { account, added, directory, last }: Wanted,
): Promise<{ snapshot: Snapshot; delegation: Delegation }> {
  const view = { ...(await openForSweep(chain)), directory }
  const feeds = await allowedFeeds(chain)
  const { native, tokens, delegation, sweep } = await readBalances(view, account, added, {
    heldBefore: last?.tokens.map(({ token }) => token),
    alsoAsk: feeds && feedQueries(feeds),
  })
  const hasOldHead = await isOldHead(view.network, sweep.time)
  const prices = feeds && !hasOldHead ? pricesIn(feeds, sweep, nowSeconds()) : {}
  if (feeds && !hasOldHead) rememberPrices(chain.id, Promise.resolve(prices))
  const assets: Asset[] = ['native', ...tokens.map(({ token }) => toAsset('erc20', token))]
  const snapshot = {
    native,
    tokens: tokens.filter(({ token }) => !isNativeToken(chain.id, token)),
    prices: pricesOf(prices, assets),
    feedFailed: assets.filter((asset) => !hasOldHead && feeds?.assets[asset] && !prices[asset]),
    asOf: hasOldHead ? sweep.time : nowSeconds(),
    hasOldHead,
  }
  return { snapshot, delegation }
}
