import { createPublicClient, decodeFunctionData, erc20Abi, getAddress, http, parseGwei, toHex } from 'viem'
import { startAnvil } from '../support/anvil.js'
import { moveClock } from '../support/faults.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

const rowOf = ({ card }, wanted) => card.rows.find(({ label }) => label === wanted)?.value
const minedAs = async (chain, outcome) => chain.publicClient.getTransaction({ hash: await outcome })

test('approve 1,000; the owner lowers it to 5, and chooses a faster fee', async ({ wallet, dapp, chain }) => {
  const outcome = dapp.send(chain.approve({ amount: usdc(1000) }))
  const asked = await wallet.nextReview()
  await asked.page.getByRole('button', { name: 'Lower the allowance' }).click()
  const allowance = asked.page.getByLabel('New allowance')
  await allowance.fill('five')
  await allowance.press('Enter')
  await expect(allowance).toHaveAttribute('aria-invalid', 'true')
  await allowance.fill('5')
  await expect(allowance).toHaveAttribute('aria-invalid', 'false')
  await asked.page.getByRole('button', { name: 'Apply' }).click()
  const lowered = await wallet.nextReview()
  expect(lowered.card.changes).toContainEqual({ label: 'Allow', before: '1,000 USDC', after: '5 USDC' })
  expect(rowOf(lowered, 'Simulation hash')).not.toBe(rowOf(asked, 'Simulation hash'))

  await lowered.page.getByRole('button', { name: 'Edit fee' }).click()
  await lowered.page.getByRole('button', { name: /^Fast/ }).click()
  const faster = await wallet.nextReview()
  expect(new Set([asked, lowered, faster].map(({ card }) => card.reviewHash)).size).toBe(3)
  await faster.approve()
  const { input, maxPriorityFeePerGas } = await minedAs(chain, outcome)
  expect(decodeFunctionData({ abi: erc20Abi, data: input }).args).toEqual([chain.addresses.router, usdc(5)])
  expect(maxPriorityFeePerGas).toBe(parseGwei('2'))
})

test('the gas estimate is slow; input in place of data; gasPrice on an EIP-1559 chain', async ({
  wallet,
  dapp,
  chain,
  rpc,
}) => {
  const simulation = rpc.hold('eth_simulateV1')
  const opened = wallet.context.waitForEvent('page')
  const { data, ...transfer } = chain.transfer()
  const outcome = dapp.send({ ...transfer, input: data, gasPrice: toHex(parseGwei('50')) })
  const page = await opened
  await expect(page.getByText('Checking this request')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Approve' })).toHaveCount(0)
  simulation.release()
  await (await wallet.nextReview()).approve()
  const fees = { maxFeePerGas: parseGwei('50'), maxPriorityFeePerGas: parseGwei('1') }
  expect(await minedAs(chain, outcome)).toMatchObject({ input: data, ...fees })
})

test('an OP-stack chain', async ({ wallet, dapp, chain }) => {
  const oracle = await chain.publicClient.getCode(await chain.deploy('GasPriceOracle'))
  await chain.rpc('anvil_setCode', ['0x420000000000000000000000000000000000000F', oracle])
  await chain.mine()
  dapp.send(chain.pay())
  expect(rowOf(await wallet.nextReview(), 'Network fee')).toMatch(
    /^up to about 0\.0020.*L1 data fee of 0\.002 ETH, an estimate$/,
  )
})

test('a chain without a base fee gets a legacy transaction', async ({ wallet, dapp, chain, owner }) => {
  const old = await startAnvil({ args: ['--hardfork', 'berlin'] })
  await owner('chains.replace', { chains: [{ id: old.id, name: 'Berlin', rpcUrls: [old.url] }] })
  const bound = await dapp.prepare(chain.pay())
  expect(bound.action.max_priority_fee_per_gas).toBe(bound.action.max_fee_per_gas)
  const outcome = dapp.submit(bound).then(({ transaction_hashes }) => transaction_hashes[0])
  await (await wallet.nextReview()).approve()
  const hash = await outcome
  expect(
    await createPublicClient({ transport: http(old.url) })
      .getTransaction({ hash })
      .finally(old.stop),
  ).toMatchObject({
    type: 'legacy',
    chainId: chain.id,
    gasPrice: BigInt(bound.action.max_fee_per_gas),
  })
})

test('two sends at once; the first is rejected', async ({ wallet, dapp, chain }) => {
  const outcomes = [1, 2, 3].map((amount) => dapp.send(chain.transfer({ amount: usdc(amount) })))
  await (await wallet.nextReview()).reject()
  await expect(outcomes[0]).rejects.toMatchObject({ code: 4001 })
  for (const nonce of [0, 1]) {
    const review = await wallet.nextReview()
    expect(rowOf(review, 'Send')).toContain(`${nonce + 2} USDC`)
    await review.approve()
    expect(await minedAs(chain, outcomes[nonce + 1])).toMatchObject({ nonce })
  }
})

test('many blocks and a moving base fee leave the card as it is; an expired one is reviewed again', async ({
  wallet,
  dapp,
  chain,
}) => {
  await chain.send(chain.approve({ amount: usdc(2000) }))
  const outcome = dapp.send(await chain.swap())
  const review = await wallet.nextReview()
  // Not all of <main>: its "More below" button comes a frame after the card.
  const drawn = () => review.page.getByRole('region', { name: 'Details' }).textContent()
  const before = await drawn()
  const { baseFeePerGas } = await chain.publicClient.getBlock()
  for (let block = 0n; block < 20n; block++) {
    await chain.rpc('anvil_setNextBlockBaseFeePerGas', [toHex(baseFeePerGas + (baseFeePerGas * block) / 25n)])
    await chain.mine()
  }
  await moveClock(wallet, 20)
  expect(await drawn()).toBe(before)
  await review.approve()
  expect((await chain.receipt(await outcome)).status).toBe('success')

  const late = dapp.send(chain.pay())
  const stale = await wallet.nextReview()
  await moveClock(wallet, 301)
  await stale.approve()
  await stale.again()
  const fresh = await wallet.nextReview()
  expect(fresh.card.reviewHash).not.toBe(stale.card.reviewHash)
  await fresh.approve()
  expect(await minedAs(chain, late)).toMatchObject({ nonce: 2 })
})

test('a first-time recipient is marked, and a look-alike is a loud warning', async ({ wallet, dapp, chain }) => {
  const payee = chain.accounts[4]
  const paid = dapp.send(chain.pay({ to: payee }))
  const first = await wallet.nextReview()
  expect(rowOf(first, 'Recipient')).toContain('first time')
  await first.approve()
  await paid

  dapp.send(chain.pay({ to: payee }))
  const second = await wallet.nextReview()
  expect(rowOf(second, 'Recipient')).toContain('used before')
  await second.reject()

  const lookalike = getAddress(`${payee.slice(0, 6)}${'7'.repeat(32)}${payee.slice(-4)}`.toLowerCase())
  dapp.send(chain.pay({ to: lookalike }))
  const third = await wallet.nextReview()
  expect(third.card.warnings.join()).toContain(`start and end alike. This request has ${lookalike}`)
  await checkScreen(third.page, 'lookalike')
  await third.reject()

  const elsewhere = chain.accounts[7]
  await wallet.addAddress({ chain_id: 10, address: elsewhere, name: 'Savings' })
  dapp.send(chain.pay({ to: `${elsewhere.slice(0, 6)}${'7'.repeat(32)}${elsewhere.slice(-4)}`.toLowerCase() }))
  expect((await wallet.nextReview()).card.warnings.join()).toContain(elsewhere)
})

test('liquidity that is added for a stranger is a loud warning', async ({ wallet, dapp, chain }) => {
  await chain.send(chain.approve())
  const { router, usdc: token } = chain.addresses
  const add = (to) =>
    chain.call(
      router,
      chain.abis.router,
      'addLiquidityETH',
      [token, usdc(240), usdc(239), ether(0.099), to, 2n ** 40n],
      ether(0.1),
    )
  for (const [to, warnings] of [
    [chain.accounts[0], []],
    [chain.accounts[5], [expect.stringContaining('not yours')]],
  ]) {
    dapp.send(add(to))
    const review = await wallet.nextReview()
    expect(review.card.warnings).toEqual(warnings)
    await review.reject()
  }
})

test('the wallet locks itself, however busy a site is', async ({ wallet, dapp }) => {
  await moveClock(wallet, 14 * 60)
  expect(await dapp.request('countersign_getContext')).toMatchObject({ locked: false })
  await moveClock(wallet, 61)
  expect(await dapp.request('countersign_getContext')).toMatchObject({ locked: true })
})
