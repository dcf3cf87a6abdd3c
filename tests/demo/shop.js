import { deployGuard } from 'countersign/testing'
import { maxUint256 } from 'viem'
import { toCall, usdc } from '../support/calls.js'
import { openShop } from '../support/fickle.js'
import { callOwner } from '../support/wallet.js'

/** Stages a shop that cheats once its buyer has signed, and the guard that stops it. */
export function shopOf({ wallet, chain }) {
  let shop

  async function furnish() {
    await deployGuard(chain.url)
    const opened = await openShop(chain)
    const { address, decoders } = opened
    await chain.send(chain.approve({ spender: address, amount: maxUint256 }))
    await wallet.addAddress({ chain_id: chain.id, address, name: 'Shop' })
    await callOwner(wallet, 'decoders.add', { decoders, group: address }, wallet.password)
    return opened
  }

  return {
    /** No block is made from here on, so that the shop can get in ahead of the purchase. */
    async openShop() {
      shop ??= await furnish()
      await wallet.guard()
      await chain.setAutomine(false)
      return toCall(shop.call('buy', [usdc(100)]))
    },
    cheat: () => shop.mineWithTrick('TakeMore'),
    closeShop: () => shop.behave(),
    async latestCause() {
      const { items } = await callOwner(wallet, 'activity.list', { account: chain.accounts[0] })
      return items[0].cause
    },
  }
}
