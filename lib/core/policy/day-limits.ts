import type { Send } from '../action/action.ts'
import { isAt } from './comparison.ts'
import type { Rules } from './document.ts'

// When a request fits its requester's daily limits. Times are Unix milliseconds.

export const dayMs = 24 * 3600_000

/** What counts against the limits for a day from `at`. What `isPlanned` is not signed yet, and counts no earlier. */
export type Counted = { at: number; spending: Send[]; isPlanned?: boolean }

type Period = { from: number; until: number }

/** The periods in which more than `room` of an asset is counted. */
function periodsOver(counted: Counted[], { asset, amount: room }: Send): Period[] {
  const changes = counted.flatMap(({ at, spending, isPlanned }) =>
    spending
      .filter((each) => each.asset === asset)
      .flatMap(({ amount }) => [
        { at: isPlanned ? at : 0, by: amount },
        { at: at + dayMs, by: -amount },
      ]),
  )
  changes.sort((a, b) => a.at - b.at)
  let total = 0n
  return changes.flatMap(({ at, by }, index) => {
    total += by
    const until = changes[index + 1]?.at ?? at
    return total > room && until > at ? [{ from: at, until }] : []
  })
}

/**
 * The first time from `now` at which the spending breaks no daily limit, and delays nothing that is planned. There is
 * none if it is more than a whole day's limit.
 */
export function earliestFit(
  { chainId, spending }: { chainId: number; spending: Send[] },
  counted: Counted[],
  { limits }: Pick<Rules, 'limits'>,
  now: number,
): number | undefined {
  const rooms = spending.flatMap(({ asset, amount }) => {
    const perDay = limits?.find(isAt({ chain_id: chainId, asset }))?.per_day
    return perDay === undefined ? [] : [{ asset, amount: BigInt(perDay) - amount }]
  })
  if (rooms.some(({ amount }) => amount < 0n)) return undefined
  return rooms
    .flatMap((room) => periodsOver(counted, room))
    .sort((a, b) => a.from - b.from)
    .reduce((at, { from, until }) => (from < at + dayMs && until > at ? until : at), now)
}
