import { type Hex, numberToHex } from 'viem'
import { Refusal } from '../action/refusal.ts'
import { type Block, headOf, requireChainId } from '../chain/blocks.ts'
import { agreedCall } from '../chain/calls.ts'
import type { Chain } from '../chain/chain.ts'
import { type Network, openNetwork } from '../chain/network.ts'
import { decodeProbe, encodeProbe, keyOf, probeAddress, probeOverrides, type Query } from '../simulate/probe.ts'
import { nowSeconds } from '../store/clock.ts'

/** A chain at one block, so that all its RPCs are asked about the same moment. */
export type View = { network: Network; block: Block }

export async function openView(chain: Chain): Promise<View> {
  const network = openNetwork(chain)
  const [block] = await Promise.all([headOf(network, nowSeconds()), requireChainId(network)])
  return { network, block }
}

const queriesPerCall = 100
/** Under the cap that nodes commonly put on one call. */
const gasPerCall = numberToHex(25_000_000)

/**
 * Asks many contracts in one round trip, and gives a way to look up each answer. A contract that
 * reverts has the answer `0x`. An RPC that fails is an error, so that it never reads as a zero.
 */
export async function readMany(
  { network, block }: View,
  what: string,
  queries: Query[],
): Promise<(query: Query) => Hex> {
  const groups = Array.from({ length: Math.ceil(queries.length / queriesPerCall) }, (_, index) =>
    queries.slice(index * queriesPerCall, (index + 1) * queriesPerCall),
  )
  const overrides = { [probeAddress]: probeOverrides[probeAddress] }
  async function readGroup(group: Query[]) {
    const call = { to: probeAddress, data: encodeProbe(group), gas: gasPerCall, block: block.number, overrides }
    const snapshot = decodeProbe(group, await agreedCall(network, what, call))
    if (snapshot) return [...snapshot]
    const message = `The RPCs of ${network.chain.name} could not read ${what}. They must allow eth_call with a state override.`
    throw new Refusal('SIMULATION_UNAVAILABLE', message)
  }
  const answers = new Map((await Promise.all(groups.map(readGroup))).flat())
  return (query) => answers.get(keyOf(query)) ?? '0x'
}
