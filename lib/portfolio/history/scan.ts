import { type Address, numberToHex } from 'viem'
import type { Endpoint } from '../../chain/rpc/endpoint.ts'
import { hungRecently, isFailing, lacks, learn, logLimitOf } from '../../chain/rpc/health.ts'
import type { Network } from '../../chain/rpc/network.ts'
import { describeFailure, readReply } from '../../chain/rpc/reply.ts'
import { z } from '../../core/action/zod.ts'
import { type MinedLog, minedLogSchema, topicFilters } from './events.ts'
import { type Failure, limitIn, narrower } from './limits.ts'
import { joined, newestGap, type Span, upTo } from './spans.ts'
import type { History } from './store.ts'

// Reads an account's logs, newest blocks first, from whichever RPC will give the most at once.

/** Every eth_getLogs counts, answered or not. A range of blocks takes three. */
export const maxLogCalls = 18
const maxScanMs = 20_000

/** A backend that is behind may answer as if its missing blocks were empty, so the newest blocks are read twice. */
export const unsettledBlocks = 64

/** Where an RPC demands a list of contracts, the lengths that are tried. publicnode blocks a list of ten. */
const listLengths = [40, 5]

export type Coverage = Pick<History, 'spans' | 'narrow' | 'stride' | 'skipped' | 'obstacle'>

export type Plan = {
  account: Address
  /** The blocks to read, where they have not been read yet. */
  range: Span
  /** The contracts that matter most, best first, for an RPC that demands a list. */
  favourites(): Promise<Address[]>
}

/** `contracts` is set if only their logs were asked for. */
export type Reading = { span: Span; contracts?: Address[]; logs: MinedLog[] }

/** One RPC during one scan. `width` is the most blocks that are still worth asking it for. */
type Source = { endpoint: Endpoint; width: number; faults: number; isOut?: boolean }

const pause = (ms: number) => new Promise((done) => setTimeout(done, ms))
const widthOf = ([from, to]: Span) => to - from + 1
const listLengthOf = ({ endpoint }: Source) => logLimitOf(endpoint.health, 'logAddresses')

/** An RPC that wants a list of contracts shows less, so it is used only if the others take very few blocks. */
function worthOf(source: Source): number {
  const { health } = source.endpoint
  const worth = listLengthOf(source) ? Math.min(source.width, 40_000) / 100 : source.width
  return isFailing(health) || hungRecently(health) || lacks(health, 'eth_getLogs') ? 0 : worth
}

/** How many blocks below `to` to ask a node for that has pruned some. The edge is found roughly, by bisection. */
function unprunedWidth({ endpoint }: Source, to: number, head: number): number {
  const floor = logLimitOf(endpoint.health, 'logFloor')
  if (!floor) return Number.POSITIVE_INFINITY
  const left = to - floor + 1
  if (left <= (head - to) / 8) return 0
  return to === head ? narrower(left) : Math.ceil(left / 2)
}

const logsSchema = z.array(minedLogSchema)
const cutShort: Failure = { status: 'silent', cause: 'size', message: 'it cut its answer short' }

export async function scan(network: Network, known: Coverage, { account, range, favourites }: Plan) {
  const coverage: Coverage = { ...known, obstacle: undefined }
  const readings: Reading[] = []
  const sources = network.endpoints.map((endpoint): Source => {
    return { endpoint, width: logLimitOf(endpoint.health, 'logRange') ?? Number.POSITIVE_INFINITY, faults: 0 }
  })
  const deadline = performance.now() + maxScanMs
  const lastRead = joined(known.spans, known.narrow.spans)[0]?.[1] ?? 0
  /** Each filter's last answer. It spares a call if only another filter's failure made the range smaller. */
  const answers: Reading[] = []
  let [calls, head, cause] = [0, range[1], '']
  const isSpent = (more = 1) => calls + more > maxLogCalls || performance.now() > deadline

  /** The coverage without its unsettled blocks. They are few enough to leave an RPC with a tiny range room for more. */
  function settled({ width }: Source): Coverage {
    if (readings.length > 0) return coverage
    const last = lastRead - Math.min(unsettledBlocks, Math.floor(width / 2))
    const { spans, narrow } = coverage
    return { ...coverage, spans: upTo(spans, last), narrow: { ...narrow, spans: upTo(narrow.spans, last) } }
  }

  async function contractsFor(source: Source): Promise<Address[] | undefined> {
    const length = listLengthOf(source)
    if (!length) return undefined
    const [wanted, { contracts }] = [(await favourites()).slice(0, length), coverage.narrow]
    if (contracts.length <= length && wanted.every((each) => contracts.includes(each))) return contracts
    // The blocks that were read for the old list say nothing of a contract that is new to it.
    coverage.narrow = { contracts: wanted, spans: [] }
    return wanted
  }

  async function nextRequest() {
    for (const source of sources.filter(({ isOut }) => !isOut).sort((a, b) => worthOf(b) - worthOf(a) || 0)) {
      const contracts = await contractsFor(source)
      const { spans, narrow } = settled(source)
      const gap = newestGap(contracts ? joined(spans, narrow.spans) : spans, [range[0], head])
      if (!gap) return undefined
      const width = Math.min(source.width, coverage.stride ?? source.width, unprunedWidth(source, gap[1], head))
      if (width > 0) return { source, contracts, span: [Math.max(gap[0], gap[1] - width + 1), gap[1]] as Span }
    }
    const hasFaults = sources.some(({ isOut }) => isOut)
    coverage.obstacle = { cause: hasFaults ? cause : 'Your RPCs keep no older logs.', isFinal: !hasFaults }
    return undefined
  }

  async function askFor({ endpoint }: Source, span: Span, contracts: Address[] | undefined, topics: unknown[]) {
    const filter = { fromBlock: numberToHex(span[0]), toBlock: numberToHex(span[1]), address: contracts, topics }
    // As an optional call it is sent once and alone, and its timeout does not shorten the time that a review gets.
    const options = { isOptional: true, fresh: `${calls++}` }
    const reply = readReply(await endpoint.request('eth_getLogs', [filter], options), logsSchema)
    // Some RPCs stop at a round number of logs without saying so.
    return reply.status === 'ok' && reply.value.length > 0 && reply.value.length % 1000 === 0 ? cutShort : reply
  }

  /** Gives the reason if the RPC refuses, and nothing if the calls run out. */
  async function read(source: Source, span: Span, contracts?: Address[]): Promise<Reading | Failure | undefined> {
    const covers = (answer?: Reading) =>
      answer && answer.contracts === contracts && answer.span[0] <= span[0] && answer.span[1] >= span[1]
    const missing = [...topicFilters(account).entries()].filter(([index]) => !covers(answers[index]))
    if (isSpent(missing.length)) return undefined
    for (const [index, topics] of missing) {
      const reply = await askFor(source, span, contracts, topics)
      if (reply.status === 'ok') answers[index] = { span, contracts, logs: reply.value }
      else if (widthOf(span) > 1 || limitIn(reply, 1).kind !== 'crowded') return reply
      else {
        // Otherwise one block full of spam would hide all the blocks before it.
        coverage.skipped = [...new Set([span[0], ...coverage.skipped])].slice(0, 100)
        answers[index] = { span, contracts, logs: [] }
      }
    }
    const isWanted = ({ blockNumber, removed }: MinedLog) =>
      !removed && blockNumber >= span[0] && blockNumber <= span[1]
    return { span, contracts, logs: answers.flatMap(({ logs }) => logs.filter(isWanted)) }
  }

  async function adapt(source: Source, span: Span, failure: Failure): Promise<void> {
    const [{ health, name }, asked] = [source.endpoint, widthOf(span)]
    const limit = limitIn(failure, asked)
    cause = `${name} gave no logs: ${describeFailure(failure)}.`
    function narrowTo(width: number) {
      Object.assign(source, { width, isOut: asked === 1 })
    }
    switch (limit.kind) {
      case 'range':
        if (asked > 1) learn(health, 'logRange', limit.blocks)
        return narrowTo(limit.blocks)
      case 'crowded':
        coverage.stride = Math.ceil(asked / 8)
        return
      case 'pruned':
        return learn(health, 'logFloor', span[0] + 1)
      case 'addresses': {
        const length = listLengths.find((each) => each < (listLengthOf(source) ?? Number.POSITIVE_INFINITY))
        source.isOut = !length
        return length ? learn(health, 'logAddresses', length) : undefined
      }
      case 'slow':
        // A short search that timed out was bad luck, and is not held against the RPC at the next look.
        if (asked > 10_000) learn(health, 'logRange', narrower(asked))
        return narrowTo(narrower(asked))
      case 'behind':
        // Some nodes say the same of a block that they have pruned.
        if (range[1] - span[1] > unsettledBlocks || source.faults++ >= 4) return narrowTo(narrower(asked))
        if (readings.length === 0 && head > 2) head -= 2
        return
      case 'throttled':
      case 'passing':
        source.isOut = ++source.faults > 3
        if (!source.isOut) await pause(limit.kind === 'throttled' ? 1000 : 200 * source.faults)
        // "Internal error" is also how some gateways refuse a range.
        if (limit.kind === 'passing' && failure.status === 'error' && source.faults > 1) {
          source.faults = 0
          narrowTo(narrower(asked))
        }
        return
      case 'unknown':
        return narrowTo(narrower(asked))
      case 'unusable':
        source.isOut = true
    }
  }

  function record(source: Source, reading: Reading): void {
    const { spans, narrow, stride } = settled(source)
    coverage.spans = reading.contracts ? spans : joined(spans, [reading.span])
    coverage.narrow = reading.contracts ? { ...narrow, spans: joined(narrow.spans, [reading.span]) } : narrow
    // Past a crowded stretch, the steps grow again.
    if (stride && reading.logs.length < 100) coverage.stride = stride * 4 < head ? stride * 4 : undefined
    source.faults = 0
    readings.push(reading)
  }

  for (let next = await nextRequest(); next; next = await nextRequest()) {
    const { source, span, contracts } = next
    const outcome = await read(source, span, contracts)
    if (!outcome) break
    if ('logs' in outcome) record(source, outcome)
    else await adapt(source, span, outcome)
  }
  if (readings.length === 0 && cause) coverage.obstacle = { cause, isFinal: false }
  return { coverage, readings }
}
