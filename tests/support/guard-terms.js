import { actionSchema } from '../../lib/core/action/action.ts'
import { executionOf } from '../../lib/core/action/execution.ts'
import { hashAction } from '../../lib/core/action/hash.ts'

/** A stored review's checks, each as `[asset, least]`. It is undefined if the action is not sent guarded. */
export const checksIn = ({ subject, caps = [] }) =>
  executionOf(subject.action, { terms: subject.guard, caps }).batch?.checks.map(({ asset, least }) => [asset, least])

/** The stored review of a request's card, which is then rejected. */
export async function reviewOf(wallet, outcome) {
  const { id } = await wallet.cardOf(outcome)
  const [review] = await wallet.all('reviews', id)
  await wallet.owner('queue.reject', { id })
  await Promise.allSettled([outcome])
  return review
}

/** A submission of these transactions as a requester binds it for itself, with the policy version of its context. */
export async function selfBound({ dapp }, transactions, change = (action) => action) {
  const { policy_version } = await dapp.request('countersign_getContext', [])
  const action = change({ ...(await dapp.prepare(transactions)).action, policy_version })
  return { action, review_hash: hashAction(actionSchema.parse(action)) }
}
