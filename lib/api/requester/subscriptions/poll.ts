import { numberToHex } from 'viem'
import { maxLagSeconds } from '../../../chain/rpc/chain.ts'
import type { Endpoint } from '../../../chain/rpc/endpoint.ts'
import { likelyFirst, openNetwork } from '../../../chain/rpc/network.ts'
import { type Reply, readReply } from '../../../chain/rpc/reply.ts'
import { bytes32, uint64 } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { nowSeconds } from '../../../platform/clock.ts'
import type { Caller } from '../caller.ts'
import { failedRead } from '../methods/reads.ts'
import { countRead } from '../read-quota.ts'

const bodyFields = ['transactions', 'uncles', 'withdrawals', 'size']

/** `header` is the block as a node announces it: as it came, but without its body. */
const blockSchema = z
  .record(z.string(), z.unknown())
  .transform((block): unknown => ({
    ...block,
    header: Object.fromEntries(Object.entries(block).filter(([name]) => !bodyFields.includes(name))),
  }))
  .pipe(z.object({ number: uint64, hash: bytes32, parentHash: bytes32, timestamp: uint64, header: z.unknown() }))

export type Block = z.output<typeof blockSchema>

export type Failure = Exclude<Reply, { status: 'ok' }>

export const lacksBlock: Failure = { status: 'silent', message: 'it does not have the block yet' }

export type Poll = Awaited<ReturnType<typeof openPoll>>

/** One look at the chain for all of a page's subscriptions, which share its replies. Each call counts as a site's read. */
export async function openPoll(caller: Caller) {
  const { chain, page } = caller
  const network = openNetwork(chain, 'site', () => !page?.left.aborted)
  const counted = new Map<string, Promise<void>>()

  async function ask<Value>(rpc: Endpoint, method: string, params: unknown[], schema: z.ZodType<Value>) {
    const key = JSON.stringify([rpc.name, method, params])
    if (!counted.has(key)) counted.set(key, countRead(caller))
    await counted.get(key)
    return readReply(await rpc.request(method, params), schema)
  }

  const blockFrom = (rpc: Endpoint, tag: string) => ask(rpc, 'eth_getBlockByNumber', [tag, false], blockSchema)

  /** An RPC that has stopped following the chain still answers, so an old head sends the question on to the next. */
  async function findHead() {
    let best: { head: Block; source: Endpoint } | undefined
    let failure: Failure = lacksBlock
    for (const rpc of likelyFirst(network.endpoints, 'eth_getBlockByNumber')) {
      const reply = await blockFrom(rpc, 'latest')
      if (reply.status !== 'ok') failure = reply
      else if (!best || reply.value.number > best.head.number) best = { head: reply.value, source: rpc }
      if (best && nowSeconds() - best.head.timestamp <= maxLagSeconds) break
    }
    if (!best) throw failedRead(chain, failure)
    return best
  }

  const { head, source } = await findHead()
  const rpcs = [source, ...network.endpoints.filter((rpc) => rpc !== source)]

  async function blockOf(rpc: Endpoint, number: number): Promise<Block | undefined> {
    if (rpc === source && number === head.number) return head
    const reply = await blockFrom(rpc, numberToHex(number))
    return reply.status === 'ok' && reply.value.number === number ? reply.value : undefined
  }

  async function blockAt(number: number): Promise<Block> {
    for (const rpc of rpcs) {
      const block = await blockOf(rpc, number)
      if (block) return block
    }
    throw failedRead(chain, lacksBlock)
  }

  return { chain, head, rpcs, ask, blockOf, blockAt, callsMade: () => counted.size }
}
