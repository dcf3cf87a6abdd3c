import { expect } from 'countersign/testing'
import { formatEther, formatUnits } from 'viem'
import { hashOf } from '../support/actions.js'
import { toCall, usdc } from '../support/calls.js'
import { alterStoredAction, damagePolicy } from '../support/faults.js'
import { lieAbout } from '../support/lies.js'

export const partiesOf = ({ accounts }) => ({ alice: accounts[1], stranger: accounts[5] })

/** What the demo's page asks of its server: calldata, and the faults that no page could cause. */
export function backstageOf({ wallet, chain, otherChain, secondRpc }) {
  const parties = partiesOf(chain)
  const payment = (payee) => toCall(chain.transfer({ to: parties[payee], amount: usdc(100) }))
  const faults = {
    brokenPolicy: () => damagePolicy(wallet),
    lyingRpc: () => lieAbout(secondRpc, chain.addresses.weth),
  }
  const remedies = new Map()
  const isShown = async (hash) => {
    const windows = wallet.context.pages().filter((page) => page.url().endsWith('/review.html'))
    const cards = await Promise.all(windows.map((page) => page.locator(`[data-review-hash="${hash}"]`).count()))
    return cards.includes(1)
  }

  return {
    swapCalls: async () => [chain.approve(), await chain.swap({ amountIn: usdc(1000) })].map(toCall),
    paymentCall: payment,
    async figures() {
      const { usdc: dollars, weth } = chain.addresses
      return {
        usdc: formatUnits(await chain.balanceOf(dollars), 6),
        weth: formatEther(await chain.balanceOf(weth)),
        expected: formatEther(await chain.quote(usdc(1000), [dollars, weth])),
      }
    },
    hash: hashOf,
    otherChainId: () => otherChain.id,
    async startFault(name) {
      if (!remedies.has(name)) remedies.set(name, await faults[name]())
    },
    async endFault(name) {
      await remedies.get(name)?.()
      remedies.delete(name)
    },
    async tamperMidReview(hash) {
      await expect.poll(() => isShown(hash), { timeout: 300_000 }).toBe(true)
      await alterStoredAction(wallet, hash, ({ calls: [call] }) =>
        Object.assign(call, { calldata: payment('stranger').calldata }),
      )
      await wallet.stopWorker()
    },
  }
}
