import { bundle } from '../support/bundle.js'
import { expect, loopbackOnly, test } from '../support/index.js'
import { loadBalanced, smallBatches } from '../support/public-rpc.js'

test.use({
  chainOptions: { chainId: 1 },
  walletDefaults: ({ chain, rpc, site }, use) =>
    use({
      chains: [
        { id: 1, name: 'Ethereum', rpcUrls: [rpc.publicUrl] },
        { id: 10, name: 'Never asked', rpcUrls: [chain.url] },
      ],
      connected: [site.url],
      launchOptions: loopbackOnly,
    }),
})

test('ethers and viem follow blocks and logs over a flaky RPC and a stopped worker @slow', async ({
  wallet,
  dapp: { page },
  chain,
  rpc,
}) => {
  await chain.mine(3)
  await page.addScriptTag({ content: await bundle('subscribers') })
  await page.evaluate((token) => window.start(token), chain.addresses.usdc)
  const seen = () => page.evaluate(() => window.seen)
  const transfer = (amount) => chain.send({ ...chain.transfer({ amount }), from: chain.accounts[0] })
  await expect.poll(() => rpc.callsTo('eth_getLogs').length).toBeGreaterThanOrEqual(2)
  const first = Number((await transfer(1n)).blockNumber)
  await expect.poll(seen).toMatchObject({ ethersAmounts: [1], viemAmounts: [1] })

  for (const profile of [smallBatches(), loadBalanced({ seed: 3 })]) profile(rpc, chain)
  rpc.drop('eth_getLogs', { times: 2 })
  const underWay = rpc.hold('eth_getLogs', { times: 1 })
  for (const amount of [2n, 3n]) await transfer(amount)
  await chain.mine(2)
  await underWay.reached
  await wallet.stopWorker()
  underWay.release()
  await transfer(4n)
  await chain.mine(2)
  await expect.poll(seen, { timeout: 45_000 }).toMatchObject({ ethersAmounts: [1, 2, 3, 4], viemAmounts: [1, 2, 3, 4] })
  const { ethersBlocks, viemBlocks } = await seen()
  expect(ethersBlocks.length).toBeGreaterThanOrEqual(6)
  expect([ethersBlocks, viemBlocks]).toEqual(Array(2).fill(ethersBlocks.map((_, index) => first + index)))
})

test('a connected page that has detected the wallet gets its account at the first read @slow', async ({
  dapp,
  chain,
}) => {
  const { page, origin } = dapp
  await page.route('**/old', (route) => route.fulfill({ contentType: 'text/html', body: '<p>An old dapp' }))
  await page.goto(`${origin}/old`)
  const read = await page.evaluate(async () => {
    const replied = new Promise((done) => window.addEventListener('countersign:reply', done))
    const { ethereum } = window
    await replied
    return [ethereum.selectedAddress, ethereum.chainId, ethereum.networkVersion]
  })
  expect(read).toEqual([chain.accounts[0].toLowerCase(), '0x1', '1'])
})

/** Runs in the page. Everything that the legacy members say at once. */
function glance() {
  const { selectedAddress, chainId, networkVersion, send, isConnected } = window.ethereum
  const atOnce = ['eth_accounts', 'eth_coinbase', 'net_version'].map((method) => send({ id: 1, method }).result)
  return { selectedAddress, chainId, networkVersion, atOnce, isConnected: isConnected() }
}

test('the legacy members say what request says, and take the same road @slow', async ({ wallet, chain, openDapp }) => {
  const site = await openDapp({ connected: false })
  const { page } = site
  const account = chain.accounts[0].toLowerCase()
  const stranger = { selectedAddress: null, chainId: '0x1', networkVersion: '1', atOnce: [[], null, '1'] }
  await expect.poll(() => page.evaluate(glance)).toEqual({ ...stranger, isConnected: true })
  const viaCallback = (member, payload) =>
    page.evaluate(
      ([member, payload]) =>
        new Promise((done) => window.ethereum[member](payload, (error, response) => done([error?.code, response]))),
      [member, payload],
    )
  const signing = { id: 'a', method: 'personal_sign', params: ['0x4869', account] }
  const error = { code: 4100, message: expect.stringContaining('not connected') }
  expect(await viaCallback('send', signing)).toEqual([4100, { id: 'a', jsonrpc: '2.0', error }])
  expect(await viaCallback('sendAsync', [{ id: 1, method: 'net_version' }, signing, null])).toEqual([
    undefined,
    [
      { id: 1, jsonrpc: '2.0', result: '1' },
      { id: 'a', jsonrpc: '2.0', error },
      { jsonrpc: '2.0', error: expect.objectContaining({ code: -32600 }) },
    ],
  ])
  await expect(page.evaluate((payload) => window.ethereum.send(payload), signing)).rejects.toThrow('at once')
  expect(await page.evaluate(() => window.ethereum.send('anvil_mine', []).catch(({ code }) => code))).toBe(4200)

  const enabling = page.evaluate(() => window.ethereum.enable())
  await (await wallet.nextReview({ kind: 'connect' })).approve()
  expect(await enabling).toEqual([account])
  expect(await page.evaluate(glance)).toMatchObject({ selectedAddress: account, atOnce: [[account], account, '1'] })
  const paying = viaCallback('sendAsync', { id: 7, method: 'eth_sendTransaction', params: [chain.pay()] })
  await (await wallet.nextReview()).approve()
  expect(await paying).toEqual([undefined, { id: 7, jsonrpc: '2.0', result: expect.stringMatching(/^0x.{64}$/) }])

  const switched = await page.evaluate(async () => {
    const heard = []
    window.ethereum.on('networkChanged', (id) => heard.push(id, window.ethereum.chainId))
    const response = await window.ethereum.send('wallet_switchEthereumChain', [{ chainId: '0xa' }])
    return { heard, response }
  })
  expect(switched).toEqual({ heard: ['10', '0xa'], response: { jsonrpc: '2.0', result: null } })
  await site.request('wallet_revokePermissions', [{ eth_accounts: {} }])
  expect(await page.evaluate(glance)).toMatchObject({ selectedAddress: null, atOnce: [[], null, '10'] })
  await wallet.lock()
  expect(await page.evaluate(() => window.ethereum._metamask.isUnlocked()), 'the lock is no business of a site').toBe(
    true,
  )
})
