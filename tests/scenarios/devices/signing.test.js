import { createPublicClient, http, keccak256, stringToHex, toHex, verifyMessage } from 'viem'
import { expect, onTestFinished, test } from 'vitest'
import { delegate } from '../../../lib/core/action/guard/contracts.ts'
import { refused } from '../../support/actions.js'
import { startAnvil } from '../../support/anvil.js'
import { ether, usdc } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { countersign } from '../../support/command.js'
import { signOn } from '../../support/device.js'
import { deviceWallet } from '../../support/device-wallet.js'
import { guardedSteps, settled, startGuardedChain } from '../../support/guard.js'
import * as profiles from '../../support/public-rpc.js'
import { waitForReceipt } from '../../support/receipt.js'
import { started } from '../../support/started.js'

/** Approves the card in front and signs it on the device. The card's digests must be those of what the device got. */
async function carryOut(wallet) {
  const card = await wallet.nextCard()
  await wallet.approve(card)
  const asked = await signOn(wallet, wallet.device)
  const known = asked.filter(({ step }) => step.type !== 'eip7702')
  expect(known.map(({ index }) => card.signer.steps[index])).toEqual(known.map(({ digests }) => digests))
  return { card, asked }
}

const expectVerified = async (wallet) =>
  expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })

test('a chain with no base fee and a large id gets a legacy transaction with its whole v', async () => {
  const [furnished, chain] = await Promise.all([
    started(startChain),
    started(startAnvil, { chainId: 11_297_108_109, args: ['--hardfork', 'berlin'] }),
  ])
  const wallet = await deviceWallet(furnished)
  const node = createPublicClient({ transport: http(chain.url) })
  await node.request({ method: 'anvil_setBalance', params: [wallet.device.address, toHex(ether(100))] })
  await node.request({ method: 'anvil_mine', params: [] })
  await wallet.owner('chains.replace', { chains: [{ id: chain.id, name: 'Berlin', rpcUrls: [chain.url] }] })
  const outcome = wallet.dapp.send(wallet.own(furnished.pay()))
  const { asked } = await carryOut(wallet)
  expect(asked).toMatchObject([{ step: { type: 'legacy', chainId: chain.id } }])
  expect(await waitForReceipt(node, await outcome)).toMatchObject({
    status: 'success',
    type: 'legacy',
  })
  await expectVerified(wallet)
})

test('under chain id 1 and a flaky RPC, a swap and a message are signed', { timeout: 90_000 }, async () => {
  const chain = await started(startChain, { chainId: 1 })
  const rpc = await profiles.startPublicRpc(chain, [
    profiles.smallBatches(),
    profiles.noArchive(),
    profiles.timingOut({ seed: 'devices', odds: 0.05, ms: 50 }),
  ])
  onTestFinished(rpc.stop)
  const wallet = await deviceWallet(chain, { kind: 'qr', rpcUrls: [rpc.publicUrl] })
  const { address } = wallet.device
  const outcome = wallet.dapp.send(wallet.own(await chain.swapEth({ to: address })))
  const { card, asked } = await carryOut(wallet)
  expect(card.signer.steps[0][0].value.hex).toBe(keccak256(asked[0].step.unsigned))
  expect(await chain.receipt(await outcome)).toMatchObject({ status: 'success' })

  const signing = wallet.dapp.request('personal_sign', [stringToHex('Hello'), address])
  await carryOut(wallet)
  expect(await verifyMessage({ address, message: 'Hello', signature: await signing })).toBe(true)
})

test.for(['activity.speedUp', 'activity.cancel'])('%s is signed on the device too', async (type) => {
  const chain = await started(startChain)
  const wallet = await deviceWallet(chain)
  await chain.setAutomine(false)
  const outcome = wallet.dapp.send(wallet.own(chain.pay()))
  const { card } = await carryOut(wallet)
  const first = await outcome

  const { id } = await wallet.owner(type, { id: card.id })
  await carryOut(wallet)
  await expect.poll(() => chain.sent(), { timeout: 15_000 }).not.toContain(first)
  await chain.mine()
  wallet.moveClock(15)
  expect(await settled(wallet, id)).toMatchObject({ state: 'reconciled' })
  const paid = type === 'activity.speedUp' ? 1 : 0
  expect(await chain.publicClient.getBalance({ address: chain.accounts[1] })).toBe(ether(10_000 + paid))
  await expectVerified(wallet)
})

test('a Ledger account turns the guard on in two signatures, and sends a guarded batch in one', async () => {
  const chain = await started(startGuardedChain)
  const wallet = await deviceWallet(chain)
  const { address } = wallet.device
  const { id } = await wallet.owner('guard.turnOn', { chainId: chain.id, account: address })
  const { asked } = await carryOut(wallet)
  expect(asked.map(({ step }) => step)).toMatchObject([
    { kind: 'authorization', address: delegate.address, chainId: chain.id, nonce: 1 },
    { kind: 'transaction', type: 'eip7702' },
  ])
  await settled(wallet, id)
  expect(await wallet.owner('guard.setting', { chainId: chain.id, account: address })).toEqual({ isOn: true })

  const calls = [chain.approve(), await chain.swap({ to: address })].map(({ to, data }) => ({ to, data }))
  wallet.dapp.request('wallet_sendCalls', [{ version: '2.0.0', chainId: toHex(chain.id), atomicRequired: true, calls }])
  const batch = await carryOut(wallet)
  expect(batch.asked).toHaveLength(1)
  const { delivery } = await settled(wallet, batch.card.id)
  expect((await guardedSteps(chain, delivery.transactions[0].hash)).calls).toHaveLength(2)
  expect(await chain.balanceOf(chain.addresses.usdc, address)).toBe(usdc(1000))
  await expectVerified(wallet)
})

test('a QR signer is not offered the guard, which it cannot authorise', async () => {
  const chain = await started(startGuardedChain)
  const wallet = await deviceWallet(chain, { kind: 'qr' })
  const { address } = wallet.device
  const card = await wallet.look(wallet.dapp.send(wallet.own(await chain.swapEth({ to: address }))))
  expect(card.edits.guard).toBeUndefined()
  const asked = wallet.owner('guard.turnOn', { chainId: chain.id, account: address })
  const cause = await asked.then(
    async ({ id }) => (await settled(wallet, id)).refusal.message,
    ({ message }) => message,
  )
  expect(cause).toContain('QR signer')
})

test('a watched address is no known payee, and is not called the owner’s', async () => {
  const chain = await started(startChain)
  const wallet = await deviceWallet(chain, { rules: { known_addresses_only: true } })
  await wallet.owner('accounts.watch', { text: chain.accounts[4].toLowerCase() })
  await expect(wallet.dapp.send(wallet.own(chain.pay({ to: chain.accounts[4] })))).rejects.toMatchObject(
    refused('POLICY_DENIED', { rule: 'known_addresses_only' }),
  )
  const card = await wallet.look(wallet.dapp.send(wallet.own(chain.pay({ to: chain.accounts[0] }))))
  expect(JSON.stringify(card.rows)).toContain('your account')
})
