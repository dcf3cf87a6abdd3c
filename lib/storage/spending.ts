import type { Send } from '../core/action/action.ts'
import { totalled } from '../core/policy/spending.ts'
import { now } from '../platform/clock.ts'
import type { Reader, Writer } from './database.ts'
import type { RequestScope, Review } from './review.ts'

// Every signature is counted, whether or not limits are set, so that a new limit sees the day before it was set.

const dayMs = 24 * 3600_000

/** What a requester has spent on a chain in the last day. The range has no end, so setting the clock back frees nothing. */
export async function spentBy(reader: Reader, { requester, chainId }: RequestScope): Promise<Send[]> {
  const range = IDBKeyRange.bound([requester, now() - dayMs], [requester, []], true)
  const rows = await reader.objectStore('spending').index('requester').getAll(range)
  return totalled(rows.filter((row) => row.chainId === chainId).flatMap(({ spending }) => spending))
}

export async function recordSpending(writer: Writer, { id, requester, chainId }: Review, spending: Send[]) {
  const store = writer.objectStore('spending')
  // Rows are kept long past their day, in case a clock that ran ahead is put right.
  const old = IDBKeyRange.bound([requester], [requester, now() - 30 * dayMs])
  for (const key of await store.index('requester').getAllKeys(old)) await store.delete(key)
  if (spending.length > 0) await store.put({ review: id, requester, at: now(), chainId, spending })
}
