import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { startPublicRpc } from '../../support/public-rpc.js'

let chain

beforeAll(async () => {
  chain = await startGuardedChain({ chainId: 1 })
})
afterAll(() => chain.stop())

async function start() {
  const rpc = await startPublicRpc(chain)
  onTestFinished(() => rpc.stop())
  await chain.mine()
  return guardedWallet(chain, { rpcUrls: [rpc.publicUrl] })
}

const nowIn = (wallet) => Math.floor((Date.now() + wallet.machine.offsetMs) / 1000)
const reviewOf = async (wallet, { id }) => (await wallet.all('reviews', id))[0]
const marginOf = async (wallet, card) => (await reviewOf(wallet, card)).subject.action.expires_at - card.expiresAt
const swapBy = async (wallet, deadline) =>
  wallet.sendCalls([chain.approve(), await chain.swap({ deadline: BigInt(deadline) })])

test('a guarded card ends half a minute before its action, and can be reviewed again', async () => {
  const wallet = await start()
  const outcome = swapBy(wallet, 2 ** 40)
  const card = await wallet.cardOf(outcome)
  expect(await marginOf(wallet, card)).toBe(30)
  wallet.moveClock(card.expiresAt - nowIn(wallet))
  expect(await settled(wallet, card.id)).toMatchObject({
    retry: 'offered',
    refusal: {
      reason: 'EXPIRED',
      message: expect.stringMatching(/^Too little time was left to mine it before its expiry/),
    },
  })
  await chain.mine()
  await wallet.owner('review.again', { id: card.id })
  expect((await wallet.carryOut(outcome)).state).toBe('reconciled')
})

test("a swap's near deadline leaves most of its time to the card, which then ends for good", async () => {
  const wallet = await start()
  const deadline = nowIn(wallet) + 60
  const outcome = swapBy(wallet, deadline)
  const card = await wallet.cardOf(outcome)
  expect((await reviewOf(wallet, card)).subject.action.expires_at).toBe(deadline)
  expect(await marginOf(wallet, card)).toSatisfy((seconds) => seconds > 0 && seconds <= 20)
  wallet.moveClock(card.expiresAt - nowIn(wallet))
  await expect(outcome).rejects.toThrow(/Too little time was left to mine it before its own deadline/)
})

test('a plain payment keeps all its time', async () => {
  const wallet = await start()
  expect(await marginOf(wallet, await wallet.look(wallet.dapp.send(chain.pay())))).toBe(0)
})

test('a site is told that a pending delegation uses two nonces', async () => {
  const [wallet, account] = [await start(), chain.accounts[0]]
  const nonce = await chain.publicClient.getTransactionCount({ address: account })
  await chain.setAutomine(false)
  await wallet.owner('guard.remove', { chainId: chain.id, account })
  const card = await wallet.nextCard()
  await wallet.approve(card)
  await wallet.until(async () => (await reviewOf(wallet, card)).delivery?.transactions[0]?.progress === 'accepted')
  expect(Number(await wallet.dapp.request('eth_getTransactionCount', [account, 'pending']))).toBe(nonce + 2)
})
