import { verifyMessage } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { dump, toText } from '../released/support.js'
import { startChain } from '../support/chain.js'
import { hostedWallet, password } from '../support/hosted.js'

// A stolen profile must not give away a signature that has not been used yet, such as a permit.

let chain
beforeAll(async () => {
  chain = await startChain()
})
afterAll(() => chain.stop())

async function opened() {
  const wallet = await hostedWallet(chain)
  onTestFinished(wallet.close)
  return wallet
}

async function expectNotOnDisk({ machine }, signature) {
  const stored = toText(await dump(machine.database))
  expect(stored).toContain('signature_hash')
  for (const half of [signature.slice(2, 66), signature.slice(66, 130)]) expect(stored).not.toContain(half)
}

test("a site's signature is never stored, and a repeat of its call gets it until the browser closes", async () => {
  const wallet = await opened()
  const [address] = chain.accounts
  const ask = () => wallet.dapp.repeat('ab'.repeat(16), 'personal_sign', ['Hello', address])
  const first = ask()
  await wallet.approve(await wallet.nextCard())
  const signature = await first
  expect(await verifyMessage({ address, message: 'Hello', signature })).toBe(true)
  await expectNotOnDisk(wallet, signature)

  await wallet.stopWorker()
  expect(await ask()).toBe(signature)
  wallet.machine.session.clear()
  await wallet.stopWorker()
  await expect(ask()).rejects.toMatchObject({
    code: -32000,
    data: { reason: 'DROPPED' },
    message: expect.stringContaining('Ask again'),
  })
})

test("an approval of another wallet's request is stored encrypted, and outlasts a restart and a new password", async () => {
  const [theirs, ours] = [await opened(), await opened()]
  const approver = chain.accounts[3]
  const policy = { version: 1, sites: { approvers: { addresses: [approver], threshold: 1 } } }
  await theirs.owner('policy.set', { policy }, password)
  theirs.dapp.send(chain.pay())
  const { id } = await theirs.until(async () => (await theirs.owner('inbox.list'))[0])

  await ours.owner('accounts.derive', { index: 3 })
  await ours.owner('approvers.cosign', { ...(await theirs.owner('approvers.request', { id })), account: approver })
  await ours.approve(await ours.nextCard())
  const [given] = await ours.owner('approvers.given')
  await expectNotOnDisk(ours, /0x[0-9a-f]{130}/.exec(given.text)[0])

  const newPassword = 'quince harbour anvil'
  await ours.owner('vault.changePassword', { newPassword }, password)
  ours.machine.session.clear()
  await ours.stopWorker()
  await expect(ours.owner('approvers.given')).rejects.toThrow('locked')
  await ours.owner('vault.unlock', { password: newPassword })
  expect(await ours.owner('approvers.given')).toEqual([given])
  expect(await theirs.owner('approvers.add', { id, text: given.text })).toEqual({ added: 1, missing: 0 })
}, 60_000)
