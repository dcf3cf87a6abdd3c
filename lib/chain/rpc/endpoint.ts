import { uint64 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { openBatches, type Send } from './batches.ts'
import type { Priority } from './budget.ts'
import { isLoopback, maxLagSeconds } from './chain.ts'
import {
  type Health,
  healthOf,
  isFailing,
  lagOf,
  noteAbility,
  noteBlock,
  noteFailure,
  noteLag,
  remember,
  timedOutRecently,
} from './health.ts'
import {
  describeFailure,
  isBehind,
  isMissingMethod,
  isThrottled,
  isTransient,
  mayBeEarly,
  type Reply,
  type Silence,
} from './reply.ts'
import { post } from './transport.ts'

/**
 * `mustExist`: the caller knows that the block or receipt exists, so null comes from a backend that is behind.
 * `fresh`: any text, which makes it a different call to the reply cache.
 * `isOptional`: the operation can do without the answer, so the call neither delays a batch nor is repeated.
 */
export type CallOptions = { mustExist?: boolean; fresh?: string; isOptional?: boolean }

/** `name` is safe to show and to journal. The URL, which may hold a key, is not kept here. */
export type Endpoint = {
  name: string
  health: Health
  request(method: string, params: unknown[], options?: CallOptions): Promise<Reply>
}

export type EndpointOptions = {
  priority: Priority
  /** Giving up early on an RPC gains something only if the chain has others. */
  hasPeers: boolean
  /** False for a development chain, whose one node has every block that there is. */
  mayLag: boolean
  /** Asked just before each post, since a call may have waited for the budget or for a retry. */
  isWanted?(): boolean
}

const timeoutMs = 8000
/** An RPC that timed out recently gets this timeout, so that it does not delay every review by the full one. */
const shortTimeoutMs = 1500
/** Time spent waiting for an RPC's earlier answers is deducted from its timeout, down to this minimum. */
const minTimeoutMs = 3000

/** The waits before them are 0.1, 0.3, 0.9 and 2.7 s. */
const transientRetries = { local: 2, withPeers: 3, alone: 4 }
/** 24 take about five seconds. If two of three backends lack a block, they all fail once in 25,000 calls. */
const lagRetries = { likely: 24, unlikely: 4 }
const maxLagDepth = 32
/** How long an RPC may throttle every call before it counts as silent. */
const throttleMs = { withPeers: 3000, alone: 10_000 }

const unwanted: Silence = { status: 'silent', cause: 'busy', message: 'it was too late to ask' }

const pause = (ms: number) => new Promise((done) => setTimeout(done, ms))

const blockSchema = z.object({ number: uint64, timestamp: uint64 })
const minedSchema = z.object({ blockNumber: uint64 })

const isBlockNumber = (param: unknown) => typeof param === 'string' && /^0x[0-9a-f]{1,12}$/.test(param)

/** Every RPC serves these, so an error for one of them means that the RPC is of no use. */
const isVital = (method: string, [tag]: unknown[]) =>
  method === 'eth_chainId' || (method === 'eth_getBlockByNumber' && tag === 'latest')

/**
 * A JSON-RPC client for one operation, such as a review. It repeats a call whose failure may pass. Once an RPC has used
 * up a call's retries, later calls get none for that cause, so that it delays the operation only once.
 */
export function openEndpoint(url: string, name: string, options: EndpointOptions): Endpoint {
  const { priority, hasPeers, mayLag, isWanted = () => true } = options
  const health = healthOf(url)
  // A site chooses its calls, so it must not be able to give an RPC a bad name.
  const judgesRpc = priority !== 'site'
  const isSlow = hasPeers && judgesRpc && timedOutRecently(health)
  const company = hasPeers ? 'withPeers' : 'alone'
  let waitedMs = 0
  let hasAnswered = false
  let throttledAt: number | undefined
  let gaveUp: Reply | undefined
  let isStuck = !mayLag
  let hasFailed = false
  const wasFailing = isFailing(health)
  const isWrittenOff = () => hasPeers && wasFailing && !hasAnswered

  async function postInTime(body: unknown) {
    if (!isWanted()) return unwanted
    if (gaveUp?.status === 'silent') return gaveUp
    const [sentAt, before] = [performance.now(), waitedMs]
    const allowedMs = isSlow ? shortTimeoutMs : Math.max(minTimeoutMs, timeoutMs - (hasPeers ? waitedMs : 0))
    const posted = await post(url, body, Math.round(allowedMs))
    waitedMs = Math.max(waitedMs, before + performance.now() - sentAt)
    return posted
  }
  const send = openBatches(url, priority, postInTime)
  const sendAlone: Send = (...call) => openBatches(url, priority, (body) => post(url, body, timeoutMs))(...call)

  /** Learns from one reply. `highest` is the RPC's highest block from before the call was sent. */
  function observe(method: string, params: unknown[], reply: Reply, highest?: number): void {
    if (reply.status === 'ok' || (isMissingMethod(reply) && judgesRpc))
      noteAbility(health, method, reply.status === 'ok')
    throttledAt = isThrottled(reply, method) ? (throttledAt ?? performance.now()) : undefined
    if (reply.status !== 'ok') return
    hasAnswered = true
    if (health.failure && isVital(method, params)) remember(health, { failure: undefined })
    const head = isVital(method, params) ? blockSchema.safeParse(reply.value).data : undefined
    const newest = method === 'eth_blockNumber' ? uint64.safeParse(reply.value).data : head?.number
    const mined = method === 'eth_getTransactionReceipt' ? minedSchema.safeParse(reply.value).data : undefined
    if (newest !== undefined) noteBlock(health, newest, highest)
    if (mined) noteBlock(health, mined.blockNumber - 1)
    // A node that has stopped following the chain will not get the block in the next seconds.
    if (head && hasPeers && lagOf(health) === 0 && Date.now() / 1000 - head.timestamp > maxLagSeconds) isStuck = true
  }

  async function ask(sender: Send, method: string, params: unknown[]): Promise<Reply> {
    const { highest } = health
    const reply = await sender(method, params)
    observe(method, params, reply, highest)
    return reply
  }

  async function askUntilSettled(method: string, params: unknown[], { mustExist }: CallOptions): Promise<Reply> {
    const tries = { transient: 0, lag: 0, timeout: 0 }
    // How far below its highest block the call reads. It is negative for a block that the RPC has not been seen to have.
    const depth = (health.highest ?? Number.NaN) - Number(params.find(isBlockNumber))
    const isExpected = !isLoopback(url) && (mustExist || (method === 'eth_getBlockByNumber' && depth >= 0))
    // Some nodes use the same words for a block that they have pruned, and a site may ask for any block.
    const isLagUnlikely = depth > maxLagDepth || (!judgesRpc && !(depth >= 0) && lagOf(health) === 0)
    const isLagging = (reply: Reply) =>
      isBehind(reply) ||
      (isExpected && reply.status === 'ok' && reply.value === null) ||
      (method === 'eth_sendRawTransaction' && lagOf(health) > 0 && mayBeEarly(reply))
    for (;;) {
      const reply = gaveUp ?? (await ask(send, method, params))
      if (reply === gaveUp) return reply
      if (isThrottled(reply, method)) {
        const patienceMs = isWrittenOff() ? 0 : throttleMs[company]
        if (performance.now() - (throttledAt ?? Number.POSITIVE_INFINITY) < patienceMs) continue
        if (hasAnswered) return reply
        gaveUp = reply
      } else if (isLagging(reply)) {
        isStuck ||= tries.lag === lagRetries.likely
        if (isStuck || (isLagUnlikely && tries.lag === lagRetries.unlikely)) return reply
        await pause(Math.min(25 * 2 ** tries.lag++, 250))
      } else if (
        isTransient(reply) &&
        !isWrittenOff() &&
        tries.transient < transientRetries[isLoopback(url) ? 'local' : company]
      ) {
        await pause(100 * 3 ** tries.transient++)
      } else if (reply.status === 'silent' && reply.cause === 'timeout') {
        if (hasPeers && !isSlow) remember(health, { [judgesRpc ? 'timedOutAt' : 'siteTimedOutAt']: Date.now() })
        // The only RPC gets a second chance if it is known to be up.
        if (hasPeers || !hasAnswered || tries.timeout++ > 0) gaveUp = reply
      } else {
        if (reply.status === 'silent' && reply.cause === 'connection') gaveUp = reply
        if (reply.status === 'ok' && tries.lag > 0 && !isLagUnlikely) noteLag(health, depth + 1)
        return reply
      }
    }
  }

  async function request(method: string, params: unknown[], call: CallOptions = {}): Promise<Reply> {
    if (call.isOptional) return gaveUp ?? ask(sendAlone, method, params)
    const reply = await askUntilSettled(method, params, call)
    if (reply.status !== 'ok' && judgesRpc && !hasFailed && (reply === gaveUp || isVital(method, params))) {
      hasFailed = true
      noteFailure(health, describeFailure(reply))
    }
    return reply
  }

  return { name, health, request }
}
