import { type Address, numberToHex, zeroAddress } from 'viem'
import { bytes, lowerHex, uint256 } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { readReply } from '../../chain/endpoint.ts'
import type { Network } from '../../chain/network.ts'
import type { WitnessCall } from '../witness.ts'
import { recallReads } from './last-reads.ts'
import { addRead, type Reads } from './world.ts'

// Guesses at what calls will read, so that it can be fetched in one trip. A wrong guess costs time and nothing else.

const maxHints = 600

const accessListSchema = z.object({
  accessList: z.array(
    z.object({ address: bytes.refine((hex) => hex.length === 42), storageKeys: z.array(uint256).nullable() }),
  ),
})

const patienceMs = 2500

/** At the latest block, so that it can be asked before any block is pinned. */
async function accessListOf(network: Network, { from, to, value, data }: WitnessCall) {
  const params = [{ from, to, value: numberToHex(value), data }, 'latest']
  // The first list will do, and is not waited for long: without one, the run only takes more trips.
  const lists = network.endpoints.map(async ({ request }) => {
    const reply = readReply(await request('eth_createAccessList', params), accessListSchema)
    return reply.status === 'ok' ? reply.value.accessList : Promise.reject(reply)
  })
  const late = new Promise<[]>((resolve) => setTimeout(resolve, patienceMs, []))
  return Promise.race([Promise.any(lists).catch(() => []), late])
}

export async function hintsFor(network: Network, calls: WitnessCall[]): Promise<Reads> {
  const lists = await Promise.all(calls.map((call) => accessListOf(network, call)))
  const remembered = await recallReads(network, calls)
  const guesses: (readonly [Address, bigint?])[] = [
    // The simulated block pays its fees to the zero address.
    ...[zeroAddress, ...calls.flatMap(({ from, to }) => (to ? [from, to] : [from]))].map((each) => [each] as const),
    ...[...lists.flat(), ...remembered].flatMap(({ address, storageKeys }) => [
      [address] as const,
      ...(storageKeys ?? []).map((slot) => [address, slot] as const),
    ]),
  ]
  const hints: Reads = new Map()
  const distinct = [...new Map(guesses.map((guess) => [String(guess), guess])).values()]
  for (const [address, slot] of distinct.slice(0, maxHints)) addRead(hints, lowerHex(address), slot)
  return hints
}
