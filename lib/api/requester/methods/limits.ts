import { z } from '../../../core/action/zod.ts'
import { budgetOf } from '../../../storage/budget.ts'
import { read } from '../../../storage/database.ts'
import { method } from '../caller.ts'

/** Only agents have this method, since a site must not learn the owner's policy. */
export const getLimits = method(z.tuple([]), async ({ requester, chains = [] }) => {
  const { isLimited, lines } = await read((reader) => budgetOf(reader, requester))
  const granted = lines.filter(({ chainId }) => chains.some(({ id }) => id === chainId))
  const limits = granted.map(({ chainId, asset, perAction, perDay, spent, waiting, left, freesAt }) => ({
    chain_id: chainId,
    asset,
    per_action: perAction?.toString(),
    per_day: perDay?.toString(),
    spent: spent.toString(),
    waiting: waiting.toString(),
    left: left?.toString(),
    frees_at: freesAt,
  }))
  return { limited: isLimited, limits }
})
