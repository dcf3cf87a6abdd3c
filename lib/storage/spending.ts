import type { Grant, Send } from '../core/action/action.ts'
import { smaller } from '../core/action/simulation.ts'
import { dayMs } from '../core/policy/day-limits.ts'
import { isSameAllowance, less, limitedAs, totalled } from '../core/policy/spending.ts'
import { now } from '../platform/clock.ts'
import type { Reader, Writer } from './database.ts'
import type { RequestScope, Review } from './review.ts'
import type { SpendingRow } from './schema.ts'

// Every signature is counted, whether or not limits are set, so that a new limit sees the day before it was set.

/** A requester's rows of the last day, oldest first. The range has no end, so setting the clock back frees nothing. */
export async function spendingOfDay(reader: Reader, requester: string): Promise<SpendingRow[]> {
  const range = IDBKeyRange.bound([requester, now() - dayMs], [requester, []], true)
  return reader.objectStore('spending').index('requester').getAll(range)
}

/**
 * The rows as they are once an action has used up the allowances in `draws`. The action counts in full from its own
 * time, so the approval that it used stops counting. Only an allowance's latest approval is the one that was used.
 */
export async function afterDrawing(
  reader: Reader,
  { chainId, account }: RequestScope,
  rows: SpendingRow[],
  draws: Grant[] = [],
): Promise<SpendingRow[]> {
  let rest = rows
  for (const draw of draws) {
    const latest = await reader.objectStore('grants').get([chainId, account, draw.asset, draw.spender])
    const row = rest.findLast(
      (each) => each.chainId === chainId && each.account === account && each.unused?.some(isSameAllowance(draw)),
    )
    const allowance = row?.unused?.find(isSameAllowance(draw))
    if (!row || !allowance || !latest || latest.grantedAt > row.at) continue
    const amount = smaller(allowance.amount, draw.amount)
    const unused = row.unused?.map((each) => (each === allowance ? { ...each, amount: each.amount - amount } : each))
    const spending = less(row.spending, [{ asset: draw.asset, amount }])
    rest = rest.with(rest.indexOf(row), { ...row, spending, unused })
  }
  return rest
}

/** What counts on the request's chain besides the request, which uses up `draws`. */
export async function countedBeside(reader: Reader, scope: RequestScope, draws?: Grant[]): Promise<SpendingRow[]> {
  const rows = (await spendingOfDay(reader, scope.requester)).filter(({ chainId }) => chainId === scope.chainId)
  return afterDrawing(reader, scope, rows, draws)
}

/** The allowances of the account, on the tokens that are `sent`, that still count against the requester's limits. */
export async function unusedAllowances(reader: Reader, scope: RequestScope, sent: Send[]): Promise<Grant[]> {
  const rows = (await countedBeside(reader, scope)).filter(({ account }) => account === scope.account)
  return rows
    .flatMap(({ unused = [] }) => unused)
    .filter(({ asset, amount }) => amount > 0n && sent.some((send) => send.asset === limitedAs(asset)))
}

export const totalOf = (rows: { spending: Send[] }[]) => totalled(rows.flatMap(({ spending }) => spending))

/** `draws` are the earlier allowances that it uses up, and `unused` those that it sets and leaves. */
type Outlay = { spending: Send[]; draws?: Grant[]; unused?: Grant[] }

export async function recordSpending(writer: Writer, review: Review, { spending, draws = [], unused = [] }: Outlay) {
  const { id, requester, chainId, account } = review
  const store = writer.objectStore('spending')
  // Rows are kept long past their day, in case a clock that ran ahead is put right.
  const old = IDBKeyRange.bound([requester], [requester, now() - 30 * dayMs])
  for (const key of await store.index('requester').getAllKeys(old)) await store.delete(key)
  const before = draws.length > 0 ? await spendingOfDay(writer, requester) : []
  for (const row of await afterDrawing(writer, review, before, draws)) if (!before.includes(row)) await store.put(row)
  const row = { review: id, requester, at: now(), chainId, spending, ...(unused.length > 0 && { account, unused }) }
  if (spending.length > 0) await store.put(row)
}
