import { getContractAddress, maxUint256, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { ether, usdc } from '../../support/calls.js'
import { guardedWallet, startGuardedChain } from '../../support/guard.js'
import { checksIn, reviewOf, selfBound } from '../../support/guard-terms.js'
import { deployed, handleOf, heldToken, overtaken } from '../../support/turncoat.js'

// Honest actions that a careless check would revert.

let chain
let account
let router
let weth

beforeAll(async () => {
  chain = await startGuardedChain()
  account = chain.accounts[0]
  router = handleOf(chain, { address: chain.addresses.router, abi: chain.abis.router })
  weth = handleOf(chain, { address: chain.addresses.weth, abi: chain.abis.weth })
})
afterAll(() => chain.stop())

const assetOf = (name) => `erc20:${chain.addresses[name].toLowerCase()}`
const walletFor = (contracts, rules) => guardedWallet(chain, { contracts, rules })

/** The review of a request that was mined guarded, and within its bounds. */
async function succeeds(wallet, outcome) {
  const review = await wallet.carryOut(outcome)
  expect(review).toMatchObject({ state: 'reconciled', reconciliation: { verdict: 'within' } })
  expect(checksIn(review)).toBeDefined()
  return review
}

describe('tokens that keep shares', () => {
  test('one that is exact in the simulation may round when mined, and an ordinary token is held to the unit', async () => {
    const token = await heldToken(chain, undefined, 'RatedToken')
    // At this rate the amount is a whole number of shares.
    await token.write('setRate', [2n * 10n ** 18n])
    const wallet = await walletFor([token])
    const batch = wallet.sendCalls([chain.transfer({ token: token.address, amount: ether(1) }), chain.transfer()])
    const { receipt, review } = await overtaken(chain, wallet, batch, token.call('setRate', [2n * 10n ** 18n + 7n]))
    expect(receipt.status).toBe('success')
    expect(await token.read('balanceOf', [chain.accounts[1]])).toBeLessThan(ether(1))
    expect(review.subject.guard).toMatchObject({ rounding: [token.asset()], whole: [] })
    expect(checksIn(review)).toEqual(
      expect.arrayContaining([
        [token.asset(), ether(1) - 4n],
        [assetOf('usdc'), usdc(100)],
        [assetOf('usdc'), -usdc(100)],
      ]),
    )
  })

  test('a whole balance that grows can leave, also in a submitted action', async () => {
    const sweeper = await deployed(chain, 'Sweeper')
    const token = await heldToken(chain, sweeper.address, 'Interest')
    const wallet = await walletFor([sweeper])
    const calls = [sweeper.call('sweep', [token.address]), chain.transfer()]
    await expect(wallet.dapp.submit(await selfBound(wallet, calls))).rejects.toThrow(/no fixed check fits/)
    const again = await reviewOf(wallet, wallet.dapp.submit(await selfBound(wallet, calls)))
    expect(again.subject.guard.whole).toEqual([token.asset()])

    const review = await succeeds(wallet, wallet.sendCalls(calls))
    expect(review.subject.guard.whole).toEqual([token.asset()])
    expect(await token.read('balanceOf', [account])).toBe(0n)
  })

  test('the terms for a whole balance do not spare a part of it', async () => {
    const sweeper = await deployed(chain, 'Sweeper')
    const token = await heldToken(chain, sweeper.address, 'Interest')
    const wallet = await walletFor([sweeper])
    const { policy_version } = (await wallet.dapp.prepare([sweeper.call('sweep', [token.address]), chain.pay()])).action
    const calls = [chain.transfer({ token: token.address, amount: ether(1) }), chain.pay()]
    const borrowed = await selfBound(wallet, calls, (action) => ({ ...action, policy_version }))
    await expect(wallet.dapp.submit(borrowed)).rejects.toThrow(`would not check ${token.asset()}`)
    await succeeds(wallet, wallet.dapp.submit(await selfBound(wallet, calls)))
  })
})

describe('a bound above the balance', () => {
  test.each(['a site', 'a submission'])('of a token is capped for %s', async (road) => {
    const sweeper = await deployed(chain, 'Sweeper')
    const token = await heldToken(chain, sweeper.address)
    const [wallet, sweep] = [await walletFor([sweeper]), sweeper.call('sweep', [token.address])]
    const bound = road === 'a submission' && (await selfBound(wallet, sweep))
    const review = await succeeds(wallet, bound ? wallet.dapp.submit(bound) : wallet.dapp.send(sweep))
    expect(review.subject.action.send_max[0].amount).toBeGreaterThan(ether(100))
    expect(checksIn(review)).toEqual([[token.asset(), -ether(100)]])
  })

  test.each(['a site', 'a submission'])('of the native asset is capped for %s, less the fee', async (road) => {
    const vest = await deployed(chain, 'Vest')
    const payer = await deployed(chain, 'Turncoat')
    const wallet = await walletFor([vest, payer])
    const payout = payer.call('plan', [[{ target: account, value: ether(0.5), data: '0x' }], false, 0n], ether(0.5))
    await chain.send({ ...payout, from: chain.deployer })
    await chain.rpc('anvil_setBalance', [account, toHex(ether(0.502))])
    await chain.mine()
    onTestFinished(() => chain.rpc('anvil_setBalance', [account, toHex(ether(10_000))]))
    // The batch spends all but 0.002 of what it has, and its bound has 0.5% of room on top.
    const calls = [payer.call('poke'), vest.call('buy', [], ether(1.0001))]
    const bound = road === 'a submission' && (await selfBound(wallet, calls))
    const review = await succeeds(wallet, bound ? wallet.dapp.submit(bound) : wallet.sendCalls(calls))
    const [{ amount: cap }] = review.caps
    expect(cap).toBeLessThan(ether(0.502))
    expect(checksIn(review)).toContainEqual(['native', -cap])
  })
})

describe('under a policy of 1%', () => {
  const rules = { max_slippage_bps: 100 }
  const path = (...names) => names.map((name) => chain.addresses[name])

  /** A new token with a pool against WETH. */
  async function pooled(name) {
    const token = await deployed(chain, name)
    await token.write('mint', [chain.deployer, ether(2000)])
    await token.write('approve', [router.address, maxUint256])
    const liquidity = router.call(
      'addLiquidityETH',
      [token.address, ether(1000), 0n, 0n, chain.deployer, maxUint256],
      ether(100),
    )
    await chain.send({ ...liquidity, from: chain.deployer, gas: toHex(5e6) })
    return token
  }

  test('two swaps with no minimum in one batch each get one', async () => {
    const wallet = await walletFor([], rules)
    const swaps = [
      await chain.swap({ amountOutMin: 0n, amountIn: 333_333_337n }),
      await chain.swap({ amountOutMin: 0n, amountIn: 77_777n, path: path('usdc', 'dai') }),
    ]
    const review = await succeeds(wallet, wallet.sendCalls([chain.approve(), ...swaps]))
    expect(review.subject.action.receive_min).toHaveLength(2)
    expect(review.subject.action.slippage_bps).toBeLessThanOrEqual(100)
  })

  test.each([333_333_337n, 9_999n, 77n])(
    'a wide minimum on %s units is brought within it, despite rounding',
    async (units) => {
      const wallet = await walletFor([], rules)
      const amountIn = units * 1_003_100_000_000n
      const swap = await chain.swap({ amountIn, path: path('dai', 'usdc'), slippageBps: 3000 })
      const review = await succeeds(
        wallet,
        wallet.sendCalls([chain.approve({ token: chain.addresses.dai, amount: amountIn }), swap]),
      )
      expect(review.subject.action.slippage_bps).toBeLessThanOrEqual(100)
    },
  )

  test('an exact-output swap with no maximum gets one, in a token and in the native asset', async () => {
    const wallet = await walletFor([], rules)
    const forDai = router.call('swapTokensForExactTokens', [
      ether(10),
      usdc(900),
      path('usdc', 'dai'),
      account,
      maxUint256,
    ])
    const inToken = await succeeds(wallet, wallet.sendCalls([chain.approve(), forDai]))
    expect(inToken.subject.action.send_max[0].amount).toBeLessThan(usdc(10.2))
    const forUsdc = router.call(
      'swapETHForExactTokens',
      [usdc(2400), path('weth', 'usdc'), account, maxUint256],
      ether(2),
    )
    const inNative = await succeeds(wallet, wallet.dapp.send(forUsdc))
    expect(-Object.fromEntries(checksIn(inNative)).native).toBeLessThan(ether(1.02))
  })

  test('two wide swaps into one token pass, and a transfer beside a swap does not widen its room', async () => {
    const wallet = await walletFor([], rules)
    const wide = (amountIn) => chain.swap({ amountIn, slippageBps: 3000 })
    await succeeds(wallet, wallet.sendCalls([chain.approve(), await wide(usdc(900)), await wide(usdc(100))]))
    const forDai = router.call('swapTokensForExactTokens', [
      ether(10),
      usdc(15),
      path('usdc', 'dai'),
      account,
      maxUint256,
    ])
    const review = await succeeds(
      wallet,
      wallet.sendCalls([chain.approve(), forDai, chain.transfer({ amount: usdc(5000) })]),
    )
    expect(review.subject.action.send_max[0].amount).toBeLessThan(usdc(5010.2))
  })

  test('a wide swap into a token that rounds passes', async () => {
    const token = await pooled('RatedToken')
    const wallet = await walletFor([], rules)
    const review = await succeeds(
      wallet,
      wallet.dapp.send(await chain.swapEth({ path: [weth.address, token.address], slippageBps: 3000 })),
    )
    expect(review.subject.guard.rounding).toEqual([token.asset()])
  })

  test('a swap into a taxed token is held to what arrives', async () => {
    const token = await pooled('TaxableToken')
    await token.write('setTaxed', [true])
    const wallet = await walletFor([], rules)
    const args = [0n, [weth.address, token.address], account, maxUint256]
    const review = await succeeds(
      wallet,
      wallet.dapp.send(router.call('swapExactETHForTokensSupportingFeeOnTransferTokens', args, ether(1))),
    )
    const arrived = await token.read('balanceOf', [account])
    expect(Object.fromEntries(checksIn(review))[token.asset()]).toBe(arrived - (arrived * 50n) / 10_000n)
  })

  test('a payment whose change comes back is held to its price', async () => {
    const vest = await deployed(chain, 'Vest')
    const wallet = await walletFor([vest], rules)
    const review = await succeeds(wallet, wallet.dapp.send(vest.call('buy', [], ether(3))))
    expect(checksIn(review)).toEqual([['native', -ether(1.005)]])
  })
})

test('one NFT is swapped for another of its collection, and one is burnt for two', async () => {
  const [trader, art, breeder] = [
    await deployed(chain, 'Turncoat'),
    await deployed(chain, 'Artworks', [account]),
    await deployed(chain, 'Breeder', [account]),
  ]
  await art.write('transferFrom', [account, trader.address, 3n], account)
  await art.write('setApprovalForAll', [trader.address, true], account)
  const wallet = await walletFor([trader, breeder])
  const swapped = await succeeds(wallet, wallet.dapp.send(trader.call('swapItems', [art.address, 1n, 3n])))
  expect(checksIn(swapped)).toEqual([[art.asset('erc721'), 0n]])
  const bred = await succeeds(wallet, wallet.dapp.send(breeder.call('breed', [0n])))
  expect(checksIn(bred)).toEqual([[breeder.asset('erc721'), 1n]])
})

test('a token that the call itself creates gets no check, and the rest of the batch does', async () => {
  const launcher = await deployed(chain, 'TokenLauncher')
  const wallet = await walletFor([launcher])
  const review = await succeeds(wallet, wallet.sendCalls([launcher.call('launch'), chain.transfer()]))
  const created = getContractAddress({ from: launcher.address, nonce: 1n })
  expect(review.subject.guard.unreadable).toEqual([`erc20:${created.toLowerCase()}`])
  expect(checksIn(review).map(([asset]) => asset)).toEqual([assetOf('usdc'), assetOf('usdc')])
})

test('a loan, a payee that forwards, a round trip through WETH, and a batch that spends its gain all run', async () => {
  const [lender, forwarder] = [
    await deployed(chain, 'Lender', [chain.addresses.usdc]),
    await deployed(chain, 'DepositAddress'),
  ]
  await chain.send(chain.transfer({ to: lender.address }))
  const wallet = await walletFor([lender])
  const loan = await succeeds(wallet, wallet.dapp.send(lender.call('borrow', [usdc(50), account])))
  expect(checksIn(loan).map(([asset]) => asset)).toEqual([assetOf('usdc')])
  await succeeds(wallet, wallet.sendCalls([chain.pay({ to: forwarder.address }), chain.pay()]))
  await succeeds(wallet, wallet.sendCalls([weth.call('deposit', [], ether(1)), weth.call('withdraw', [ether(1)])]))
  const swap = await chain.swap({ amountIn: ether(1), path: [weth.address, chain.addresses.usdc] })
  await succeeds(
    wallet,
    wallet.sendCalls([
      weth.call('deposit', [], ether(1)),
      chain.approve({ token: weth.address, amount: ether(1) }),
      swap,
    ]),
  )
})
