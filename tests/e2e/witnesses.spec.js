import { toHex } from 'viem'
import { refused } from '../support/actions.js'
import { approving, shown } from '../support/approving.js'
import { artifact } from '../support/artifacts.js'
import { moveClock } from '../support/faults.js'
import { expect, test } from '../support/index.js'
import { forgeries, noSuchMethod } from '../support/lies.js'
import { checkScreen } from '../support/screens.js'

test('a lone RPC that lies is caught, and the owner sees who said what', async ({
  wallet,
  dapp,
  chain,
  rpc,
  expectNothingSent,
}) => {
  await chain.send(chain.approve())
  const swap = await chain.swap()
  const said = {
    simulation: 'WETH',
    balance: 'as the balance, but its own proof holds',
    'storage slot': 'as slot 0x',
    code: 'Its code has the hash',
    'state root': 'its header does not have that hash',
  }
  for (const [name, words] of Object.entries(said)) {
    await test.step(`a forged ${name}`, async () => {
      const stop = forgeries[name](rpc, chain)
      await expect(dapp.send(swap)).rejects.toMatchObject(refused('PROVIDER_CONFLICT'))
      const refusal = await wallet.nextReview({ kind: 'refusal' })
      expect(refusal.card.rows.find(({ label }) => label.startsWith('RPC 1')).value).toContain(words)
      if (name === 'simulation') {
        expect(shown(refusal.card, "Countersign's own EVM, on proven state")).toContain('WETH')
        await checkScreen(refusal.page, 'conflict-own-evm')
      }
      await refusal.reject()
      stop()
    })
  }

  await test.step('a lie that starts while the owner reads', async () => {
    const outcome = dapp.send(swap)
    const review = await wallet.nextReview()
    expect(shown(review.card, 'Simulation')).toMatch(/by this wallet and 1 RPC, on proven state$/)
    forgeries['storage slot'](rpc, chain)
    await review.approve()
    await expect(outcome).rejects.toMatchObject(refused('PROVIDER_CONFLICT'))
  })
  await expectNothingSent()
})

test('the card says what stands behind a simulation, and the policy can ask for more @slow', async ({
  wallet,
  dapp,
  chain,
  rpc,
}) => {
  const { mine } = approving({ wallet, dapp, chain })
  await wallet.setPolicy({ version: 1, sites: { require_proofs: true }, requesters: { owner: { min_witnesses: 2 } } })
  const simulates = rpc.fail('eth_simulateV1', noSuchMethod)
  expect(shown(await mine(chain.transfer()), 'Simulation')).toMatch(/by this wallet, on proven state$/)

  rpc.fail('eth_getProof', noSuchMethod)
  await expect(dapp.send(chain.transfer())).rejects.toMatchObject(
    refused('SIMULATION_UNAVAILABLE', { rule: 'require_proofs' }),
  )
  await wallet.setPolicy({ version: 1, sites: { min_witnesses: 2 } })
  await expect(dapp.send(chain.transfer())).rejects.toMatchObject(
    refused('SIMULATION_UNAVAILABLE', { rule: 'min_witnesses' }),
  )
  simulates()
  expect(shown(await mine(chain.transfer(), 'unproven'), 'Simulation')).toContain(
    'this wallet and 1 RPC, on unproven state',
  )
})

test('while the own EVM runs a call to its limit, the worker answers others', async ({
  wallet,
  dapp,
  chain,
  rpc,
  owner,
}) => {
  const { address, abi } = await chain.deploy('Glutton')
  const functions = artifact('Glutton').abi
  await owner('decoders.add', { decoders: [{ kind: 'abi', name: 'Glutton', functions, contracts: [] }], group: '' })
  rpc.fail('eth_simulateV1', noSuchMethod)
  const proved = rpc.hold('eth_getProof', { after: true })
  proved.release()
  let hasEnded = false
  const outcome = dapp.prepare({ ...chain.call(address, abi, 'spin', [10n ** 9n]), gas: toHex(2 ** 24) })
  Promise.allSettled([outcome]).then(() => {
    hasEnded = true
  })
  await proved.reached
  for (let asked = 0; asked < 3; asked += 1)
    expect(await dapp.request('countersign_getContext')).toMatchObject({ locked: false })
  expect(hasEnded).toBe(false)
  await expect(outcome).rejects.toMatchObject({ code: -32003 })
  expect(await wallet.journal()).toMatch(/Abstains: the calls take more than|reverts with no reason/)
})

test.describe('on a chain that is not local', () => {
  test.use({
    chainOptions: { chainId: 1 },
    walletDefaults: ({ rpc, site }, use) =>
      use({
        chains: [{ id: 1, name: 'Ethereum', rpcUrls: [rpc.url.replace('127.0.0.1', 'rpc.test')] }],
        connected: [site.url],
        launchOptions: { args: ['--host-resolver-rules=MAP rpc.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] },
      }),
  })

  test('state is proven, and an RPC stuck far behind the clock is stale', async ({ wallet, dapp, chain }) => {
    expect(shown(await approving({ wallet, dapp, chain }).mine(chain.pay()), 'Simulation')).toContain('on proven state')
    await moveClock(wallet, 700)
    await expect(dapp.send(chain.pay())).rejects.toMatchObject({
      ...refused('STATE_STALE'),
      message: expect.stringContaining('RPCs are stuck'),
    })
    const { card } = await wallet.nextReview({ kind: 'refusal' })
    expect(card.rows.find(({ label }) => label.startsWith('RPC 1')).value).toMatch(/made 7\d\d s ago/)
  })
})
