import { maxUint256, zeroAddress } from 'viem'
import { struct } from '../support/actions.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { permit2ChainOptions } from '../support/permit2.js'
import { action, command, ETH, execute, multicall, pathOf, ROUTER, SENDER } from '../support/protocol-calls.js'
import { installUniversalRouter, installV3, sending, shown, treeOf } from '../support/protocols.js'
import { checkScreen } from '../support/screens.js'

test.use({ chainOptions: permit2ChainOptions })
test.setTimeout(120_000)

const enforced = (amount) => `${amount} enforced by the contract`
const tooMuchSlippage = { data: { reason: 'POLICY_DENIED', rule: 'max_slippage_bps' } }

test("swaps through Uniswap V3's router are held to its limits, and mined @slow", async ({ wallet, dapp, chain }) => {
  const { router } = await installV3(chain)
  const { mine, name, request } = sending({ wallet, dapp, chain })
  const { usdc: usd, weth } = chain.addresses
  const [account] = chain.accounts
  await name(router.address, 'Uniswap V3 Router')
  await chain.send(chain.approve({ spender: router.address, amount: usdc(5000) }))
  const call = (functionName, ...args) => chain.call(router.address, router.abi, functionName, args).data
  const sell = (least) => call('exactInputSingle', [usd, weth, 3000, account, maxUint256, usdc(1000), least, 0n])

  const card = await mine(router.address, sell(ether('0.41')), { look: (page) => checkScreen(page, 'v3-swap') })
  expect(card).toMatchObject({ title: 'Swap', warnings: [] })
  expect(shown(card, 'Send')).toBe(enforced('1,000 USDC'))
  expect(shown(card, 'Receive at least')).toBe(enforced('0.41 WETH'))
  expect(shown(card, 'Read by')).toBe('Built-in Uniswap V3 router decoder')
  expect(await chain.balanceOf(weth)).toBeGreaterThan(ether('0.41'))

  await test.step('for the native asset, with a fee', async () => {
    const swap = call('exactInput', [pathOf(usd, weth), zeroAddress, maxUint256, usdc(1000), 0n])
    const unwrap = call('unwrapWETH9WithFee', ether('0.4'), account, 25n, chain.accounts[3])
    const card = await mine(router.address, multicall(swap, unwrap))
    expect(card.warnings).toEqual([])
    expect(shown(card, 'Receive at least')).toBe(enforced('0.399 ETH'))
    expect(shown(card, 'Fee recipient')).toContain(chain.accounts[3])
  })

  await test.step('an exact output, paid in the native asset, with its change', async () => {
    const before = await chain.balanceOf(usd)
    const swap = call('exactOutput', [pathOf(usd, weth), account, maxUint256, usdc(2400), ether('1.02')])
    const card = await mine(router.address, multicall(swap, call('refundETH')), { value: ether('1.02') })
    expect(card.warnings).toEqual([])
    expect(shown(card, 'Send at most')).toBe(enforced('1.02 ETH'))
    expect(await chain.balanceOf(usd)).toBe(before + usdc(2400))
  })

  await expect(request(router.address, sell(0n))).rejects.toMatchObject(tooMuchSlippage)
})

test('the Universal Router swaps on a Permit2 signature, through V2, V3 and V4', async ({ wallet, dapp, chain }) => {
  const { router, permit2, poolKey } = await installUniversalRouter(chain)
  const { mine, name, request } = sending({ wallet, dapp, chain })
  const { usdc: usd, weth } = chain.addresses
  const [account, , , feeTaker] = chain.accounts
  await name(router.address, 'Universal Router')

  const expiration = Number((await chain.publicClient.getBlock()).timestamp) + 3600
  const details = { token: usd, amount: Number(usdc(5000)), expiration, nonce: 0 }
  const types = {
    PermitSingle: struct('PermitDetails details,address spender,uint256 sigDeadline'),
    PermitDetails: struct('address token,uint160 amount,uint48 expiration,uint48 nonce'),
  }
  const message = { details, spender: router.address, sigDeadline: expiration }
  const signing = dapp.request('eth_signTypedData_v4', [
    account,
    { types, primaryType: 'PermitSingle', domain: permit2.domain, message },
  ])
  await (await wallet.nextReview()).approve()
  const permit = command.permit([Object.values(details), router.address, expiration], await signing)

  const split = (least) => [
    command.v3In(ROUTER, usdc(600), 0n, pathOf(usd, weth), true),
    command.v2In(ROUTER, usdc(400), 0n, [usd, weth], true),
    command.portion(weth, feeTaker, 25n),
    command.unwrap(SENDER, least),
  ]
  const before = await chain.publicClient.getBalance({ address: account })
  const card = await mine(router.address, execute(permit, ...split(ether('0.41'))), {
    async look(page) {
      expect(await treeOf(page)).toEqual([
        'Use a Permit2 signature',
        'Swap in a V3 pool USDC → WETH',
        'Swap in a V2 pool USDC → WETH',
        'Pay a share of 0.25% WETH',
        'Unwrap and pay out ETH',
      ])
      await checkScreen(page, 'universal-router')
    },
  })
  expect(card).toMatchObject({ title: 'Swap', warnings: [] })
  expect(shown(card, 'Send')).toBe(enforced('1,000 USDC'))
  expect(shown(card, 'Receive at least')).toBe(enforced('0.41 ETH'))
  expect(shown(card, 'Allow')).toContain('5,000 USDC')
  expect(await chain.publicClient.getBalance({ address: account })).toBeGreaterThan(before + ether('0.4'))
  expect((await permit2.allowance(usd, router.address))[0]).toBe(usdc(4000))

  const honest = {
    'an exact output from the native asset, with a flat fee': {
      value: ether('1.03'),
      commands: [
        command.wrap(ROUTER, ether('1.03')),
        command.v3Out(ROUTER, usdc(2406), ether('1.03'), pathOf(usd, weth), false),
        command.transfer(usd, feeTaker, usdc(6)),
        command.sweep(usd, SENDER, usdc(2400)),
        command.unwrap(SENDER, 0n),
      ],
      rows: { 'Send at most': enforced('1.03 ETH'), Receive: enforced('2,400 USDC') },
    },
    'V4, from a token': {
      commands: [
        command.v4(
          action.inWithPrices([usd, [[ETH, 3000, 60, zeroAddress, '0x']], [], usdc(1000), ether('0.41')]),
          action.settle(usd, 0n, true),
          action.take(ETH, SENDER, 0n),
        ),
      ],
      rows: { Send: enforced('1,000 USDC'), 'Receive at least': enforced('0.41 ETH') },
    },
    'V4, for an exact output that the router does not check': {
      value: ether('1.02'),
      commands: [
        command.v4(
          action.outSingle([poolKey, true, usdc(2400), ether('1.02'), '0x']),
          action.settleAll(ETH, maxUint256),
          action.takeAll(usd, 0n),
        ),
        command.sweep(ETH, SENDER, 0n),
      ],
      rows: { 'Send at most': enforced('1.02 ETH'), 'Receive about': '2,400 USDC not guaranteed' },
    },
  }
  for (const [title, { value, commands, rows }] of Object.entries(honest)) {
    await test.step(title, async () => {
      const card = await mine(router.address, execute(...commands), { value })
      expect(card.warnings).toEqual([])
      for (const [label, text] of Object.entries(rows)) expect(shown(card, label), label).toBe(text)
    })
  }

  await expect(request(router.address, execute(...split(0n)))).rejects.toMatchObject(tooMuchSlippage)
  await expect(request(router.address, execute(...split(1n), [0x14, '0x']))).rejects.toMatchObject({
    data: { reason: 'OPAQUE_PAYLOAD' },
  })
})
