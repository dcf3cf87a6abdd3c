import { chooseFees } from '../chain/bind/fees.ts'
import { type Block, blockAt, headOf } from '../chain/rpc/blocks.ts'
import { marketAt } from '../chain/rpc/fees.ts'
import { askAll, type Network } from '../chain/rpc/network.ts'
import { type Json, toJson } from '../core/action/json.ts'
import { parse } from '../core/action/parse.ts'
import { bytes32, chainId, uint64, uint256 } from '../core/action/primitives.ts'
import { Refusal } from '../core/action/refusal.ts'
import { z } from '../core/action/zod.ts'

const pinSchema = z.strictObject({
  chain_id: chainId,
  block: uint64,
  block_hash: bytes32,
  time: uint64,
  max_fee_per_gas: uint256,
  max_priority_fee_per_gas: uint256,
})

/** The inputs of a build that change over time: the block, the time in Unix seconds, and the gas fees. */
export type Pin = Json<z.output<typeof pinSchema>>

export type Pinned = { pin: Pin; block: Block }

/** A chain that `minesOnDemand` makes a block only for a transaction, so an old head does not mean that it is stale. */
type Freshness = { maxAgeSeconds: number; minesOnDemand: boolean }

const nowSeconds = () => Math.floor(Date.now() / 1000)

/** The wallet ignores a lagging RPC, but the builder refuses one, because an unattended agent would never notice it. */
async function requireSourcesInStep(network: Network, { maxAgeSeconds, minesOnDemand }: Freshness): Promise<void> {
  const answers = await askAll(network, 'eth_getBlockByNumber', ['latest', false], z.object({ timestamp: uint64 }))
  const heads = answers.flatMap((answer) => (answer.status === 'ok' ? [{ from: answer.from, ...answer.value }] : []))
  const present = minesOnDemand ? Math.max(...heads.map(({ timestamp }) => timestamp)) : nowSeconds()
  const stale = heads.find(({ timestamp }) => present - timestamp > maxAgeSeconds)
  if (stale)
    throw new Refusal('STATE_STALE', `The newest block of ${stale.from} is ${present - stale.timestamp} s behind.`)
}

export async function pinNow(network: Network, freshness: Freshness): Promise<Pinned> {
  const time = nowSeconds()
  await requireSourcesInStep(network, freshness)
  const block = await headOf(network, time)
  const fees = chooseFees(await marketAt(network, block), { calls: [] })
  const pin = toJson({ chain_id: network.chain.id, block: block.number, block_hash: block.hash, time, ...fees })
  return { block, pin }
}

export const readPin = (given: unknown): Pin => toJson(parse(pinSchema, given, 'pin'))

export async function pinAgain(network: Network, pin: Pin): Promise<Pinned> {
  const block = await blockAt(network, pin.block)
  if (block?.hash === pin.block_hash) return { pin, block }
  throw new Refusal('STATE_STALE', `The pinned block ${pin.block} is not on the chain. Open a new builder.`)
}

/** Runs at every use of a builder, because an agent may have kept the builder or its pin through a long pause. */
export function requireFresh({ pin, block }: Pinned, { maxAgeSeconds, minesOnDemand }: Freshness): void {
  const age = nowSeconds() - (minesOnDemand ? pin.time : Math.min(pin.time, block.timestamp))
  if (age > maxAgeSeconds) throw new Refusal('STATE_STALE', `The pinned state is ${age} s old. Open a new builder.`)
}
