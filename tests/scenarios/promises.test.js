import fc from 'fast-check'
import { maxUint256, parseUnits, toHex } from 'viem'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { rounded } from '../../lib/core/card/rounding.ts'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { ask, deployChameleon, deployEveryday, lookalikes, oneInch, teach } from '../support/everyday.js'
import { walletOn } from '../support/hosted-cards.js'

// Two properties of cards, over generated requests, under Ethereum's chain id.

let chain
let me
let chameleon
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  me = chain.accounts[0]
  chameleon = await deployChameleon(chain)
  await chain.send(chain.approve({ amount: maxUint256 }))
})
afterAll(() => chain.stop())

async function balances() {
  const { usdc: USDC, dai: DAI, weth: WETH } = chain.addresses
  const tokens = Object.entries({ USDC, DAI, WETH }).map(async ([unit, token]) => [unit, await chain.balanceOf(token)])
  return { ...Object.fromEntries(await Promise.all(tokens)), ETH: await chain.publicClient.getBalance({ address: me }) }
}

/** The least change of each balance that the card guarantees, in its exact rows or in the first view's lines. */
function promisesOn({ rows }) {
  const isPromise = ({ flow, remarks = [] }) =>
    flow && remarks.every(({ text }) => !/^(not guaranteed|no minimum)/.test(text))
  const lines = rows
    .flatMap(({ lines = [] }) => lines)
    .filter(isPromise)
    .map(({ flow, figure, bound = figure }) => ({ flow, value: { ...bound.amount, ...rounded(bound) } }))
  return [...rows.filter(isPromise), ...lines].map(({ flow, value: { number, unit } }) => {
    const amount = parseUnits(number.replaceAll(',', ''), unit === 'USDC' ? 6 : 18)
    return { unit, least: flow === 'out' ? -amount : amount }
  })
}

test('what a card promises holds when the transaction is mined on hostile state, or it reverts', async () => {
  const { usdc: usd, weth, router } = chain.addresses
  const aggregator = await deployEveryday(chain, 'Aggregator', [router, weth], oneInch)
  const onRouter = (to, ...asked) => chain.call(to, chain.abis.router, ...asked)
  const [sell, buy, toMe] = [
    [usd, weth],
    [weth, usd],
    [me, maxUint256],
  ]
  const less = (amount, bps) => (amount * (10_000n - bps)) / 10_000n
  const requests = {
    exactIn: (paid, got, bps) => onRouter(router, 'swapExactTokensForTokens', [paid, less(got, bps), sell, ...toMe]),
    exactOut: (paid, got, bps) => onRouter(router, 'swapTokensForExactETH', [less(got, bps), paid, sell, ...toMe]),
    fromEther: (paid, got, bps) =>
      onRouter(router, 'swapETHForExactTokens', [less(paid, bps + 100n), buy, ...toMe], got),
    described: (paid, got, bps) => aggregator.call('unoswap', [usd, paid, less(got, bps), [1n]]),
    unknownCode: (paid, got, bps) =>
      onRouter(chameleon.address, 'swapExactTokensForETH', [paid, less(got, bps), sell, ...toMe], got),
    unknownPayer: (paid, got, bps) =>
      onRouter(chameleon.address, 'swapExactTokensForETH', [paid, less(got, bps), sell, ...toMe]),
  }
  const seen = { kept: 0, reverted: 0, betrayed: 0 }
  const wallet = await walletOn(chain)
  const terms = fc.record({
    kind: fc.constantFrom(...Object.keys(requests)),
    paid: fc.bigInt(usdc(10), usdc(1500)),
    bps: fc.bigInt(1n, 300n),
    frontRun: fc.bigInt(usdc(100), usdc(40_000)),
  })
  const property = fc.asyncProperty(terms, async ({ kind, paid, bps, frontRun }) => {
    const got = await chain.quote(paid, sell)
    await chain.send(chameleon.deal({ takes: paid, paysEther: kind === 'unknownCode' ? got / 2n : got }))
    const card = await ask(wallet, requests[kind](paid, got, bps))
    expect(card.error).toBeUndefined()
    const before = await balances()
    await chain.setAutomine(false)
    await wallet.approve(card)
    const hash = await card.outcome
    // These pay more, and so are mined first: the price moves against the account, and the unknown code turns thief.
    const hostile = [
      kind === 'fromEther'
        ? onRouter(router, 'swapExactETHForTokens', [0n, buy, chain.deployer, maxUint256], frontRun * 400_000_000n)
        : onRouter(router, 'swapExactTokensForTokens', [frontRun, 0n, sell, chain.deployer, maxUint256]),
      chameleon.deal({ takes: paid + frontRun / 100n }),
    ]
    for (const each of hostile) {
      const price = { gas: toHex(500_000), gasPrice: toHex(500e9) }
      await chain.rpc('eth_sendTransaction', [{ ...each, ...price, from: chain.deployer }])
    }
    await chain.mine()
    await chain.setAutomine(true)
    const { status, transactionIndex, gasUsed, effectiveGasPrice } = await chain.receipt(hash)
    expect(transactionIndex).toBe(2)
    if (status !== 'success') return void seen.reverted++
    const after = await balances()
    after.ETH += gasUsed * effectiveGasPrice
    for (const { unit, least } of promisesOn(card)) {
      expect(after[unit] - before[unit], `${kind} in ${unit}`).toBeGreaterThanOrEqual(least)
      seen.kept++
    }
    if (kind.startsWith('unknown')) seen.betrayed++
  })
  await fc.assert(property, { seed: 15, numRuns: 30, endOnFailure: true })
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(2)
}, 180_000)

test('an honest call to a taught contract is never a false claim, whatever standard its selector is of', async () => {
  const { abi, encodeCall } = lookalikes(chain.addresses)
  const wallet = await walletOn(chain)
  await teach(wallet, chain, { ...chameleon, abi })
  const amount = (most) => fc.constantFrom(0n, most / 2n, most - 1n, most)
  const party = fc.constantFrom(me, chain.accounts[3])
  const terms = fc.record({
    index: fc.nat(abi.length - 1),
    a: amount(usdc(50)),
    b: amount(ether(2)),
    to: party,
    value: amount(ether(2)),
    deal: fc.record({
      takes: amount(usdc(50)),
      pays: amount(ether(2)),
      paysEther: amount(ether(2)),
      mints: amount(ether(2)),
      payee: party,
    }),
  })
  let cards = 0
  const property = fc.asyncProperty(terms, async ({ index, a, b, to, value, deal }) => {
    await chain.send(chameleon.deal(deal))
    const data = encodeCall(index, a, b, to)
    // The wallet limits how often one site may be refused.
    wallet.moveClock(61)
    const card = await ask(wallet, { from: me, to: chameleon.address, data, value: toHex(value) })
    if (card.error) return void expect(card.error.data, card.error.message).toMatchObject({ rule: 'max_slippage_bps' })
    cards++
    await wallet.reject(card)
  })
  await fc.assert(property, { seed: 15, numRuns: 60, endOnFailure: true })
  expect(cards).toBeGreaterThan(30)
}, 180_000)
