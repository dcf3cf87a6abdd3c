import { afterAll, beforeAll, expect, test } from 'vitest'
import { usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { walletOn } from '../support/hosted-cards.js'

let chain
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
})
afterAll(() => chain.stop())

const inFront = async (wallet) => {
  const { id, screen } = await wallet.owner('queue.view')
  return [id, screen.status]
}

test("an allowance below what the batch's swap takes is an error, and the card stays", async () => {
  const wallet = await walletOn(chain)
  const calls = [chain.approve({ amount: usdc(5000) }), await chain.swap()].map(({ to, data }) => ({ to, data }))
  const outcome = wallet.dapp.request('wallet_sendCalls', [{ calls }])
  const { id } = await wallet.newCard()
  const lowerTo = (amount) => wallet.owner('review.edit', { id, allowance: { call: 0, amount } })
  await expect(lowerTo('999')).rejects.toThrow('With this change the request would not go through. Call 2 of 2 reverts')
  expect(await inFront(wallet)).toEqual([id, 'open'])

  await lowerTo('1000')
  const lowered = await wallet.newCard()
  expect(lowered.changes).toEqual([['Allow', '5,000 USDC', '1,000 USDC']])
  await wallet.approve(lowered)
  expect(await outcome).toHaveProperty('id')
  await expect.poll(() => chain.balanceOf(chain.addresses.weth), { timeout: 20_000 }).toBeGreaterThan(0n)
})

test('a fee edit while the RPC is down is an error, and the card can still be approved', async () => {
  const wallet = await walletOn(chain)
  const outcome = wallet.dapp.send(chain.transfer())
  const card = await wallet.newCard()
  wallet.rpc.down()
  await expect(wallet.owner('review.edit', { id: card.id, fee: 'fast' })).rejects.toThrow(/^No RPC .* Try again/)
  expect(await inFront(wallet)).toEqual([card.id, 'open'])
  wallet.rpc.up()
  await wallet.approve(card)
  expect((await chain.receipt(await outcome)).status).toBe('success')
})

test("a fee above the policy's cap is an error in the chain's currency, and the card stays", async () => {
  const wallet = await walletOn(chain)
  const { max_fee_per_gas } = (await wallet.dapp.prepare(chain.pay())).action
  const cap = String((21_000n * BigInt(max_fee_per_gas) * 11n) / 10n)
  await wallet.setRules({ max_fee: [{ chain_id: chain.id, amount: cap }] })
  wallet.dapp.send(chain.pay())
  const { id } = await wallet.newCard()
  await expect(wallet.owner('review.edit', { id, fee: 'fast' })).rejects.toThrow(/the policy allows 0\.0000\d+ ETH\.$/)
  expect(await inFront(wallet)).toEqual([id, 'open'])
})

test('"Review again" while the RPC is down keeps the offer', async () => {
  const wallet = await walletOn(chain)
  wallet.dapp.send(chain.pay())
  const { id } = await wallet.newCard()
  wallet.moveClock(301)
  await wallet.screenThat(({ screen }) => screen.stale)
  wallet.rpc.down()
  await expect(wallet.owner('review.again', { id })).rejects.toThrow('Try again')
  expect(await inFront(wallet)).toEqual([id, 'stale'])
  wallet.rpc.up()
  await wallet.owner('review.again', { id })
  expect((await wallet.newCard()).changes).toEqual([])
})
