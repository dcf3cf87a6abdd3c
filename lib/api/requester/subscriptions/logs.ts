import { numberToHex } from 'viem'
import { likelyFirst } from '../../../chain/rpc/network.ts'
import { isBehind, isThrottled, isTransient } from '../../../chain/rpc/reply.ts'
import { anyCaseAddress, bytes32, listOf, lowerHex, mustBe, uint64 } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { type Failure, lacksBlock, type Poll } from './poll.ts'
import { extend, isOnChain, splitAtFork, type Trail } from './trail.ts'

const asList = (value: unknown) => (value === null || value === undefined ? [] : [value].flat())

/** The topics that one position may have. As in geth, null, an empty list or a list with a null allows any. */
const topicChoice = z
  .preprocess(asList, listOf(bytes32.nullable(), 0, 64))
  .transform((topics) => (topics.length === 0 || topics.includes(null) ? null : topics))

/** Like a node, it ignores `fromBlock` and `toBlock`, which libraries pass along from eth_getLogs. */
export const filterSchema = z.object(
  {
    address: z.preprocess(asList, listOf(anyCaseAddress.transform(lowerHex), 0, 100)).default([]),
    topics: z.preprocess((topics) => topics ?? [], listOf(topicChoice, 0, 4)).default([]),
    blockHash: z.null('has no meaning for blocks to come. Use eth_getLogs.').optional(),
  },
  mustBe('an object with an address, topics or both'),
)

type Filter = z.output<typeof filterSchema>

const maxSpan = 512
/** A backend that is behind may leave out the blocks that it lacks, with no error. So these last ones are read again. */
const maxOverlap = 32

/** Every log before block `from` has been given out, and blocks up to `through` were read. `span` is the range to ask for. */
export const scanSchema = z.object({ from: uint64, through: uint64, span: z.int().min(1).max(maxSpan) })

type Scan = z.output<typeof scanSchema>

export const scanAfter = (block: number): Scan => ({ from: block + 1, through: block, span: maxSpan })

const logsSchema = z.array(
  z
    .record(z.string(), z.unknown())
    .transform((log): unknown => ({ number: log.blockNumber, hash: log.blockHash, index: log.logIndex, log }))
    .pipe(z.object({ number: uint64, hash: bytes32, index: uint64, log: z.record(z.string(), z.unknown()) })),
)

/** The logs of a range, from the first RPC that serves them and has the range's last block. */
export async function readLogs(poll: Poll, { address, topics }: Filter, from: number, to: number) {
  const range = { fromBlock: numberToHex(from), toBlock: numberToHex(to) }
  const params = [{ ...range, ...(address.length > 0 && { address }), topics }]
  const failures: Failure[] = []
  for (const rpc of likelyFirst(poll.rpcs, 'eth_getLogs')) {
    if (rpc !== poll.rpcs[0] && !(await poll.blockOf(rpc, to))) continue
    const reply = await poll.ask(rpc, 'eth_getLogs', params, logsSchema)
    if (reply.status === 'ok') {
      const inRange = reply.value.filter(({ number, log }) => number >= from && number <= to && !log.removed)
      return { logs: inRange.sort((a, b) => a.number - b.number || a.index - b.index) }
    }
    failures.push(reply)
  }
  return { failure: failures.find(mayBeTooWide) ?? failures[0] ?? lacksBlock }
}

/** RPCs word their limits on a range in too many ways to list, so any lasting error may be one. */
export const mayBeTooWide = (reply: Failure) =>
  reply.status === 'silent'
    ? reply.cause === 'size' || reply.cause === 'timeout'
    : !isThrottled(reply, 'eth_getLogs') && !isBehind(reply) && !isTransient(reply)

/** The logs that follow a scan. `orphaned` has the hashes of the blocks whose logs a reorg has taken back. */
export async function nextLogs(poll: Poll, filter: Filter, trail: Trail, scan: Scan) {
  const { head } = poll
  const { kept, orphaned, forkedAt } = await splitAtFork(poll, trail)
  const unchanged = { events: [], trail, scan, isBehind: false }
  if (forkedAt === undefined && scan.through >= head.number) return unchanged

  const from = Math.min(scan.from, forkedAt ?? scan.from)
  const to = Math.min(head.number, from + scan.span - 1)
  const { logs, failure } = from > to ? { logs: [] } : await readLogs(poll, filter, from, to)
  if (failure) {
    if (to === from || !mayBeTooWide(failure)) return unchanged
    return { ...unchanged, scan: { ...scan, span: (to - from + 1) >> 1 }, isBehind: true }
  }
  const last = logs.at(-1)
  // The backend that gave the logs may be on another fork than the one that gave the head.
  if (last && !(await isOnChain(poll, last))) return unchanged

  const isCut = to < head.number
  // A backend that gave a log of some block had every block before that one.
  const settled = Math.max(last?.number ?? 0, Math.min(to, head.number - Math.min(maxOverlap, scan.span >> 1)))
  return {
    events: logs.map(({ log }) => ({ ...log, removed: false })),
    orphaned: orphaned.map(({ hash }) => hash),
    trail: extend(kept, [...logs, head]),
    scan: {
      from: Math.max(from, settled + 1),
      through: to,
      span: Math.min(maxSpan, scan.span + 1 + (isCut ? scan.span >> 2 : 0)),
    },
    isBehind: isCut,
  }
}
