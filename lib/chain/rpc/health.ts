import { z } from '../../core/action/zod.ts'

// What is remembered about each RPC from one request to the next. It changes how and in which order RPCs are asked,
// and never whether an answer is trusted. Times are Unix milliseconds.

const learnt = z.object({ value: z.number().positive(), at: z.number() })

const healthSchema = z.object({
  /** The most calls that it takes in one batch. */
  batchSize: learnt.optional(),
  /** The calls that it takes in a second. */
  rate: learnt.optional(),
  /** How many blocks its backends have been seen to be apart. */
  lag: learnt.optional(),
  /** The most blocks that it takes in one eth_getLogs. */
  logRange: learnt.optional(),
  /** The most contracts that an eth_getLogs may name, if it demands that some are named. */
  logAddresses: learnt.optional(),
  /** It has no logs of the blocks before this one. */
  logFloor: learnt.optional(),
  /** When it last said that it lacks a method, or proofs of older blocks. */
  lacks: z.record(z.string(), z.number()).optional(),
  timedOutAt: z.number().optional(),
  /** A site's read may be slow by its own doing, so this only puts the RPC last in line. */
  siteTimedOutAt: z.number().optional(),
  /** `count` operations in a row have had no service from it. */
  failure: z.object({ since: z.number(), cause: z.string(), count: z.number() }).optional(),
  /** The highest block that it has been seen to have. */
  highest: z.number().optional(),
})

export type Health = z.output<typeof healthSchema>

const healthByUrl = new Map<string, Health>()
const maxRemembered = 256

type Store = { get(): Promise<unknown>; set(all: unknown): Promise<void> }
let store: Store | undefined

/** The browser stops an idle worker within a minute, and each limit would then be found out again by hitting it. */
export async function persistHealthIn(given: Store): Promise<void> {
  const { data = [] } = z.array(z.tuple([z.string(), healthSchema])).safeParse(await given.get())
  for (const [url, health] of data) Object.assign(healthOf(url), health)
  store = given
}

export function healthOf(url: string): Health {
  const health = healthByUrl.get(url) ?? {}
  healthByUrl.delete(url)
  healthByUrl.set(url, health)
  for (const oldest of [...healthByUrl.keys()].slice(0, -maxRemembered)) healthByUrl.delete(oldest)
  return health
}

export function remember(health: Health, change: Health): void {
  Object.assign(health, change)
  store?.set([...healthByUrl]).catch(console.error)
}

/** Providers change their limits and their backends, so nothing is believed for longer than this without a new sign. */
const memoryMs = 30 * 60_000

const isWithin = (ms: number, at = Number.NEGATIVE_INFINITY) => Math.abs(Date.now() - at) < ms
const current = (known?: z.output<typeof learnt>) => (isWithin(memoryMs, known?.at) ? known?.value : undefined)

type LogLimit = 'logRange' | 'logAddresses' | 'logFloor'

export const learn = (health: Health, what: 'batchSize' | 'rate' | 'lag' | LogLimit, value: number) =>
  remember(health, { [what]: { value, at: Date.now() } })

export const batchSizeOf = (health: Health) => current(health.batchSize)
export const logLimitOf = (health: Health, what: LogLimit) => current(health[what])

/** A short outage looks like a very low rate, so a rate under five a second is believed only for a minute. */
export function rateOf({ rate }: Health): number | undefined {
  const known = current(rate)
  return known && !isWithin(60_000, rate?.at) ? Math.max(known, 5) : known
}

export const lagOf = (health: Health) => current(health.lag) ?? 0
export const timedOutRecently = (health: Health) => isWithin(60_000, health.timedOutAt)
export const hungRecently = (health: Health) => timedOutRecently(health) || isWithin(60_000, health.siteTimedOutAt)

export const lacks = (health: Health, ability: string) => isWithin(memoryMs, health.lacks?.[ability])

export function noteAbility(health: Health, ability: string, hasIt: boolean): void {
  if (hasIt !== lacks(health, ability)) return
  const { [ability]: _, ...others } = health.lacks ?? {}
  remember(health, { lacks: hasIt ? others : { ...others, [ability]: Date.now() } })
}

/** A node that is further behind than this is syncing, or its chain has been restarted. */
const maxBackendLag = 256

export function noteLag(health: Health, blocks: number): void {
  if (blocks > 0 && blocks <= maxBackendLag && blocks >= lagOf(health)) learn(health, 'lag', blocks)
}

/** Notes that the RPC has this block. `highestBefore` is given if it called the block its newest. */
export function noteBlock(health: Health, number: number, highestBefore = number): void {
  const behind = highestBefore - number
  health.highest = behind > maxBackendLag ? number : Math.max(health.highest ?? 0, number)
  noteLag(health, behind)
}

export function noteFailure(health: Health, cause: string): void {
  const { since = Date.now(), count = 0 } = health.failure ?? {}
  remember(health, { failure: { since, cause, count: count + 1 } })
}

/** Each operation retries, so two that fail in a row are more than a hiccup. */
export const isFailing = ({ failure }: Health) => (failure?.count ?? 0) >= 2

/** Why an RPC keeps failing, if it does. The cause holds no API key. */
export function failureOf(url: string): { since: number; cause: string } | undefined {
  const health = healthOf(url)
  return health.failure && isFailing(health) ? { since: health.failure.since, cause: health.failure.cause } : undefined
}

/** The limits that an RPC has shown so far. */
export function limitsOf(url: string): { batchSize?: number; callsPerSecond?: number; lagBlocks: number } {
  const health = healthOf(url)
  return { batchSize: batchSizeOf(health), callsPerSecond: rateOf(health), lagBlocks: lagOf(health) }
}

export function forgetRpc(url: string): void {
  remember(healthOf(url), Object.fromEntries(Object.keys(healthSchema.shape).map((name) => [name, undefined])))
}
