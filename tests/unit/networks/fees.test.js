import fc from 'fast-check'
import { parseGwei as gwei, toHex } from 'viem'
import { describe, expect, test } from 'vitest'
import { chooseFees } from '../../../lib/chain/bind/fees.ts'
import { marketAt, suggestedTips } from '../../../lib/chain/rpc/fees.ts'
import { networkOver } from '../../../lib/chain/rpc/network.ts'
import { feePaid, receiptOf } from '../../../lib/chain/rpc/receipts.ts'
import { dataFeeOf } from '../../../lib/chain/rpc/rollup-fees.ts'
import { feeWarnings, lowTipWarnings } from '../../../lib/core/card/warnings.ts'

// These RPCs stand in for the fee markets of live chains, which anvil does not have.

const [ethereum, base, arbitrum, polygon, other] = [1, 8453, 42161, 137, 56]
const levels = ['slow', 'normal', 'fast']

/** Each RPC is its results by method, and lacks every other method. */
function networkOf(id, ...rpcs) {
  const asked = []
  const endpoints = rpcs.map((results, index) => ({
    name: `RPC ${index + 1}`,
    health: {},
    async request(method) {
      asked.push(method)
      if (method in results) return { status: 'ok', value: results[method] }
      return { status: 'error', code: -32601, message: 'The method does not exist' }
    },
  }))
  return { ...networkOver({ id, name: 'Test', rpcUrls: [] }, endpoints), asked }
}

const blocks = (count, ...tips) => Array(count).fill(tips.map((tip) => toHex(gwei(tip))))
const history = (...reward) => ({ eth_feeHistory: { reward: reward.flat() } })
const usual = history(blocks(10, '0.01', '0.05', '0.5'))
const empty = history(blocks(10, '0', '0', '0'))
const at = { baseFee: gwei('1') }
const tipsOn = async (...args) => Object.values((await marketAt(networkOf(...args), at)).tips)
const inGwei = (...tips) => tips.map((tip) => gwei(tip))
const fees = (cap, tip) => ({ max_fee_per_gas: cap && gwei(cap), max_priority_fee_per_gas: tip && gwei(tip) })

describe('the going tips', () => {
  test('cost one call to each RPC, which can be sent before a block is pinned', async () => {
    const network = networkOf(ethereum, usual, usual)
    await suggestedTips(network)
    expect(Object.values((await marketAt(network, at)).tips)).toEqual(inGwei('0.01', '0.05', '0.5'))
    expect(network.asked).toEqual(['eth_feeHistory', 'eth_feeHistory'])
  })

  test('are not moved by a few empty blocks, or by a few with huge bids', async () => {
    const mixed = history(blocks(3, '0', '0', '0'), blocks(5, '0.01', '0.05', '0.5'), blocks(2, '90', '90', '90'))
    expect(await tipsOn(ethereum, mixed)).toEqual(inGwei('0.01', '0.05', '0.5'))
    const quiet = history(blocks(9, '0', '0', '0'), blocks(1, '90', '90', '90'))
    expect(await tipsOn(ethereum, quiet)).toEqual(inGwei('0.001', '0.001', '0.002'))
  })

  test("are the node's own suggestion if blocks are empty and the chain's floor is not known", async () => {
    const node = { ...empty, eth_maxPriorityFeePerGas: toHex(gwei('0.05')) }
    expect(await tipsOn(other, node)).toEqual(inGwei('0.05', '0.05', '0.1'))
  })

  test.each([{}, { eth_feeHistory: null }, { eth_feeHistory: { oldestBlock: '0x0' } }, history([['0x1']])])(
    'come from older methods if the history is %j',
    async (lacking) => {
      const expected = inGwei('2', '2', '4')
      expect(await tipsOn(ethereum, { ...lacking, eth_maxPriorityFeePerGas: toHex(gwei('2')) })).toEqual(expected)
      expect(await tipsOn(ethereum, { ...lacking, eth_gasPrice: toHex(gwei('3')) })).toEqual(expected)
      await expect(tipsOn(ethereum, lacking)).rejects.toMatchObject({ reason: 'SIMULATION_UNAVAILABLE' })
    },
  )

  test('cannot be raised by one RPC of two, even if only that one has a history', async () => {
    const liar = history(blocks(10, '900', '900', '900'))
    for (const honest of [usual, empty, { eth_maxPriorityFeePerGas: '0x3b9aca00' }, { eth_gasPrice: '0x77359400' }]) {
      expect(await tipsOn(ethereum, liar, honest)).toEqual(await tipsOn(ethereum, honest))
    }
  })

  test('are none on Arbitrum, which is not asked', async () => {
    const network = networkOf(arbitrum, usual)
    await suggestedTips(network)
    expect(chooseFees(await marketAt(network, at), { feeLevel: 'fast' })).toEqual(fees('6', '0'))
    expect(network.asked).toEqual([])
  })
})

describe('the fees chosen', () => {
  const floors = { [ethereum]: gwei('0.001'), [base]: 1n, [polygon]: gwei('25') }
  const price = fc.oneof(fc.constant(0n), fc.bigInt(0n, gwei('0.002')), fc.bigInt(0n, gwei('200')))
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined })
  const reward = fc.array(fc.tuple(price, price, price), { minLength: 1, maxLength: 10 })
  const rpc = reward.map((rows) => history(rows.map((row) => row.map((tip) => toHex(tip)))))
  const given = (figure) => maybe(fc.record({ max_fee_per_gas: figure, max_priority_fee_per_gas: figure }))
  const draft = fc.record({ feeLevel: fc.constantFrom(...levels), fees: given(maybe(price)), outbid: given(price) })

  test('pay the floor at every level, whatever the RPCs, the site and the replaced transaction say', async () => {
    const chains = fc.constantFrom(ethereum, base, polygon)
    const property = fc.asyncProperty(chains, rpc, rpc, price, draft, async (id, one, two, baseFee, asked) => {
      const market = await marketAt(networkOf(id, one, two), { baseFee })
      const chosen = chooseFees(market, asked)
      expect(chosen.max_priority_fee_per_gas).toBeGreaterThanOrEqual(floors[id])
      expect(chosen.max_fee_per_gas).toBeGreaterThanOrEqual(baseFee + floors[id])
      expect(lowTipWarnings({}, chosen, market)).toEqual([])
      expect(feeWarnings(chooseFees(market, { feeLevel: asked.feeLevel }), market)).toEqual([])
      expect(market.tips.slow <= market.tips.normal && market.tips.normal < market.tips.fast).toBe(true)
    })
    await fc.assert(property, { seed: 16, numRuns: 400 })
  })

  test("keep a site's own where they work, and replace the 1.5 gwei that ethers 5 offers on Polygon", async () => {
    const market = await marketAt(networkOf(polygon, history(blocks(10, '25', '30', '60'))), { baseFee: gwei('10') })
    expect(chooseFees(market, { fees: fees('50', '26') })).toEqual(fees('50', '26'))
    expect(chooseFees(market, { fees: fees('21.5', '1.5') })).toEqual(fees('70', '30'))
    expect(chooseFees(market, { fees: fees('100', '1.5') })).toEqual(fees('100', '30'))
    expect(chooseFees(market, { fees: fees('30') })).toEqual(fees('70', '30'))
  })

  test('leave twice the room for the base fee where blocks are fast', async () => {
    const capOn = async (id) => chooseFees(await marketAt(networkOf(id, usual), at), {}).max_fee_per_gas
    expect([await capOn(ethereum), await capOn(base)]).toEqual(inGwei('2.05', '4.05'))
  })

  test('are one gas price on a chain without a base fee', async () => {
    const market = await marketAt(networkOf(other, { eth_gasPrice: toHex(gwei('10')) }), {})
    const prices = levels.map((feeLevel) => chooseFees(market, { feeLevel }))
    expect(prices).toEqual([fees('10', '10'), fees('11', '11'), fees('15', '15')])
    expect(chooseFees(market, { fees: fees('3', '1') })).toEqual(fees('11', '11'))
    expect(chooseFees(market, { fees: fees(undefined, '1') })).toEqual(fees('10', '10'))
  })
})

describe("a rollup's fees", () => {
  const transaction = { type: 'eip1559', chainId: 1, nonce: 0, gas: 21_000n, value: 0n, data: '0x' }

  test.each([
    [ethereum, toHex(7, { size: 32 }), 0n, 0],
    [arbitrum, toHex(7, { size: 32 }), 0n, 0],
    [polygon, toHex(7, { size: 32 }), 0n, 0],
    [base, toHex(7, { size: 32 }), 14n, 2],
    [other, toHex(7, { size: 32 }), 14n, 2],
    [other, '0x', 0n, 1],
  ])('on chain %i, whose oracle would give %s, are %i in %i calls', async (id, eth_call, fee, calls) => {
    const network = networkOf(id, { eth_call })
    expect(await dataFeeOf(network, [transaction], { number: 1 })).toBe(fee)
    expect(network.asked).toHaveLength(calls)
  })

  const hash = toHex(1, { size: 32 })
  const mined = { status: '0x1', blockNumber: '0x1', blockHash: hash, transactionHash: hash, logs: [] }
  const withReceipt = (more) => ({
    eth_getTransactionReceipt: { ...mined, gasUsed: toHex(50_000), effectiveGasPrice: '0x2', l1Fee: '0x9', ...more },
  })
  const parameters = { operatorFeeScalar: toHex(1500), operatorFeeConstant: toHex(400) }

  test.each([
    ['before Isthmus', [{}], 0n],
    ['under Isthmus', [parameters], 475n],
    ['under Jovian', [{ ...parameters, daFootprintGasScalar: '0x0' }], 7_500_000_400n],
    ['if only one RPC omits zeros', [{}, { operatorFeeScalar: '0x0', operatorFeeConstant: '0x0' }], 0n],
  ])('are read from a receipt %s', async (_, receipts, operatorFee) => {
    expect(feePaid(await receiptOf(networkOf(base, ...receipts.map(withReceipt)), hash))).toBe(100_009n + operatorFee)
  })
})
