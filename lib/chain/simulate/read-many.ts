import type { Hex } from 'viem'
import type { Block } from '../rpc/blocks.ts'
import { type Network, unavailable, valuesOf } from '../rpc/network.ts'
import { askProbe, decodeProbe, probeAt, type Query, queryKey } from './probe.ts'

type At = { network: Network; block: Block }

/** This is below the gas cap that nodes commonly put on eth_call. */
const gasPerCall = 25_000_000n

async function inGroups(queries: Query[], size: number, read: (group: Query[]) => Promise<[string, Hex][]>) {
  const groups = Array.from({ length: Math.ceil(queries.length / size) }, (_, index) =>
    queries.slice(index * size, (index + 1) * size),
  )
  const answers = new Map((await Promise.all(groups.map(read))).flat())
  return (query: Query): Hex => answers.get(queryKey(query)) ?? '0x'
}

/**
 * Calls many contracts in one round trip, and returns a function that looks up each query's answer. A call that
 * reverts has the answer `0x`. An RPC failure throws, so that it is never shown as a zero balance.
 */
export const readMany = ({ network, block }: At, what: string, queries: Query[]) =>
  inGroups(queries, 100, async (group) => [...(await probeAt(network, what, group, block.number, gasPerCall))])

/**
 * Like `readMany`, for contracts that may want it to fail. A group has gas even if each query burns all of its own, and
 * where RPCs differ the highest answer counts, so that neither a contract nor one RPC can hide an allowance.
 */
export function readHighest({ network, block }: At, what: string, queries: Query[]) {
  const distinct = [...new Map(queries.map((query) => [queryKey(query), query])).values()]
  return inGroups(distinct, 45, async (group) => {
    const outputs = await askProbe(network, group, block.number, { gas: gasPerCall })
    if (valuesOf(outputs).length === 0) throw unavailable(network.chain, what, outputs)
    const said = valuesOf(outputs).flatMap((output) => [...(decodeProbe(group, output) ?? [])])
    return said.sort(([, a], [, b]) => (a < b ? -1 : 1))
  })
}
