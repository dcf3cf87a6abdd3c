import type { BrowserContext } from '@playwright/test'
import { delegate } from '../core/action/guard/contracts.ts'
import { describeWindows } from './card.ts'
import type { GuardStatus, OwnerCall } from './owner.ts'
import type { Reviews } from './review.ts'
import { until } from './wait.ts'

const isGuarded = (status: GuardStatus) => status.isOn && !status.pending && status.delegate === delegate.address

/** Turns the guard on for the selected account and chain, as the owner would, and waits until that is mined. */
export async function turnOnGuard(context: BrowserContext, call: OwnerCall, reviews: Reviews): Promise<void> {
  const { selected: account } = await call('accounts.list')
  const { selected: chainId } = await call('chains.list')
  const scope = { chainId, account }
  const before = await call('guard.status', scope)
  if (before.lacking.length > 0)
    throw new Error(`Chain ${chainId} lacks the guard's contracts. Call deployGuard(rpcUrl) before wallet.guard().`)
  if (isGuarded(before)) return

  const failure = async () => `wallet.guard() could not turn the guard on. ${await describeWindows(context)}`
  const id = await reviews.reserve(async () => (await call('guard.turnOn', scope)).id)
  async function answerCard() {
    const review = await reviews.reserved(id)
    if (review?.card.reason) {
      const message = await failure()
      await review.reject()
      throw new Error(message)
    }
    await review?.approve()
    return !(await call('guard.setting', scope)).pending && isGuarded(await call('guard.status', scope))
  }
  await until(answerCard, failure).catch(async (error) => {
    await call('queue.reject', { id })
    throw error
  })
}
