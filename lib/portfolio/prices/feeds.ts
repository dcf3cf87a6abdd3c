import { type Address, toFunctionSelector } from 'viem'
import type { Chain } from '../../chain/rpc/chain.ts'
import { wordOf } from '../../chain/rpc/tokens.ts'
import type { Query } from '../../chain/simulate/probe.ts'
import type { Asset } from '../../core/action/asset.ts'
import { bundledJson } from '../../platform/files.ts'
import type { Answers, Sweep } from '../sweep.ts'
import { dollarDecimals, oneDollar, type Price } from './dollars.ts'

/** `heartbeat` is the longest that the feed goes without an update, in seconds. */
type Feed = { address: Address; heartbeat: number }

/** One chain's part of the file that scripts/price-feeds.mjs makes. An asset's price is the product of its feeds. */
export type FeedTable = { feeds: Record<string, Feed>; assets: Partial<Record<Asset, string[]>>; sequencer?: Address }

export type Prices = Partial<Record<Asset, Price>>

/** Test networks have none. */
export async function feedTableOf({ id, currency }: Chain): Promise<FeedTable | undefined> {
  const table = (await bundledJson<Record<number, FeedTable>>('feeds.json'))[id]
  // Whoever added the chain chose its currency's decimals. With wrong ones, an amount is not in the feed's unit.
  return table && currency.decimals !== 18 ? { ...table, assets: { ...table.assets, native: undefined } } : table
}

const [latestRoundData, decimals] = [toFunctionSelector('latestRoundData()'), toFunctionSelector('decimals()')]
const roundQuery = (to: Address): Query => ({ to, data: latestRoundData })
const decimalsQuery = (to: Address): Query => ({ to, data: decimals })

/** All of a chain's feeds are read together, so that the call says nothing of what the owner holds or trades. */
export const feedQueries = ({ feeds, sequencer }: FeedTable): Query[] => [
  ...Object.values(feeds).flatMap(({ address }) => [roundQuery(address), decimalsQuery(address)]),
  ...(sequencer ? [roundQuery(sequencer)] : []),
]

/** An update that the heartbeat calls for must still be mined. */
const heartbeatMarginSeconds = 30 * 60
/** Feeds catch up for a while after an outage. This is the period in Chainlink's own example. */
const sequencerGraceSeconds = 60 * 60

function roundOf(answerTo: Answers, feed: Address) {
  const [answer, startedAt, updatedAt] = [1, 2, 3].map((index) => wordOf(answerTo(roundQuery(feed)), index))
  if (answer === undefined || updatedAt === undefined) return undefined
  return { answer: BigInt.asIntN(256, answer), startedAt: Number(startedAt), updatedAt: Number(updatedAt) }
}

/** The answer is 0 while the sequencer is up, since `startedAt`. A feed that was never set up has 0 there too. */
function isSequencerUp({ answerTo, time }: Sweep, feed: Address): boolean {
  const round = roundOf(answerTo, feed)
  return round?.answer === 0n && round.startedAt > 0 && time - round.startedAt > sequencerGraceSeconds
}

function rateOf({ answerTo, time }: Sweep, { address, heartbeat }: Feed, now: number) {
  const [round, places] = [roundOf(answerTo, address), wordOf(answerTo(decimalsQuery(address)))]
  if (!round || round.answer <= 0n || !places || places > dollarDecimals) return undefined
  const { answer, updatedAt } = round
  // The later of the two clocks counts, so that neither an old block nor a slow clock makes an old answer look new.
  if (updatedAt > time || Math.max(now, time) - updatedAt > heartbeat + heartbeatMarginSeconds) return undefined
  return { rate: (answer * oneDollar) / 10n ** places, updatedAt }
}

/** The price of each asset whose feeds all gave a sound and recent answer. */
export function pricesIn({ feeds, assets, sequencer }: FeedTable, sweep: Sweep, now: number): Prices {
  if (sequencer && !isSequencerUp(sweep, sequencer)) return {}
  const rates = new Map(Object.entries(feeds).map(([name, feed]) => [name, rateOf(sweep, feed, now)]))
  const priced = Object.entries(assets).flatMap(([asset, names = []]): [string, Price][] => {
    const found = names.flatMap((name) => rates.get(name) ?? [])
    const usd = found.reduce((product, { rate }) => (product * rate) / oneDollar, oneDollar)
    if (found.length === 0 || found.length < names.length || usd === 0n) return []
    const updatedAt = Math.min(...found.map((each) => each.updatedAt))
    return [[asset, { usd: String(usd), feed: `Chainlink ${names.join(' × ')}`, updatedAt }]]
  })
  return Object.fromEntries(priced)
}
