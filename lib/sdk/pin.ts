import { type Json, toJson } from '../action/json.ts'
import { parse } from '../action/parse.ts'
import { bytes32, chainId, uint64, uint256 } from '../action/primitives.ts'
import { Refusal } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import { chooseFees } from '../bind/gas.ts'
import { type Block, blockAt, headOf } from '../chain/blocks.ts'
import { marketAt } from '../chain/fees.ts'
import { askAll, type Network } from '../chain/network.ts'

const pinSchema = z.strictObject({
  chain_id: chainId,
  block: uint64,
  block_hash: bytes32,
  time: uint64,
  max_fee_per_gas: uint256,
  max_priority_fee_per_gas: uint256,
})

/** All that a build takes from the moment: a block, the time in Unix seconds, and the price of gas, which no block fixes. */
export type Pin = Json<z.output<typeof pinSchema>>

export type Pinned = { pin: Pin; block: Block }

/** `isIdle`: the chain makes a block only when it is sent something, so an old head is no sign of trouble. */
type Freshness = { maxAgeSeconds: number; isIdle: boolean }

const nowSeconds = () => Math.floor(Date.now() / 1000)

/** The wallet leaves out an RPC that lags. An agent has nobody to notice that, so here it is a refusal. */
async function requireSourcesInStep(network: Network, { maxAgeSeconds, isIdle }: Freshness): Promise<void> {
  const answers = await askAll(network, 'eth_getBlockByNumber', ['latest', false], z.object({ timestamp: uint64 }))
  const heads = answers.flatMap((answer) => (answer.status === 'ok' ? [{ from: answer.from, ...answer.value }] : []))
  const present = isIdle ? Math.max(...heads.map(({ timestamp }) => timestamp)) : nowSeconds()
  const stale = heads.find(({ timestamp }) => present - timestamp > maxAgeSeconds)
  if (stale)
    throw new Refusal('STATE_STALE', `The newest block of ${stale.from} is ${present - stale.timestamp} s behind.`)
}

export async function pinNow(network: Network, freshness: Freshness): Promise<Pinned> {
  const time = nowSeconds()
  await requireSourcesInStep(network, freshness)
  const block = await headOf(network, time)
  const fees = chooseFees(await marketAt(network, block), { calls: [] })
  return {
    block,
    pin: toJson({ chain_id: network.chain.id, block: block.number, block_hash: block.hash, time, ...fees }),
  }
}

export const readPin = (given: unknown): Pin => toJson(parse(pinSchema, given, 'pin'))

export async function pinAgain(network: Network, pin: Pin): Promise<Pinned> {
  const block = await blockAt(network, pin.block)
  if (block?.hash === pin.block_hash) return { pin, block }
  throw new Refusal('STATE_STALE', `The pinned block ${pin.block} is not on the chain. Open a new builder.`)
}

/** Checked at each use, since a builder, or its pin, may have been kept while its agent was paused. */
export function requireFresh({ pin, block }: Pinned, { maxAgeSeconds, isIdle }: Freshness): void {
  const age = nowSeconds() - (isIdle ? pin.time : Math.min(pin.time, block.timestamp))
  if (age > maxAgeSeconds) throw new Refusal('STATE_STALE', `The pinned state is ${age} s old. Open a new builder.`)
}
