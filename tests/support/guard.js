import { decodeFunctionData, toHex } from 'viem'
import { accountAbi } from '../../lib/core/action/guard/batch.ts'
import { isEnforcer } from '../../lib/core/action/guard/contracts.ts'
import { deployGuard } from '../../lib/testing/guard.ts'
import { startChain } from './chain.js'
import { taughtWallet } from './taught.js'

/** `startChain`, with the guard's contracts. */
export async function startGuardedChain(options) {
  const chain = await startChain(options)
  await deployGuard(chain.url)
  return chain
}

/** The stored review, once it has been reconciled or has failed. */
export const settled = (wallet, id) =>
  wallet.until(async () => {
    const [review] = await wallet.all('reviews', id)
    return ['reconciled', 'failed', 'blocked', 'expired'].includes(review.state) && review
  })

/** Approves the owner's card that turns the guard on, or with `guard.remove` off, and waits until that is mined. */
export async function delegateIn(wallet, chain, type = 'guard.turnOn', account = chain.accounts[0]) {
  const { id } = await wallet.owner(type, { chainId: chain.id, account })
  const card = await wallet.nextCard()
  await wallet.approve(card)
  return { card, review: await settled(wallet, id) }
}

/** `taughtWallet`, with account 0 guarded. `sendCalls` asks for these transactions as one EIP-5792 batch. */
export async function guardedWallet(chain, options) {
  const wallet = await taughtWallet(chain, options)
  await delegateIn(wallet, chain)
  const sendCalls = (transactions, fields) =>
    wallet.dapp.request('wallet_sendCalls', [
      {
        version: '2.0.0',
        chainId: toHex(chain.id),
        calls: transactions.map(({ to, data, value }) => ({ to, data, value })),
        ...fields,
      },
    ])
  /** Approves a request's card, and gives its review once that has settled. */
  async function carryOut(outcome) {
    const card = await wallet.cardOf(outcome)
    await wallet.approve(card)
    return settled(wallet, card.id)
  }
  return { ...wallet, sendCalls, carryOut }
}

/** The steps of a mined transaction that the account sent to itself, or undefined if it was sent unguarded. */
export async function guardedSteps(chain, hash) {
  const { from, to, input } = await chain.publicClient.getTransaction({ hash })
  if (to !== from || input === '0x') return undefined
  const [steps] = decodeFunctionData({ abi: accountAbi, data: input }).args
  return {
    hooks: steps.filter(({ target }) => isEnforcer(target)),
    calls: steps.filter(({ target }) => !isEnforcer(target)),
  }
}
