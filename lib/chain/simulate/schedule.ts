import type { Transaction } from '../../core/action/plan.ts'
import type { MeasurementPlan } from './measure.ts'
import { type Query, queryKey, type Snapshot } from './probe.ts'

// Reading every payee's balances after every call grows with the square of a batch, and for 64 payments it takes more
// gas than a block has. So in a long batch a payee is read at both ends, and around each call that names it.

/** With no more calls than this, and no more payees, everything is read after each. */
const shortBatch = 16

const names = ({ to, data }: Transaction, holder: string) => `${to}${data}`.toLowerCase().includes(holder)

/** What to read before the first call and after each. `restless` are the keys of queries that are never left out. */
export function scheduleOf(
  { account, holders, balances }: MeasurementPlan,
  queries: Query[],
  transactions: Transaction[],
  restless: ReadonlySet<string>,
): Query[][] {
  const payees = new Map(
    balances
      .filter(({ holder, query }) => holder !== account && !restless.has(queryKey(query)))
      .map(({ holder, query }) => [queryKey(query), holder.slice(2).toLowerCase()]),
  )
  const { length } = transactions
  const isShort = length <= shortBatch && holders.length <= shortBatch + 1
  return Array.from({ length: length + 1 }, (_, at) => {
    if (isShort || at === 0 || at === length) return queries
    const around = transactions.slice(at - 1, at + 1)
    return queries.filter((query) => {
      const payee = payees.get(queryKey(query))
      return !payee || around.some((transaction) => names(transaction, payee))
    })
  })
}

/**
 * Carries each answer over the probes that left it out. `moved` are the queries whose answer changed meanwhile, so that
 * the call which changed it is not known.
 */
export function fillGaps(taken: Snapshot[]): { snapshots: Snapshot[]; moved: string[] } {
  const snapshots: Snapshot[] = []
  const moved: string[] = []
  for (const [at, snapshot] of taken.entries()) {
    const last: Snapshot = snapshots.at(-1) ?? snapshot
    for (const [key, answer] of snapshot) if (!taken[at - 1]?.has(key) && answer !== last.get(key)) moved.push(key)
    snapshots.push(new Map([...last, ...snapshot]))
  }
  return { snapshots, moved }
}
