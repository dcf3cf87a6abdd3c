import { type Health, healthOf, learn, rateOf } from './health.ts'

// Shares one RPC's calls a second among everything that the wallet does. The rate is unlimited until the RPC throttles.

/** `upkeep` is the wallet's own reading, such as tracking and balances. */
export type Priority = 'review' | 'upkeep' | 'site'
const priorities: Priority[] = ['review', 'upkeep', 'site']

/** Leave to send one post of `count` calls. `release` says how many of them the RPC throttled. */
export type Permit = { count: number; release(throttled: number): void }

type Waiter = { wanted(): number; grant(permit: Permit): void }
/** Once it is answered, `count` leaves out the calls that were throttled. */
type Post = { at: number; count: number; isAnswered?: true }

/** Times are from `performance.now`. */
type Budget = {
  health: Health
  /** Posts by sites that may be in flight at once. */
  freeSlots: number
  waiting: Record<Priority, Set<Waiter>>
  posts: Post[]
  reviewAt: number
  slowedAt: number
  timer?: ReturnType<typeof setTimeout>
}

const budgets = new WeakMap<Health, Budget>()

/** A second, with a margin for posts that overtake each other on the way. */
const windowMs = 1050
const pauseMs = 100
/** Most free plans allow about this many calls a second, so one stray refusal does not slow the wallet further. */
const firstRate = 10
const minRate = 2
/** A site that reads faster than the RPC answers is told so, instead of queueing without end. */
const maxSiteWaitMs = 10_000

function budgetOf(url: string): Budget {
  const health = healthOf(url)
  const never = Number.NEGATIVE_INFINITY
  const waiting = { review: new Set<Waiter>(), upkeep: new Set<Waiter>(), site: new Set<Waiter>() }
  // Over plain HTTP a browser opens six connections to a host, and slow reads must not take them all.
  const freeSlots = url.startsWith('https:') ? 12 : 4
  const budget = budgets.get(health) ?? { health, freeSlots, waiting, posts: [], reviewAt: never, slowedAt: never }
  budgets.set(health, budget)
  return budget
}

const callsSince = (posts: Post[], since: number) =>
  posts.reduce((calls, { at, count }) => calls + (at > since ? count : 0), 0)

/** A review comes in several round trips, so the others stand back between them too. */
function roomFor(budget: Budget, priority: Priority, now: number): number {
  if (now < budget.slowedAt + pauseMs || (priority === 'site' && budget.freeSlots === 0)) return 0
  const share = priority === 'review' ? 1 : now < budget.reviewAt + windowMs ? 0.2 : 0.8
  const rate = rateOf(budget.health) ?? Number.POSITIVE_INFINITY
  return Math.max(1, Math.floor(rate * share)) - callsSince(budget.posts, now - windowMs)
}

/** Lowers the rate towards what the RPC has just accepted. Posts that left before the last lowering say nothing new. */
function slowDown(budget: Budget, { at }: Post): void {
  if (at < budget.slowedAt) return
  const now = performance.now()
  const [rate, answered] = [rateOf(budget.health), budget.posts.filter(({ isAnswered }) => isAnswered)]
  const lowered = rate
    ? Math.max(minRate, Math.round(rate * 0.7), Math.min(callsSince(answered, at - 2 * windowMs), rate - 1))
    : Math.max(firstRate, callsSince(answered, at - windowMs))
  budget.slowedAt = now
  learn(budget.health, 'rate', lowered)
}

function permit(budget: Budget, priority: Priority, post: Post): Permit {
  const slots = priority === 'site' ? 1 : 0
  budget.posts.push(post)
  budget.freeSlots -= slots
  if (priority === 'review') budget.reviewAt = post.at
  function release(throttled: number) {
    budget.freeSlots += slots
    Object.assign(post, { count: post.count - throttled, isAnswered: true })
    if (throttled > 0) slowDown(budget, post)
    serve(budget)
  }
  return { count: post.count, release }
}

function serve(budget: Budget): void {
  const now = performance.now()
  clearTimeout(budget.timer)
  budget.posts = budget.posts.filter(({ at }) => at > now - 3 * windowMs)
  for (const priority of priorities) {
    for (const waiter of budget.waiting[priority]) {
      const room = roomFor(budget, priority, now)
      if (room <= 0) {
        budget.timer = setTimeout(serve, 20, budget)
        return
      }
      budget.waiting[priority].delete(waiter)
      waiter.grant(permit(budget, priority, { at: now, count: Math.min(room, waiter.wanted()) }))
    }
  }
}

/** Waits for leave to send at least one of the `wanted` calls. Only a site can be left without. */
export function takePermit(url: string, priority: Priority, wanted: () => number): Promise<Permit | undefined> {
  const budget = budgetOf(url)
  return new Promise((resolve) => {
    const giveUp = () => budget.waiting[priority].delete(waiter) && resolve(undefined)
    const timer = priority === 'site' ? setTimeout(giveUp, maxSiteWaitMs) : undefined
    const waiter: Waiter = {
      wanted,
      grant(granted) {
        clearTimeout(timer)
        resolve(granted)
      },
    }
    budget.waiting[priority].add(waiter)
    serve(budget)
  })
}
