import { zeroAddress } from 'viem'
import type { Writer } from '../storage/database.ts'
import { hasGuard, setGuard } from '../storage/settings/guards.ts'
import { delegationOf } from './fate.ts'
import { listFollowed, type Sent } from './status.ts'

// The guard's setting follows the owner's delegations as they are mined, and as reorgs take removals back.

/**
 * Call it when a review has gained or lost its receipt, and store what it returns. An authorisation takes effect even if
 * its transaction reverts. Reviews learn of a reorg in any order, so the newest delegation that still stands decides.
 */
export async function followDelegation(writer: Writer, changed: Sent): Promise<Sent> {
  if (!delegationOf(changed)) return changed
  const wasGuarded = changed.delivery.wasGuarded ?? (await hasGuard(writer, changed))
  const review = { ...changed, delivery: { ...changed.delivery, wasGuarded } }
  const others = (await listFollowed(writer)).filter(
    ({ id, chainId, account, delivery }) =>
      id !== review.id && chainId === review.chainId && account === review.account && 'wasGuarded' in delivery,
  )
  const all = [...others, review].sort((a, b) => a.signedAt - b.signedAt)
  const standing = all.findLast(({ delivery }) => delivery.transactions[0]?.receipt)
  const isOn = standing ? delegationOf(standing) !== zeroAddress : all[0]?.delivery.wasGuarded === true
  // The owner chose the guard, so only a removal that is mined turns it off. Without its delegation it refuses.
  if (isOn || standing === review) await setGuard(writer, review, isOn)
  return review
}
