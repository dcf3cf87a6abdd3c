import type { Send } from '../action/action.ts'
import { Refusal } from '../action/refusal.ts'
import { rulesFor } from '../policy/document.ts'
import { limitBroken } from '../policy/limits.ts'
import { totalled } from '../policy/spending.ts'
import { loadPolicy } from '../settings/policy.ts'
import { now } from '../store/clock.ts'
import type { Reader, Writer } from '../store/database.ts'
import type { Review } from '../store/review.ts'

// Every signature is counted, whether or not limits are set, so that new limits see the day before them.

const dayMs = 24 * 3600_000

/** The range has no end, so that setting the clock back frees nothing. */
export async function spentBy(reader: Reader, { requester, chainId }: Review): Promise<Send[]> {
  const range = IDBKeyRange.bound([requester, now() - dayMs], [requester, []], true)
  const rows = await reader.objectStore('spending').index('requester').getAll(range)
  return totalled(rows.filter((row) => row.chainId === chainId).flatMap(({ spending }) => spending))
}

/** In the transaction that consumes the approval, so that two signatures cannot both fit the same room. */
export async function reserve(writer: Writer, review: Review, spending: Send[]): Promise<void> {
  const { id, requester, chainId } = review
  const rules = rulesFor(await loadPolicy(writer), requester)
  const broken = rules.limits && limitBroken({ chainId, spending, spent: await spentBy(writer, review) }, rules)
  if (broken) throw new Refusal('POLICY_DENIED', broken, { rule: 'limits' })
  const ledger = writer.objectStore('spending')
  // Rows are kept long past their day, in case a clock that ran ahead is put right.
  const old = IDBKeyRange.bound([requester], [requester, now() - 30 * dayMs])
  for (const key of await ledger.index('requester').getAllKeys(old)) await ledger.delete(key)
  if (spending.length > 0) await ledger.put({ review: id, requester, at: now(), chainId, spending })
}
