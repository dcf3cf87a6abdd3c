import { deployGuard } from 'countersign/testing'
import { parseSignature, stringify, stringToHex, toHex, verifyMessage } from 'viem'
import { createSiweMessage } from 'viem/siwe'
import { delegate } from '../../lib/core/action/guard/contracts.ts'
import { typedData, valuesOf } from '../support/approving.js'
import { guardedSteps } from '../support/guard.js'
import { expect, test, usdc } from '../support/index.js'
import { addLedgerAccount, openPairing, plugLedger, recordRequests, useAccount } from '../support/ledger.js'
import { checkScreen } from '../support/screens.js'

test.use({ chainOptions: { chainId: 1 } })

/** Approves the next card, which must list under each label the hash that the device then shows. */
async function approveAndCompare(wallet, device, outcome) {
  const before = device.prompts.length
  const review = await wallet.nextReview()
  await review.approve()
  const result = await outcome
  const prompts = device.prompts.slice(before)
  for (const label of ['Transaction hash', 'Domain hash', 'Message hash']) {
    const onCard = valuesOf(review.card, label).map((value) => value.slice(0, 66))
    expect(onCard, label).toEqual(prompts.flatMap(({ shown }) => shown[label] ?? []))
  }
  return { result, kinds: prompts.map(({ kind }) => kind) }
}

test('a Ledger is paired, and signs a permit, a swap and a sign-in, with no outside host contacted', async ({
  wallet,
  dapp,
  chain,
  owner,
}) => {
  const traffic = recordRequests(wallet.context)
  const { device, socket } = await plugLedger(wallet.context, {}, { isPermitted: false })
  const path = "m/44'/60'/1'/0/0"
  const from = device.addressAt(path)
  const { router, usdc: token, weth } = chain.addresses

  await test.step('pairing', async () => {
    const dialog = await openPairing(wallet)
    await dialog.getByRole('button', { name: 'Connect', exact: true }).click()
    await dialog.getByRole('button', { name: `Confirm on the Ledger: ${path}` }).click()
    await expect(dialog.getByRole('button', { name: `Confirmed on the Ledger: ${path}` })).toBeVisible()
    expect(device.prompts).toEqual([{ kind: 'address', shown: { Address: from } }])
    await dialog.getByRole('checkbox').nth(0).uncheck()
    await dialog.getByRole('checkbox').nth(1).check()
    await dialog.getByRole('button', { name: 'Add account' }).click()
    await expect(dialog).toBeHidden()
    const { accounts } = await owner('accounts.list')
    expect(accounts.slice(1)).toMatchObject([{ address: from, signer: { kind: 'ledger', path } }])
    await useAccount({ owner, chain, dapp }, from)
  })

  await test.step('a permit that the token accepts', async () => {
    const Permit = 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline'
    const message = { owner: from, spender: router, value: usdc(1000), nonce: 0, deadline: 4_102_444_800n }
    const domain = { name: 'USD Coin', version: '1', chainId: 1, verifyingContract: token }
    const asked = dapp.request('eth_signTypedData_v4', [from, stringify(typedData(domain, { Permit }, message))])
    const { result, kinds } = await approveAndCompare(wallet, device, asked)
    expect(kinds).toEqual(['fields'])
    const { v, r, s } = parseSignature(result)
    const args = [from, router, message.value, message.deadline, Number(v), r, s]
    await chain.send(chain.call(token, chain.abis.token, 'permit', args))
    expect(await chain.allowance(token, router, from)).toBe(usdc(1000))
  })

  await test.step('a mined swap', async () => {
    const sent = dapp.send({ ...(await chain.swap({ to: from })), from })
    const { result } = await approveAndCompare(wallet, device, sent)
    expect(await chain.receipt(result)).toMatchObject({ status: 'success', from: from.toLowerCase() })
    expect(await chain.balanceOf(weth, from)).toBeGreaterThan(0n)
  })

  await test.step('a sign-in', async () => {
    const site = { domain: new URL(dapp.origin).host, uri: dapp.origin, scheme: 'http' }
    const message = createSiweMessage({ ...site, address: from, chainId: 1, nonce: 'abcdefgh12', version: '1' })
    const asked = dapp.request('personal_sign', [stringToHex(message), from])
    const { result: signature } = await approveAndCompare(wallet, device, asked)
    expect(await verifyMessage({ address: from, message, signature })).toBe(true)
    expect(device.prompts.at(-1).shown.Message).toBe(message)
  })

  await expect.poll(() => socket.holders.size).toBe(0)
  expect(traffic.outside()).toEqual([])
  // The record is worth something only if it has the requests of both the worker and the pages.
  expect(traffic.requests).toContainEqual({ url: expect.stringMatching(/^http:/), byWorker: true })
  expect(traffic.requests).toContainEqual({ url: expect.stringMatching(/chunks\/signing-/), byWorker: false })
})

test('a Ledger signs a batch through a stopped worker, turns the guard on and makes a guarded swap', {
  tag: '@slow',
}, async ({ wallet, dapp, chain, owner }) => {
  const traffic = recordRequests(wallet.context)
  await deployGuard(chain.url)
  const { device } = await plugLedger(wallet.context)
  const from = await addLedgerAccount({ owner, chain, dapp, device })
  const { weth } = chain.addresses
  const prompt = async (count) => {
    await expect.poll(() => device.pending && device.prompts.length).toBe(count)
    return device.pending
  }
  async function approveAndSwap() {
    const calls = [chain.approve(), await chain.swap({ to: from })].map(({ to, data }) => ({ to, data }))
    return dapp.request('wallet_sendCalls', [{ version: '2.0.0', chainId: toHex(1), from, calls }])
  }

  await test.step('a batch, with the worker stopped during each signature', async () => {
    device.answer = 'wait'
    const sent = approveAndSwap()
    const review = await wallet.nextReview()
    await review.approve()
    for (const count of [1, 2]) {
      const { shown, approve } = await prompt(count)
      await expect(review.page.getByText(`signature ${count} of 2`).first()).toBeVisible()
      await expect(review.page.locator('[data-digests]')).toContainText(shown['Transaction hash'])
      expect(valuesOf(review.card, 'Transaction hash')[count - 1]).toContain(shown['Transaction hash'])
      if (count === 1) await checkScreen(review.page, 'ledger-asking')
      expect(await chain.sent()).toEqual([])
      await wallet.stopWorker()
      approve()
    }
    await sent
    await expect.poll(() => chain.balanceOf(weth, from)).toBeGreaterThan(0n)
    expect(await chain.sent()).toHaveLength(2)
    expect(device.prompts).toHaveLength(2)
  })

  await test.step('turning the guard on', async () => {
    Object.assign(device, { answer: 'approve', smartAccounts: false, version: [1, 16, 0] })
    await owner('guard.turnOn', { chainId: 1, account: from })
    const { page, card, approve } = await wallet.nextReview()
    await approve()
    const retry = () => page.getByRole('button', { name: 'Try again' }).click()
    await expect(page.getByRole('alert')).toContainText('Ethereum app is too old')
    device.version = [1, 22, 0]
    await retry()
    await expect(page.getByRole('alert')).toContainText('Turn on “Smart account upgrade”')
    await checkScreen(page, 'ledger-upgrade-off')
    Object.assign(device, { answer: 'wait', smartAccounts: true })
    await retry()
    const authorization = await prompt(3)
    for (const label of ['Delegate to', 'Nonce']) {
      expect(valuesOf(card, label)).toContainEqual(expect.stringMatching(`^${authorization.shown[label]} `))
    }
    authorization.approve()
    const transaction = await prompt(4)
    await expect(page.locator('[data-digests]')).toContainText(transaction.digest)
    transaction.approve()
    const code = () => chain.publicClient.getCode({ address: from })
    await expect.poll(code).toBe(`0xef0100${delegate.address.slice(2).toLowerCase()}`)
    await expect.poll(async () => (await owner('guard.setting', { chainId: 1, account: from })).pending).toBeFalsy()
  })

  await test.step('a guarded swap', async () => {
    device.answer = 'approve'
    const before = await chain.balanceOf(weth, from)
    const { kinds } = await approveAndCompare(wallet, device, approveAndSwap())
    expect(kinds).toEqual(['transaction'])
    await expect.poll(() => chain.balanceOf(weth, from)).toBeGreaterThan(before)
    const { hooks, calls } = await guardedSteps(chain, (await chain.sent()).at(-1))
    expect(calls).toHaveLength(2)
    expect(hooks).not.toEqual([])
  })

  expect(traffic.outside()).toEqual([])
})
