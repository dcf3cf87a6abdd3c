import type { BrowserContext } from '@playwright/test'
import { delegate } from '../core/action/guard/contracts.ts'
import { describeWindows } from './card.ts'
import type { OwnerCall } from './owner.ts'
import type { Reviews } from './review.ts'
import { until } from './wait.ts'

/** Turns the guard on for the selected account and chain, as the owner would, and waits until that is mined. */
export async function turnOnGuard(context: BrowserContext, call: OwnerCall, reviews: Reviews): Promise<void> {
  const { selected: account } = await call('accounts.list')
  const { selected: chainId } = await call('chains.list')
  const scope = { chainId, account }
  const { delegate: current, lacking } = await call('guard.delegation', scope)
  if (lacking.length > 0)
    throw new Error(`Chain ${chainId} lacks the guard's contracts. Call deployGuard(rpcUrl) before wallet.guard().`)
  const before = await call('guard.setting', scope)
  if (before.isOn && !before.pending && current === delegate.address) return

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
    const { isOn, pending } = await call('guard.setting', scope)
    return isOn && !pending && (await call('guard.delegation', scope)).delegate === delegate.address
  }
  await until(answerCard, failure).catch(async (error) => {
    await call('queue.reject', { id })
    throw error
  })
}
