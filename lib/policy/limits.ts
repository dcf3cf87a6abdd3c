import type { Send } from '../action/action.ts'
import { isUnlimited } from '../action/asset.ts'
import { isAt } from './comparison.ts'
import type { Rules } from './document.ts'

/** `spent` is what the requester's signatures of the past 24 hours counted on this chain. */
export type Outlay = { chainId: number; spending: Send[]; spent: Send[] }

/** The sentence of the first limit that an outlay would break. Amounts are in base units. */
export function limitBroken({ chainId, spending, spent }: Outlay, { limits }: Rules): string | undefined {
  if (!limits) return undefined
  for (const { asset, amount } of spending) {
    const limit = limits.find(isAt({ chain_id: chainId, asset }))
    const counted = `${isUnlimited(amount) ? 'an unlimited amount' : amount} of ${asset}${asset === 'native' ? ', fees included' : ''}`
    if (!limit)
      return `This spends or grants ${counted}, and the policy's limits do not list that asset on chain ${chainId}.`
    if (limit.per_action !== undefined && amount > BigInt(limit.per_action)) {
      return `This spends or grants ${counted}, and the policy allows ${limit.per_action} of ${asset} at once.`
    }
    const before = spent.find((each) => each.asset === asset)?.amount ?? 0n
    if (limit.per_day !== undefined && before + amount > BigInt(limit.per_day)) {
      return `This spends or grants ${counted}, after ${before} of ${asset} in the past 24 hours, and the policy allows ${limit.per_day} of ${asset} a day.`
    }
  }
  return undefined
}
