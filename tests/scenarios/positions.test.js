import { maxUint128, maxUint256, toHex, zeroAddress } from 'viem'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { modifyLiquidities, v4 } from '../support/defi-calls.js'
import { ask, reconciled } from '../support/everyday.js'
import { walletOn } from '../support/hosted-cards.js'
import { permit2ChainOptions } from '../support/permit2.js'
import { multicall } from '../support/protocol-calls.js'
import { installV3, installV4Positions } from '../support/protocols.js'

// Uniswap's own builds of both position managers, under the default policy for sites.

let chain
let me
let thief
let usd
beforeAll(async () => {
  chain = await startChain(permit2ChainOptions)
  ;[me, thief] = chain.accounts
  usd = chain.addresses.usdc
})
afterAll(() => chain.stop())

async function cardFor({ address }, data, value = 0n) {
  const wallet = await walletOn(chain)
  await wallet.owner('book.add', { entries: [{ chain_id: chain.id, address, name: 'Positions' }] })
  const asked = await ask(wallet, { from: me, to: address, data, value: toHex(value) })
  if (asked.error) throw asked.error
  return { wallet, ...asked }
}

async function mined(...request) {
  const { wallet, ...asked } = await cardFor(...request)
  expect(await reconciled(wallet, asked)).toMatchObject({ reconciliation: { verdict: 'within' } })
  return asked
}

const dangersOf = ({ warnings }) => warnings.flatMap(({ tone, text }) => (tone === 'danger' ? [text] : []))
const enforced = (label, amount) => [label, amount, 'enforced by the contract']
const dryRun = ({ address }, data, value) => chain.publicClient.call({ account: me, to: address, data, value })

describe('V3', () => {
  let positions
  let call
  let inOrder
  beforeAll(async () => {
    ;({ positions } = await installV3(chain))
    call = (name, ...args) => chain.call(positions.address, positions.abi, name, args).data
    inOrder = (dollars, wrapped) =>
      BigInt(usd) < BigInt(chain.addresses.weth) ? [dollars, wrapped] : [wrapped, dollars]
    await chain.send(chain.approve({ spender: positions.address, amount: usdc(50_000) }))
  })
  const mint = (to) =>
    call('mint', [
      ...inOrder(usd, chain.addresses.weth),
      3000,
      -887_220,
      887_220,
      ...inOrder(usdc(3000), ether(1)),
      9n,
      9n,
      to,
      maxUint256,
    ])
  const increase = (id) =>
    multicall(call('increaseLiquidity', [id, ...inOrder(usdc(2400), ether(1)), 9n, 9n, maxUint256]), call('refundETH'))
  const collect = (to) => call('collect', [2n, to, maxUint128, maxUint128])

  test('a position is opened, though a fifth of one token is not needed, and added to', async () => {
    const opened = await mined(positions, multicall(mint(me), call('refundETH')), ether(1))
    expect(opened).toMatchObject({ title: 'Add liquidity', warnings: [] })
    expect(opened.lines).toContainEqual(enforced('Send at most', '3,000 USDC'))
    const added = await mined(positions, increase(2n), ether(1))
    expect(added.warnings).toEqual([])
    expect(added.lines).toContainEqual(['Position', '#2'])
  })

  test('a position or its proceeds for another, and tokens left behind, are warned of', async () => {
    expect(dangersOf(await cardFor(positions, mint(thief), ether(1)))).toContainEqual(
      expect.stringContaining(`position goes to ${thief}`),
    )
    expect(dangersOf(await cardFor(positions, increase(1n), ether(1)))).toContainEqual(
      expect.stringContaining(`position of ${chain.deployer}`),
    )
    const decrease = call('decreaseLiquidity', [2n, 10n ** 12n, 9n, 9n, maxUint256])
    expect(dangersOf(await cardFor(positions, multicall(decrease, collect(thief))))).toEqual([
      expect.stringContaining(`proceeds go to ${thief}`),
    ])
    expect(dangersOf(await cardFor(positions, multicall(decrease, collect(zeroAddress))))).toEqual([
      expect.stringContaining('anyone can take'),
    ])
  })

  test('a withdrawal is promised only the minimums of its sweeps, which the contract keeps', async () => {
    const decrease = call('decreaseLiquidity', [2n, 48n * 10n ** 12n, ...inOrder(usdc(2000), 1n), maxUint256])
    const direct = await cardFor(positions, multicall(decrease, collect(me)))
    expect(direct.lines.flat()).not.toContain('enforced by the contract')
    const remove = (least) =>
      multicall(decrease, collect(zeroAddress), call('unwrapWETH9', ether(0.5), me), call('sweepToken', usd, least, me))
    await expect(dryRun(positions, remove(usdc(2400)))).rejects.toThrow('Insufficient token')
    const card = await mined(positions, remove(usdc(2000)))
    expect(card).toMatchObject({ title: 'Remove liquidity', warnings: [] })
    expect(card.lines).toContainEqual(enforced('Receive at least', '2,000 USDC'))
  })
})

describe('V4', () => {
  let positions
  let poolKey
  const liquidity = 48n * 10n ** 12n
  beforeAll(async () => {
    const installed = await installV4Positions(chain)
    ;({ positions, poolKey } = installed)
    await chain.send(installed.permit2.call('approve', [usd, positions.address, usdc(50_000), 2 ** 40]))
  })
  const mint = (most, ...more) =>
    modifyLiquidities(
      v4.mint(poolKey, -887_220, 887_220, liquidity, ether(1), most, me, '0x'),
      ...more,
      v4.settlePair(zeroAddress, usd),
      v4.sweep(zeroAddress, me),
    )
  const decrease = (least, to = me) =>
    modifyLiquidities(v4.decrease(1n, liquidity, 1n, least, '0x'), v4.takePair(zeroAddress, usd, to))

  test('a deposit is held to its maximum', async () => {
    await expect(dryRun(positions, mint(usdc(2300)), ether(1))).rejects.toThrow('reverted')
    const opened = await mined(positions, mint(usdc(3000)), ether(1))
    expect(opened).toMatchObject({ title: 'Add liquidity', warnings: [] })
    expect(opened.lines).toContainEqual(enforced('Send at most', '3,000 USDC'))
    const more = [
      v4.increase(1n, liquidity, ether(1), usdc(2500), '0x'),
      v4.close(zeroAddress),
      v4.close(usd),
      v4.sweep(zeroAddress, me),
    ]
    expect((await mined(positions, modifyLiquidities(...more), ether(1))).lines).toContainEqual(
      enforced('Send at most', '2,500 USDC'),
    )
  })

  test('a debt that is run up for another counts in what is sent', async () => {
    const asked = await cardFor(positions, mint(usdc(3000), v4.take(usd, thief, usdc(9000))), ether(1))
    expect(asked.lines).toContainEqual(enforced('Send at most', '12,000 USDC'))
    expect(dangersOf(asked)).toEqual([expect.stringContaining(`proceeds go to ${thief}`)])
  })

  test('a withdrawal is held to its minimum', async () => {
    await expect(dryRun(positions, decrease(usdc(2400)))).rejects.toThrow('reverted')
    const card = await mined(positions, decrease(usdc(2000)))
    expect(card).toMatchObject({ title: 'Remove liquidity', warnings: [] })
    expect(card.lines).toContainEqual(enforced('Receive at least', '2,000 USDC'))
    const closed = await mined(
      positions,
      modifyLiquidities(v4.burn(1n, 1n, 1n, '0x'), v4.takePair(zeroAddress, usd, me)),
    )
    expect(dangersOf(closed)).toEqual([])
  })
})
