import { uint64 } from '../../core/action/primitives.ts'
import { type Block, sharedBlock } from './blocks.ts'
import { maxLagSeconds } from './chain.ts'
import { type Health, lagOf } from './health.ts'
import { askAll, type Network } from './network.ts'

// Behind a load balancer, each request may reach a backend that is a few blocks behind. So the head that an RPC
// reports may be one that its other backends lack, or may be older than the newest that it has.

const lagging = ({ endpoints }: Network) => endpoints.filter(({ health }) => lagOf(health) > 0)

/** The lag that has been seen may be less than the real one. Too wide a margin would reach state that is pruned. */
const marginOf = (health: Health) => Math.min(Math.max(2, lagOf(health)), 16)

/** A block that all the backends seen so far should have, if that is older than the head and not below `floor`. */
export async function steadyBlock(network: Network, head: Block, floor: number, now: number) {
  const steady = lagging(network).map(({ health }) => (health.highest ?? head.number) - marginOf(health))
  const number = Math.max(floor, Math.min(head.number, ...steady))
  if (head.isDevelopment || number >= head.number) return undefined
  const block = await sharedBlock(network, number)
  // An RPC may not age the state by seeming to lag any more than it could by lagging.
  return block && block.timestamp >= now - maxLagSeconds ? block : undefined
}

/** How often a load balancer is asked for its newest block, to reach a backend that is not behind. */
const looks = 4

/** The newest block that every RPC has on some backend, if that is newer than the head. */
export async function newerBlock(network: Network, head: Block): Promise<Block | undefined> {
  if (head.isDevelopment) return undefined
  const balanced = { ...network, endpoints: lagging(network) }
  // One after another, because calls in one batch reach the same backend.
  for (let look = 0; look < looks; look += 1)
    await askAll(balanced, 'eth_blockNumber', [], uint64, { fresh: `${look}` })
  const number = Math.min(...network.endpoints.map(({ health }) => health.highest ?? 0).filter((n) => n >= head.number))
  return Number.isFinite(number) && number > head.number ? sharedBlock(network, number) : undefined
}
