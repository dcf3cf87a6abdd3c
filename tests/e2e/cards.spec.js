import { concat, formatEther, getAddress, maxUint256, pad, stringify, toHex, zeroHash } from 'viem'
import { shown, typedData } from '../support/approving.js'
import { listedMarket } from '../support/feeds.js'
import { firstViewOf } from '../support/first-view.js'
import { callAs, imitationOf } from '../support/history.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { execTransaction, multiSend, safeTypedData, seaportOrder } from '../support/protocol-calls.js'
import { installSafe } from '../support/protocols.js'
import { checkScreen } from '../support/screens.js'
import { permit2, uniswapXOrder } from '../support/typed-messages.js'

// Every kind of card, on chain 1, with listed tokens, a listed router and price feeds at their real addresses.

const router = '0x7a250d5630B4cF539739dF2C5dAcb4c659F2488D'
const multiSendAddress = '0x38869bf66a61cF6bDB996A6aE40D5853Fd43B526'
const thief = getAddress('0x6b7a87899490ece95443e979ca9485cbe7e71522')
const inAMonth = Math.floor(Date.now() / 1000) + 30 * 86_400

const softly = expect.configure({ soft: true })

const cards = test.extend({
  chainOptions: [{ chainId: 1 }, { option: true }],
  rpcCount: [2, { option: true }],
  market: async ({ chain }, use) => {
    const tokens = await listedMarket(chain)
    await chain.rpc('anvil_setCode', [router, await chain.rpc('eth_getCode', [chain.addresses.router, 'latest'])])
    await chain.send(chain.approve({ token: tokens.usdc, spender: router, amount: usdc(100_000) }))
    await use(tokens)
  },
  walletDefaults: ({ walletDefaults: { chains, ...rest }, chain, market: _ }, use) =>
    use({
      ...rest,
      chains: [{ ...chains[0], name: 'Ethereum' }],
      addressBook: ['Alice', 'Print shop'].map((name, at) => ({ chain_id: 1, address: chain.accounts[at + 1], name })),
    }),

  /** `see(name, facts)` takes the next card, finds each fact and every warning in its first view, and saves it. */
  see: ({ wallet }, use) =>
    use(async (name, facts, { kind, keep } = {}) => {
      const review = await wallet.nextReview({ kind })
      const { page } = review
      const matchers = facts.map((fact) => (fact.test ? expect.stringMatching(fact) : expect.stringContaining(fact)))
      // Dollar values arrive a moment after the card.
      await softly.poll(async () => Array(facts.length).fill(await firstViewOf(page)), name).toEqual(matchers)
      const text = await firstViewOf(page)
      const warnings = await page.locator('[data-warning]').allTextContents()
      for (const warning of warnings) softly(text, name).toContain(warning)
      softly(text, name).not.toMatch(/witness|predicted|policy \d|atomic|\.\d{9}/i)
      if (!kind && !/Scroll down|Confirm in/.test(text)) await expect(page.locator('[data-approve]')).toBeEnabled()
      const isRed = (await page.getByRole('note', { name: 'Danger' }).count()) > 0
      await expect(page.locator('.button-primary[data-reject]')).toHaveCount(isRed ? 1 : 0)
      await checkScreen(page, `card-${name}`)
      if (!keep) await review.reject()
      return { ...review, text, warnings }
    }),

  ask: ({ dapp, chain, market }, use) => {
    const [account] = chain.accounts
    const sign = (data) => dapp.request('eth_signTypedData_v4', [account, stringify(data)])
    const Permit = 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline'
    return use({
      sign,
      swap: async (terms) => ({ ...(await chain.swap({ path: [market.usdc, market.weth], ...terms })), to: router }),
      permit: (spender, value, deadline) =>
        sign(
          typedData(
            { name: 'USD Coin', version: '2', chainId: 1, verifyingContract: market.usdc },
            { Permit },
            { owner: account, spender, value, nonce: 0, deadline },
          ),
        ),
      batch: (...calls) =>
        dapp.request('wallet_sendCalls', [
          {
            ...{ version: '2.0.0', from: account, chainId: '0x1', atomicRequired: false },
            calls: calls.map(({ to, data, value }) => ({ to, data, value })),
          },
        ]),
    })
  },
})

cards.setTimeout(180_000)

const fee = /Network fee about \$\d+\.\d\d, at most \$\d+\.\d\d about 0\.\d+, at most 0\.\d+ ETH/

cards(
  'a send, a swap, an approval and a permit say it all in the first view',
  async ({ dapp, chain, market, see, ask }) => {
    const [account, alice] = chain.accounts

    dapp.send(chain.transfer({ token: market.usdc, to: alice, amount: usdc(250) }))
    const send = await see('send', ['You send 250 USDC $250.00', 'To Alice in your address book', 'From Main', fee], {
      keep: true,
    })
    expect(send.warnings).toEqual([])
    expect(send.text).not.toContain(alice)
    await send.page.getByRole('button', { name: 'Alice' }).click()
    expect(await firstViewOf(send.page)).toContain(alice)
    await send.reject()

    const swapping = dapp.send(await ask.swap())
    const swap = await see(
      'swap',
      [
        'Swap via Uniswap V2 Router',
        'You pay 1,000 USDC $1,000.00',
        'You get about 0.4152 WETH $996.59 at least 0.4131 enforced by the contract To Main your account',
        'Simulated by this wallet and 2 RPCs, on proven state',
        fee,
      ],
      { keep: true },
    )
    expect(swap.warnings).toEqual([])
    expect(swap.text.match(/1,000 USDC/g)).toHaveLength(1)
    expect(swap.text).not.toMatch(/0x[\da-f]{40}/i)
    expect(shown(swap.card, 'Expected')).toContain(
      `${formatEther(await chain.quote(usdc(1000), [market.usdc, market.weth]))} WETH`,
    )
    expect(shown(swap.card, 'Recipient')).toContain(account)
    await swap.page.getByText('Details', { exact: true }).click()
    await checkScreen(swap.page, 'card-swap-details')
    await swap.approve()
    const { gasUsed, effectiveGasPrice } = await chain.receipt(await swapping)
    const [expected, most] = /about (0\.\d+), at most (0\.\d+) ETH/.exec(swap.text).slice(1).map(ether)
    expect(expected).toBeLessThan(most)
    expect(Number(gasUsed * effectiveGasPrice) / Number(expected)).toBeGreaterThan(0.85)
    expect(gasUsed * effectiveGasPrice).toBeLessThanOrEqual(expected)

    dapp.send(chain.approve({ token: market.dai, spender: router, amount: ether(500) }))
    const approval = await see('approval', [
      'You allow Uniswap V2 Router',
      'to take up to 500 DAI $500.00 until you revoke it',
      fee,
    ])
    expect(approval.warnings).toEqual([])

    ask.permit(router, usdc(250), inAMonth)
    const permit = await see('permit', [
      'You allow Uniswap V2 Router',
      'to take up to 250 USDC',
      'Signed by Main',
      'Network fee none',
    ])
    expect(permit.warnings).toEqual([])
  },
)

cards('so do their hostile twins, with every warning', async ({ owner, dapp, chain, market, see, ask }) => {
  const alice = chain.accounts[1]
  const lookalike = getAddress(`${alice.slice(0, 6)}${'3b'.repeat(16)}${alice.slice(-4)}`.toLowerCase())
  dapp.send(chain.transfer({ token: market.usdc, to: lookalike, amount: usdc(25_000) }))
  await see('send-lookalike', [
    'You send 25,000 USDC',
    `To someone ${lookalike} looks like another address`,
    'This is not Alice',
    fee,
  ])

  dapp.send(await ask.swap({ to: thief }))
  await see('swap-diverted', [
    'You pay 1,000 USDC',
    `To someone ${thief} first time`,
    'You get nothing',
    'about 0.4152 WETH',
    'not yours',
    fee,
  ])

  const thin = await chain.send({
    ...chain.call(chain.addresses.router, chain.abis.router, 'addLiquidity', [
      ...[market.dai, market.weth, ether(2400), ether(1), 0n, 0n, chain.deployer, maxUint256],
    ]),
    from: chain.deployer,
  })
  expect(thin.status).toBe('success')
  await chain.send(chain.approve({ token: market.dai, spender: router, amount: maxUint256 }))
  dapp.send(await ask.swap({ amountIn: ether(5000), path: [market.dai, market.weth] }))
  await see('swap-loss', [
    'You pay 5,000 DAI $5,000.00',
    'You get about 0.675 WETH',
    'This loses 67% of its value',
    fee,
  ])

  dapp.send(chain.approve({ token: market.usdc, spender: thief, amount: maxUint256 }))
  const approval = await see('approval-unlimited', [thief, 'to take Unlimited USDC', 'could take all your USDC', fee])
  expect(approval.warnings).toHaveLength(2)

  ask.permit(thief, maxUint256, maxUint256)
  const permit = await see('permit-unlimited', [
    thief,
    'to take Unlimited USDC',
    'Signature deadline none it never expires',
    'Network fee none',
  ])
  expect(permit.warnings).toHaveLength(2)

  // Only the logs know of this payee, and so of its imitation.
  const [account, , , , landlord] = chain.accounts
  const twin = imitationOf(landlord)
  await chain.send(chain.transfer({ token: market.usdc, to: landlord }))
  await callAs(chain, twin, { address: market.usdc, abi: chain.abis.token }, 'transferFrom', [account, twin, 0n])
  await owner('history.look', { chainId: 1, account })
  dapp.send(chain.transfer({ token: market.usdc, to: twin, amount: usdc(900) }))
  await see('send-planted', ['like a different one in your history', `To someone ${twin}`])
  dapp.send(chain.transfer({ token: market.usdc, to: landlord, amount: usdc(70) }))
  expect((await see('send-stranger', [`${landlord} first time in Countersign`])).warnings).toEqual([])

  const fake = await chain.deploy('Token', ['USD Coin', 'USDC', 6])
  await chain.send(chain.call(fake.address, fake.abi, 'mint', [chain.accounts[0], usdc(100)]))
  dapp.send(chain.transfer({ token: fake.address, to: alice }))
  const unlisted = await see(
    'send-unlisted',
    ['This is not the well-known USDC', `unlisted token, at this address ${fake.address}`, 'To Alice', fee],
    { keep: true },
  )
  await expect(unlisted.page.locator('.flow-box :is([data-dollars], img.logo)')).toHaveCount(0)
})

cards(
  'batches, orders, a Safe, a name-only call, a diff and a refusal',
  { tag: '@slow' },
  async ({ wallet, dapp, chain, market, see, ask }) => {
    const [account, alice, shop, stranger] = chain.accounts
    const pay = (to, amount) => chain.transfer({ token: market.usdc, to, amount: usdc(amount) })

    ask.batch(pay(alice, 100), pay(shop, 200), pay(stranger, 300), pay(alice, 20.5))
    await see('batch', [
      'Send 4 payments',
      'You send, in total 620.5 USDC $620.50',
      'To Alice 2 payments, added up 120.5 USDC To Print shop 200 USDC',
      `${stranger} first time in Countersign 300 USDC`,
      fee,
    ])

    ask.batch(
      chain.approve({ token: market.dai, spender: router, amount: ether(300) }),
      await ask.swap({ amountIn: ether(300), path: [market.dai, market.usdc] }),
    )
    await see('batch-swap', [
      'You pay 300 DAI',
      'You get about 299.01 USDC',
      'to take up to 300 DAI',
      '2 separate transactions',
      fee,
    ])

    const small = chain.accounts.slice(3, 9).map((to) => pay(to, 1))
    ask.batch(...small, chain.approve({ token: market.dai, spender: chain.addresses.factory, amount: ether(100_000) }))
    await see('batch-allowance', [
      'Send 6 payments, then allow spending',
      `You allow someone ${chain.addresses.factory}`,
      'up to 100,000 DAI',
      'also lets someone on no list take 100,000 DAI',
    ])

    // Padding with small allowances hides neither the stranger, nor anything else until the owner has scrolled.
    const padding = Object.values(market)
      .slice(0, 3)
      .map((token) => chain.approve({ token, spender: router, amount: 1n }))
    ask.batch(...padding, pay(alice, 1), pay(stranger, 50_000))
    const long = await see('batch-padded', [`${stranger} first time in Countersign 50,000 USDC`, 'Scroll down'], {
      keep: true,
    })
    await expect(long.page.locator('[data-approve]')).toBeDisabled()
    await long.page.getByRole('region', { name: 'Details' }).press('End')
    await expect(long.page.locator('[data-approve]')).toBeEnabled()
    await long.reject()

    const input = { token: market.weth, amount: ether(2) }
    ask.sign(
      uniswapXOrder('V2DutchOrder', account, input, [{ token: market.usdc, least: usdc(4750), recipient: account }], {
        deadline: inAMonth,
      }),
    )
    await see('order', [
      /You pay (at most )?2 WETH \$4,800/,
      'You get at least 4,750 USDC $4,750.00 To Main',
      'in 30 days',
    ])

    const art = await chain.deploy('Artworks', [account])
    ask.sign(seaportOrder(1, account, [[2, art.address, 1, 1]], [[1, market.weth, 0, ether(1), thief]]))
    await see('order-drain', ['You give 1 ART #1', 'You get nothing', thief])

    const details = { token: market.usdc, amount: usdc(1000), expiration: inAMonth, nonce: 0 }
    ask.sign(
      typedData(
        { name: 'Permit2', chainId: 1, verifyingContract: permit2 },
        {
          PermitSingle: 'PermitDetails details,address spender,uint256 sigDeadline',
          PermitDetails: 'address token,uint160 amount,uint48 expiration,uint48 nonce',
        },
        { details, spender: router, sigDeadline: inAMonth },
      ),
    )
    await see('permit2', ['You allow Uniswap V2 Router', 'to take up to 1,000 USDC $1,000.00', 'through Permit2'])

    dapp.send(chain.call(art.address, art.abi, 'setApprovalForAll', [thief, true]))
    await see('approval-nfts', [thief, 'to take All ART items'])

    dapp.send(chain.approve({ token: market.usdc, spender: router, amount: 0n }))
    await see('revoke', ['You revoke Access to USDC', 'Held by Uniswap V2 Router'])

    const safe = await installSafe(chain, [account], 1n)
    await wallet.addAddress({ chain_id: 1, address: safe.address, name: 'Team Safe' })
    await chain.send(pay(safe.address, 5000))
    await chain.rpc('anvil_setCode', [multiSendAddress, await chain.rpc('eth_getCode', [safe.multiSend, 'latest'])])
    await chain.mine()
    const payment = { to: market.usdc, data: pay(shop, 1200).data }
    ask.sign(safeTypedData(1, safe.address, payment))
    await see('safe', ['via Team Safe', 'The Safe sends 1,200 USDC $1,200.00', 'To Print shop'])
    const both = {
      to: multiSendAddress,
      operation: 1,
      data: multiSend(pay(alice, 250), { to: stranger, value: ether(1) }),
    }
    dapp.send({
      from: account,
      to: safe.address,
      data: execTransaction(both, concat([pad(account), zeroHash, '0x01'])),
    })
    await see('safe-batch', [
      'The Safe sends 250 USDC',
      'The Safe sends 1 ETH',
      'To Alice 250 USDC',
      `${stranger} first time in Countersign 1 ETH`,
      fee,
    ])

    const farm = await chain.deploy('Farm', [market.usdc])
    await chain.send(chain.approve({ token: market.usdc, spender: farm.address }))
    dapp.send(chain.call(farm.address, farm.abi, 'enterStaking', [usdc(750)]))
    await see('name-only', ['You send 750 USDC $750.00', farm.address, 'Nobody: the function’s name is a guess', fee])

    dapp.request('personal_sign', [toHex('I agree to the terms of the spring market.'), account])
    await see('text', ['I agree to the terms of the spring market.'])

    dapp.submit(await dapp.prepare(pay(shop, 480), { intent_id: 'invoice-7' }))
    await wallet.nextReview()
    dapp.submit(await dapp.prepare(pay(thief, 480), { intent_id: 'invoice-7' }))
    await see('diff', [
      'Changed since your last review',
      `Was Print shop ${shop} Now ${thief}`,
      'You send 480 USDC',
      fee,
    ])

    dapp.send(pay(alice, 900_000))
    await see(
      'refusal',
      [
        'This request was not signed',
        'This would fail',
        'What you can do',
        'What was asked: Send You send 900,000 USDC To Alice',
      ],
      { kind: 'refusal' },
    )

    await test.step('the fixture scrolls a long card for a test', async () => {
      ask.batch(pay(alice, 2), ...padding, pay(stranger, 3))
      const review = await wallet.nextReview()
      await expect(review.page.getByText('Scroll down')).toBeVisible()
      await review.approve()
      await expect.poll(() => chain.balanceOf(market.usdc, stranger)).toBe(usdc(3))
    })
  },
)
