import { devices } from '@playwright/test'
import { launchWallet } from 'countersign/testing'
import { parseGwei, recoverMessageAddress } from 'viem'
import { privateKeyToAddress } from 'viem/accounts'
import { softDevice } from '../support/device.js'
import { callOwner, ether, expect, loopbackOnly, test, usdc } from '../support/index.js'

const rejected = { code: 4001 }

test('reads a card from the window, approves it, and hands it out once', async ({ wallet, dapp, chain }) => {
  expect(wallet.context.pages().map((page) => page.url())).toEqual(['about:blank', `${dapp.origin}/`])
  const bound = await dapp.prepare(chain.transfer())
  const outcome = dapp.submit(bound)
  const review = await wallet.nextReview()
  expect(review.page.url()).toBe(`chrome-extension://${wallet.extensionId}/review.html`)
  expect(review.card).toMatchObject({ kind: 'action', reviewHash: bound.review_hash, changes: [] })
  expect(review.card.rows).toContainEqual({ label: 'Send', value: expect.stringMatching(/^100 USDC \w/) })
  await expect(wallet.nextReview({ timeout: 100 })).rejects.toThrow(`shows the action card "${review.card.title}"`)
  await expect(review.editFee('fast')).rejects.toThrow('It has no fee to edit')
  await expect(review.lowerAllowance('1')).rejects.toThrow('It has no allowance')

  await review.approve()
  await chain.receipt((await outcome).transaction_hashes[0])
  expect(await chain.balanceOf(chain.addresses.usdc)).toBe(usdc(99_900))
  const journal = (await wallet.journal())
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(JSON.stringify(journal)).toContain(bound.review_hash)
})

test('acknowledges changes, and never clicks the card that took the place of its own', async ({
  wallet,
  dapp,
  chain,
  expectNothingSent,
}) => {
  const revise = async (amount) => dapp.prepare(chain.transfer({ amount: usdc(amount) }), { intent_id: 'pay' })
  const superseded = dapp.submit(await revise(1))
  const first = await wallet.nextReview()
  const outcome = dapp.submit(await revise(2))
  const second = await wallet.nextReview()
  expect(second.card.changes).toContainEqual({ label: 'Send at most', before: '1 USDC', after: '2 USDC' })

  await first.approve()
  await first.reject()
  await expect(superseded).rejects.toMatchObject({ data: { reason: 'SUPERSEDED' } })
  await expectNothingSent()

  await second.approve()
  await chain.receipt((await outcome).transaction_hashes[0])
  expect(await chain.balanceOf(chain.addresses.usdc)).toBe(usdc(99_998))
  await expect(expectNothingSent()).rejects.toThrow('transactions on the chain')
})

test('passes over refusals unless asked, and outlives a closed window', async ({ wallet, dapp, chain, openDapp }) => {
  const bound = await dapp.prepare(chain.pay())
  await expect(dapp.submit({ ...bound, review_hash: `0x${'0'.repeat(64)}` })).rejects.toMatchObject({ code: -32003 })
  const closed = dapp.submit(bound)
  const review = await wallet.nextReview()
  expect(review.card.kind).toBe('action')
  const refusal = await wallet.nextReview({ kind: 'refusal' })
  expect(refusal.card.reason).toBe('HASH_MISMATCH')
  await expect(refusal.approve()).rejects.toThrow('cannot be approved')
  await refusal.reject()

  await review.page.close()
  await expect(closed).rejects.toMatchObject(rejected)
  await review.approve()

  const accounts = (await openDapp({ connected: false })).request('eth_requestAccounts')
  await (await wallet.nextReview({ kind: 'connect' })).approve()
  expect(await accounts).toHaveLength(1)
})

test('a card outlives the worker, and a stale one is reviewed again', async ({ wallet, dapp, chain }) => {
  const hash = dapp.send(chain.transfer())
  const first = await wallet.nextReview()
  const [worker] = wallet.context.serviceWorkers()
  const startedAt = await worker.evaluate(() => performance.timeOrigin)
  await wallet.stopWorker()
  await wallet.addAddress({ chain_id: chain.id, address: chain.accounts[1], name: 'Alice' })
  expect(
    await wallet.context
      .serviceWorkers()
      .at(-1)
      .evaluate(() => performance.timeOrigin),
  ).toBeGreaterThan(startedAt)

  await first.approve()
  expect(await chain.sent()).toEqual([])
  await first.again()
  const second = await wallet.nextReview()
  expect(JSON.stringify(second.card.rows)).toContain('Alice')
  await second.approve()
  expect([await hash]).toEqual(await chain.sent())
})

test('restarts, locks and unlocks, and a waiting request goes on @slow', async ({
  wallet,
  dapp,
  chain,
  openDapp,
  owner,
}) => {
  await wallet.restart()
  expect(await owner('vault.status')).toEqual({ state: 'unlocked' })
  await wallet.lock()
  expect(await owner('vault.status')).toEqual({ state: 'locked' })
  await wallet.restart({ unlock: false })

  const hash = (await openDapp({ origin: dapp.origin })).send(chain.pay())
  await expect(async () => {
    await expect(wallet.nextReview({ timeout: 1 })).rejects.toThrow('shows the unlock screen')
  }).toPass()
  await wallet.unlock()
  await (await wallet.nextReview()).reject()
  await expect(hash).rejects.toMatchObject(rejected)
})

test('switches account, sets a policy, and recovers from a reverted chain @slow', async ({
  wallet,
  dapp,
  chain,
  rpc,
}) => {
  await wallet.switchAccount(1)
  expect((await dapp.request('eth_accounts'))[0].toLowerCase()).toBe(chain.accounts[1].toLowerCase())
  await wallet.switchAccount(0)

  const snapshot = await chain.rpc('evm_snapshot')
  await chain.setAutomine(false)
  const unmined = dapp.send(chain.pay())
  await (await wallet.nextReview()).approve()
  await unmined
  // The wallet hears that the node holds it only after the reset.
  const look = rpc.hold('eth_getTransactionByHash', { after: true, times: 1 })
  await look.reached
  await chain.rpc('anvil_dropTransaction', [await unmined])
  await chain.rpc('evm_revert', [snapshot])
  await wallet.reset()
  look.release()

  await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
  await expect(dapp.send(chain.pay({ to: chain.accounts[7] }))).rejects.toMatchObject({
    data: { reason: 'POLICY_DENIED' },
  })
  await expect(wallet.setPolicy({ version: 1, typo: {} })).rejects.toThrow('typo')
  await expect(wallet.teach({ abis: ['Token.json'] })).rejects.toThrow('Cannot import Token.json')
})

test('adds a key and a watched address, and selects each for every connected site', async ({
  wallet,
  dapp,
  openDapp,
  chain,
  owner,
}) => {
  const privateKey = `0x${'4c'.repeat(32)}`
  const [imported, watched] = [privateKeyToAddress(privateKey), chain.accounts[5]]
  const sites = [dapp, await openDapp()]
  async function expectSelected(address) {
    expect((await owner('accounts.list')).selected).toBe(address)
    expect(wallet.address).toBe(address)
    for (const site of sites) {
      const announced = async () => (await site.events()).findLast(({ name }) => name === 'accountsChanged')?.value[0]
      await expect.poll(announced).toBe(address.toLowerCase())
      expect((await site.request('eth_accounts'))[0]).toBe(address.toLowerCase())
    }
  }

  expect(wallet.address).toBe(chain.accounts[0])
  expect(await wallet.addAccount({ watch: watched.toLowerCase() })).toBe(watched)
  await expectSelected(watched)
  const inspected = dapp.send({ ...chain.pay(), from: watched })
  const review = await wallet.nextReview()
  expect(review.card.rows).toContainEqual({ label: 'Send', value: expect.stringContaining('ETH') })
  await expect(review.approve()).rejects.toThrow('its account is watch-only')
  await review.reject()
  await expect(inspected).rejects.toMatchObject(rejected)

  expect(await wallet.addAccount({ privateKey })).toBe(imported)
  await expectSelected(imported)
  const signature = dapp.request('personal_sign', ['0x6869', imported])
  await (await wallet.nextReview()).approve()
  expect(await recoverMessageAddress({ message: 'hi', signature: await signature })).toBe(imported)

  expect(await wallet.addAccount({ watch: watched })).toBe(watched)
  expect(await wallet.addAccount({ privateKey: ` ${privateKey.slice(2).toUpperCase()}\n` })).toBe(imported)
  await expect(wallet.addAccount({ watch: imported })).rejects.toThrow('already has')
  expect((await owner('accounts.list')).accounts).toHaveLength(3)
  expect(await wallet.switchAccount(0)).toBe(chain.accounts[0])
  await expectSelected(chain.accounts[0])

  await test.step('a connect card gives the chosen accounts, in their order', async () => {
    const connected = (await openDapp({ connected: false })).request('eth_requestAccounts')
    const connect = await wallet.nextReview({ kind: 'connect' })
    await expect(connect.approve({ accounts: [] })).rejects.toThrow('at least one address')
    await expect(connect.approve({ accounts: [imported, 1] })).rejects.toThrow('accounts[1] must be an address')
    await expect(connect.approve({ accounts: [chain.accounts[7]] })).rejects.toThrow(
      `does not offer ${chain.accounts[7]}, only ${wallet.address}, `,
    )
    await connect.approve({ accounts: [imported.toLowerCase(), watched] })
    expect(await connected).toEqual([imported.toLowerCase(), watched.toLowerCase()])
  })
})

test.describe('with the viewport of a phone', () => {
  const { viewport, deviceScaleFactor, isMobile, hasTouch } = devices['Pixel 7']
  test.use({ viewport, deviceScaleFactor, isMobile, hasTouch })

  test('sizes only the site, lowers an allowance, edits the fee, and says why an edit fails', async ({
    wallet,
    dapp,
    chain,
    rpc,
  }) => {
    const { usdc: coin, dai } = chain.addresses
    const approvals = [chain.approve({ token: dai, amount: ether(9) }), chain.approve({ amount: usdc(1000) })]
    const outcome = dapp.request('wallet_sendCalls', [{ calls: approvals.map(({ to, data }) => ({ to, data })) }])
    const asked = await wallet.nextReview()
    const sizeOf = (page) => page.evaluate(() => ({ width: innerWidth, height: innerHeight }))
    await dapp.page.evaluate(() =>
      document.head.insertAdjacentHTML('beforeend', '<meta name="viewport" content="width=device-width">'),
    )
    await expect.poll(() => sizeOf(dapp.page)).toEqual(viewport)
    await expect.poll(() => sizeOf(asked.page)).toEqual({ width: 400, height: 640 })

    await expect(asked.approve({ accounts: [wallet.address] })).rejects.toThrow('Only a connect card')
    await expect(asked.lowerAllowance('5')).rejects.toThrow('calls that have an allowance: 1, 2')
    await expect(asked.lowerAllowance(usdc(5), { call: 2 })).rejects.toThrow("text in the card's units")
    await expect(asked.lowerAllowance('1001', { call: 2 })).rejects.toThrow('more than was asked for')
    await expect(asked.page.locator('[data-approve]')).toBeEnabled()
    await asked.lowerAllowance('2.5', { call: 2 })
    const lowered = await wallet.nextReview()
    await expect(asked.editFee('fast')).rejects.toThrow('It is not open')

    await expect(lowered.editFee('free')).rejects.toThrow('slow, normal, fast')
    await lowered.editFee('normal')
    expect((await wallet.nextReview()).card.reviewHash).toBe(lowered.card.reviewHash)
    rpc.down()
    await expect(lowered.editFee('fast')).rejects.toThrow(/Could not edit the fee .* Try again/)
    rpc.up()
    await lowered.editFee('fast')
    await (await wallet.nextReview()).approve()
    await outcome
    await expect.poll(() => chain.allowance(coin)).toBe(usdc(2.5))
    expect(await chain.allowance(dai)).toBe(ether(9))
    const [hash] = await chain.sent()
    expect((await chain.publicClient.getTransaction({ hash })).maxPriorityFeePerGas).toBe(parseGwei('2'))
  })
})

test('leaves an approved request with its device, where it can be rejected @slow', async ({
  wallet,
  dapp,
  owner,
  expectNothingSent,
}) => {
  const { address, account } = softDevice({ kind: 'qr' })
  await owner('accounts.addDevice', { accounts: [account] })
  await owner('sites.connect', { origin: dapp.origin, accounts: [address] })
  const signature = dapp.request('personal_sign', ['0x6869', address])
  const review = await wallet.nextReview()
  await review.approve()
  await expect(review.page.locator('[data-screen="device"]')).toBeVisible()
  await review.approve()
  await expect(wallet.nextReview({ timeout: 100 })).rejects.toThrow('shows the device screen')
  await review.reject()
  await expect(signature).rejects.toMatchObject(rejected)
  await expectNothingSent()
})

test('opens the wallet that a profile already holds, and no other @slow', async () => {
  const options = {
    profileDir: test.info().outputPath('profile'),
    password: 'my own password',
    launchOptions: loopbackOnly,
  }
  await (await launchWallet(options)).close()

  const wallet = await launchWallet(options)
  const { chains } = await callOwner(wallet, 'chains.list').finally(wallet.close)
  expect(chains).toMatchObject([{ id: 31337, rpcUrls: ['http://127.0.0.1:8545'] }])

  const mnemonic = `${'abandon '.repeat(11)}about`
  await expect(launchWallet({ ...options, mnemonic })).rejects.toThrow('another phrase')
})

test('refuses an option that would have no effect', async () => {
  await expect(launchWallet({ adressBook: [] })).rejects.toThrow('"adressBook" is not a wallet option')
})
