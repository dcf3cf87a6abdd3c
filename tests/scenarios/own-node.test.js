import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { artifact } from '../support/artifacts.js'
import { startChain } from '../support/chain.js'
import { noSuchMethod } from '../support/lies.js'
import { startProxy } from '../support/proxy.js'
import { linesOf, taughtWallet } from '../support/taught.js'

// Compiling the contracts can take longer than one test may.
beforeAll(() => void artifact('Token'))

/** A wallet on chain 1, whose only RPC is on loopback and names itself as `client`. */
async function walletOn(client) {
  const chain = await startChain({ chainId: 1 })
  const rpc = await startProxy(chain.url)
  onTestFinished(() => Promise.all([chain.stop(), rpc.stop()]))
  rpc.rewrite('web3_clientVersion', () => client)
  rpc.fail(({ method }) => method.startsWith('anvil_'), noSuchMethod)
  const wallet = await taughtWallet(chain, { rpcUrls: [rpc.url] })
  return { chain, rpc, wallet, pay: () => wallet.look(wallet.dapp.send(chain.pay())) }
}

const [geth, anvil] = ['Geth/v1.16.7-stable/linux-amd64/go1.25.1', 'anvil/v1.5.0']
const refused = (reason) => ({ data: { reason } })

test("a real network's node on loopback proves its state, and must be up to date", async () => {
  const { wallet, pay } = await walletOn(geth)
  expect(linesOf(await pay()).join('\n')).toContain('on proven state')
  wallet.moveClock(3600)
  await expect(pay()).rejects.toMatchObject(refused('STATE_STALE'))
})

test("its proofs must lead to the header's state root", async () => {
  const { chain, pay } = await walletOn(geth)
  await chain.rpc('anvil_setBalance', [chain.accounts[0], '0xffffffffffffffffff'])
  await expect(pay()).rejects.toMatchObject(refused('PROVIDER_CONFLICT'))
})

test('a development node on the same chain id is spared both', async () => {
  const { chain, wallet, pay } = await walletOn(anvil)
  await chain.rpc('anvil_setBalance', [chain.accounts[0], '0xffffffffffffffffff'])
  wallet.moveClock(3600)
  expect(linesOf(await pay()).join('\n')).toContain('on unproven state')
})

test("a transaction that a reorg removes from a real network's node is sent again", async () => {
  const { chain, wallet } = await walletOn(geth)
  const snapshot = await chain.rpc('evm_snapshot')
  const card = await wallet.cardOf(wallet.dapp.send(chain.pay()))
  await wallet.approve(card)
  const hash = await card.outcome
  await expect
    .poll(async () => (await wallet.dapp.status(card.reviewHash)).state, { timeout: 20_000 })
    .toBe('reconciled')
  await chain.rpc('evm_revert', [snapshot])
  await chain.mine(2)
  await wallet.stopWorker()
  expect((await chain.receipt(hash)).status).toBe('success')
})
