import { toHex } from 'viem'
import { refused } from '../support/actions.js'
import { expect, loopbackOnly, test, visit } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

const eventsNamed = async (site, wanted) =>
  (await site.events()).filter(({ name }) => name === wanted).map(({ value }) => value)
const switchTo = (site, id) => site.request('wallet_switchEthereumChain', [{ chainId: toHex(id) }])
const accountsPermission = [{ eth_accounts: {} }]

test('a site connects, is told of changes, and revokes', async ({ wallet, chain, openDapp }) => {
  const site = await openDapp({ connected: false })
  const [first, second] = chain.accounts.map((account) => account.toLowerCase())
  expect(await site.request('eth_accounts')).toEqual([])
  expect(await site.request('wallet_getPermissions')).toEqual([])
  expect(await eventsNamed(site, 'connect')).toEqual([{ chainId: '0x7a69' }])
  for (const request of [
    ['eth_sendTransaction', [chain.pay()]],
    ['personal_sign', ['Hi', first]],
    ['countersign_getContext'],
  ]) {
    await expect(site.request(...request)).rejects.toMatchObject({ code: 4100 })
  }

  const turnedDown = site.request('eth_requestAccounts')
  await (await wallet.nextReview({ kind: 'connect' })).reject()
  await expect(turnedDown).rejects.toMatchObject({ code: 4001 })

  const asked = [site.request('wallet_requestPermissions', accountsPermission), site.request('eth_requestAccounts')]
  await (await wallet.nextReview({ kind: 'connect' })).approve()
  const permission = { invoker: site.origin, parentCapability: 'eth_accounts', caveats: [{ value: [first] }] }
  expect(await Promise.all(asked)).toMatchObject([[permission], [first]])
  expect(await site.request('wallet_getPermissions')).toMatchObject([permission])
  expect(await site.request('countersign_getContext')).toEqual({
    requester: site.origin,
    account: chain.accounts[0],
    chain_id: chain.id,
    policy_version: expect.any(String),
    max_lifetime_seconds: 600,
    locked: false,
  })
  await expect(site.send({ ...chain.pay(), from: second })).rejects.toMatchObject({ code: 4100 })

  await wallet.switchAccount(1)
  await expect.poll(() => eventsNamed(site, 'accountsChanged')).toHaveLength(2)
  expect(await site.request('wallet_revokePermissions', accountsPermission)).toBeNull()
  expect(await eventsNamed(site, 'accountsChanged')).toEqual([[first], [second, first], []])
})

test('reads are passed on from an allowlist, with their errors', async ({ dapp, chain, rpc }) => {
  expect(await dapp.request('eth_blockNumber')).toBe(await chain.rpc('eth_blockNumber'))
  expect(await dapp.request('net_version')).toBe('31337')
  const overdraft = dapp.request('eth_call', [chain.transfer({ amount: 10n ** 30n }), 'latest'])
  await expect(overdraft).rejects.toMatchObject({ code: 3, data: expect.stringMatching(/^0xe450d38c/) })

  const barred =
    'anvil_mine evm_mine hardhat_mine debug_traceCall txpool_content eth_sendRawTransaction eth_sendUnsignedTransaction'
  for (const method of barred.split(' ')) {
    await expect(dapp.request(method, [])).rejects.toMatchObject({ code: 4200 })
    expect(rpc.callsTo(method)).toEqual([])
  }
  rpc.down()
  await expect(dapp.request('eth_blockNumber')).rejects.toMatchObject({ code: 4901 })
})

test('two sites on two chains, one switches; a switch to an unknown chain', async ({
  wallet,
  dapp,
  chain,
  openChain,
  openDapp,
}) => {
  const second = await openChain({ chainId: 1337 })
  const [sameOrigin, other] = [await openDapp({ origin: dapp.origin }), await openDapp()]
  await sameOrigin.request('eth_accounts')
  await expect(switchTo(dapp, second.id)).rejects.toMatchObject({ code: 4902 })

  const add = (fields) =>
    dapp.request('wallet_addEthereumChain', [
      {
        chainId: '0x539',
        chainName: 'Second',
        rpcUrls: [second.url],
        nativeCurrency: { name: 'Two', symbol: 'TWO', decimals: 18 },
        ...fields,
      },
    ])
  await expect(add({ rpcUrls: ['http://rpc.example'] })).rejects.toMatchObject({ code: -32602 })
  const mislabelled = add({ chainId: '0x5' })
  await (await wallet.nextReview({ kind: 'chain' })).approve()
  await expect(mislabelled).rejects.toMatchObject(refused('CHAIN_MISMATCH'))
  await (await wallet.nextReview({ kind: 'refusal' })).reject()

  const added = add()
  const prompt = await wallet.nextReview({ kind: 'chain' })
  await checkScreen(prompt.page, 'add-chain')
  await prompt.approve()
  expect(await added).toBeNull()
  await expect.poll(() => eventsNamed(sameOrigin, 'chainChanged')).toEqual(['0x539'])
  expect([await dapp.request('eth_chainId'), await other.request('eth_chainId')]).toEqual(['0x539', '0x7a69'])

  const cancelled = dapp.send(chain.pay())
  expect((await wallet.nextReview()).card.rows[0].value).toContain('1 TWO')
  const kept = other.send(chain.pay())
  await switchTo(sameOrigin, chain.id)
  await expect(cancelled).rejects.toMatchObject(refused('CANCELLED'))
  await (await wallet.nextReview()).approve()
  expect([await kept]).toEqual(await chain.sent())
  expect(await second.sent()).toEqual([])
  expect(await eventsNamed(dapp, 'chainChanged')).toEqual(['0x539', '0x7a69'])
  expect(await eventsNamed(other, 'chainChanged')).toEqual([])

  await test.step("a site cannot change a known chain's RPCs", async () => {
    const { policy_version } = await other.request('countersign_getContext')
    expect(await add({ chainId: '0x7a69' })).toBeNull()
    expect(await other.request('countersign_getContext')).toMatchObject({ policy_version })
  })
})

test('a frame has its own origin, and a sandboxed one has none', async ({ wallet, dapp, openSite }) => {
  const { url } = await openSite()
  await dapp.page.evaluate((src) => {
    document.body.innerHTML = `<iframe name="plain" src="${src}"></iframe><iframe name="boxed" src="/" sandbox="allow-scripts"></iframe>`
  }, url)
  async function ask(name, method) {
    await expect.poll(() => dapp.page.frame(name)?.url()).toMatch(/^http/)
    await dapp.page.frame(name).waitForFunction(() => window.provider)
    return dapp.page
      .frame(name)
      .evaluate((method) => window.provider.request({ method }).catch(({ code }) => code), method)
  }
  expect(await ask('plain', 'eth_accounts')).toEqual([])
  expect(await ask('boxed', 'eth_accounts')).toBe(4100)
  const connecting = ask('plain', 'eth_requestAccounts')
  const prompt = await wallet.nextReview({ kind: 'connect' })
  await expect(prompt.page.getByText(url)).toBeVisible()
  await prompt.reject()
  expect(await connecting).toBe(4001)
})

test("wallet_watchAsset's values are not believed", async ({ wallet, dapp, chain }) => {
  const { address } = await chain.deploy('Token', ['Points', 'PTS', 2])
  const watch = (options) => dapp.request('wallet_watchAsset', { type: 'ERC20', options })
  const watching = watch({ address, symbol: 'USDC', decimals: 6 })
  const prompt = await wallet.nextReview({ kind: 'asset' })
  expect(prompt.card.rows.slice(0, 2)).toEqual([
    { label: 'Symbol', value: 'PTS' },
    { label: 'Decimals', value: '2' },
  ])
  await checkScreen(prompt.page, 'watch-asset')
  await prompt.approve()
  expect([await watching, await watch({ address })]).toEqual([true, true])
  await expect(watch({ address: chain.accounts[1] })).rejects.toMatchObject({ code: -32602 })
})

test('another wallet owns window.ethereum', async ({ wallet, dapp, site }) => {
  expect(await dapp.page.evaluate(() => window.ethereum === window.provider)).toBe(true)
  const errors = []
  wallet.context.on('weberror', (error) => errors.push(error.error()))
  await wallet.context.addInitScript(() =>
    Object.defineProperty(window, 'ethereum', { value: 'theirs', writable: false, configurable: false }),
  )
  const shared = await visit(wallet.context, site.url)
  expect(await shared.request('eth_chainId')).toBe('0x7a69')
  expect(await shared.page.evaluate(() => window.ethereum)).toBe('theirs')
  expect(errors).toEqual([])
})

test.describe(() => {
  test.use({
    walletOptions: { launchOptions: { ...loopbackOnly, ignoreDefaultArgs: ['--disable-back-forward-cache'] } },
  })

  test('back/forward cache', async ({ wallet, dapp, openSite }) => {
    const [before] = await dapp.request('eth_accounts')
    // Playwright loses track of a restored page, so the page reports for itself.
    const reports = []
    const session = await wallet.context.newCDPSession(dapp.page)
    const read = async (expression) =>
      (await session.send('Runtime.evaluate', { expression, returnByValue: true })).result.value
    await dapp.page.evaluate(() => {
      addEventListener('pageshow', async ({ persisted }) => {
        window.restored = { persisted, accounts: await window.provider.request({ method: 'eth_accounts' }) }
      })
    })
    await dapp.page.goto((await openSite()).url)
    await wallet.switchAccount(1)
    await read('history.back()')
    await expect
      .poll(async () => reports.unshift(await read('window.restored').catch(() => undefined)) && reports[0])
      .toMatchObject({
        persisted: true,
        accounts: [expect.any(String), before],
      })
    expect(await read('window.heard.at(-1)')).toEqual({ name: 'accountsChanged', value: reports[0].accounts })
  })
})

test('EIP-5792', async ({ wallet, dapp, chain, openDapp }) => {
  const [from] = chain.accounts
  const calls = [chain.approve(), await chain.swap()].map(({ to, data }) => ({ to, data }))
  const sendCalls = (fields) =>
    dapp.request('wallet_sendCalls', [
      { version: '2.0.0', from, chainId: '0x7a69', atomicRequired: false, calls, ...fields },
    ])
  expect(await dapp.request('wallet_getCapabilities', [from])).toEqual({
    '0x7a69': { atomic: { status: 'unsupported' } },
  })
  const capabilities = { paymasterService: { url: 'https://paymaster.example' } }
  for (const [fields, code] of [
    [{ capabilities }, 5700],
    [{ calls: [{ ...calls[0], capabilities }] }, 5700],
    [{ chainId: '0x5' }, 5710],
    [{ calls: Array(65).fill(calls[0]) }, 5740],
    [{ atomicRequired: true }, 5760],
    [{ from: chain.accounts[3] }, 4100],
  ]) {
    await expect(sendCalls(fields)).rejects.toMatchObject({ code })
  }

  const sending = sendCalls({ id: 'order 1', capabilities: { paymasterService: { optional: true } } })
  const review = await wallet.nextReview()
  expect(review.card.warnings.join()).toContain('separate transactions')
  await review.approve()
  expect(await sending).toEqual({ id: 'order 1' })
  await expect(sendCalls({ id: 'order 1' })).rejects.toMatchObject({ code: 5720 })
  await expect.poll(() => dapp.request('wallet_getCallsStatus', ['order 1'])).toMatchObject({ status: 200 })

  await wallet.restart()
  const site = await openDapp({ origin: dapp.origin })
  const receipts = (await chain.sent()).map((transactionHash) => ({
    transactionHash,
    status: '0x1',
    logs: expect.any(Array),
  }))
  expect(receipts).toHaveLength(2)
  const status = { version: '2.0.0', id: 'order 1', chainId: '0x7a69', status: 200, atomic: false, receipts }
  expect(await site.request('wallet_getCallsStatus', ['order 1'])).toMatchObject(status)
  await expect(site.request('wallet_getCallsStatus', ['order 2'])).rejects.toMatchObject({ code: 5730 })
  await expect((await openDapp()).request('wallet_getCallsStatus', ['order 1'])).rejects.toMatchObject({ code: 5730 })
})
