import { encodeEventTopics, erc721Abi, zeroAddress } from 'viem'
import { expect, test } from 'vitest'
import { deriveBounds } from '../../../lib/chain/bind/bounds.ts'
import { findBreach, slippageOf } from '../../../lib/core/action/bounds.ts'
import { approve, call, evidenceOf, moved, step, swap, transfer, usdcAsset, wethAsset } from '../action/support.js'
import { account, asset, bob, encode, nft, router, usdc, weth } from '../decode/support.js'

/** Whatever else is true of derived bounds, the simulation that they came from keeps them. */
async function bound(calls, { logs = [], bps = 50 } = {}) {
  const evidence = await evidenceOf(...calls)
  const bounds = { account, ...deriveBounds(evidence, [account, bob], logs, bps) }
  expect(findBreach(bounds, evidence.simulation)).toBeUndefined()
  return { ...bounds, slippage_bps: slippageOf(bounds, evidence.simulation) }
}

test('a batch takes its bounds from its calldata', async () => {
  expect(await bound([approve(router, 1000n), swap({ least: 900n })])).toEqual({
    account,
    send_max: [{ asset: usdcAsset, amount: 1000n }],
    receive_min: [{ asset: wethAsset, amount: 900n, recipient: account }],
    grant_max: [{ asset: usdcAsset, spender: router, amount: 1000n }],
    slippage_bps: 1000,
  })
})

test('a swap with no minimum is bound at nothing, not at what it is expected to give', async () => {
  expect(await bound([swap({ least: 0n })])).toMatchObject({ receive_min: [{ amount: 0n }], slippage_bps: 10_000 })
})

test('a grant is bound at its highest, and a revocation needs no bound', async () => {
  expect((await bound([approve(router, 9n), approve(router, 5n)])).grant_max).toMatchObject([{ amount: 9n }])
  expect((await bound([approve(router, 0n)])).grant_max).toEqual([])
})

test('an output that a later call spends is not promised to the account', async () => {
  const payOn = step([moved(wethAsset, -995n), moved(wethAsset, 995n, bob)])
  const calls = [swap({ out: 995n }), call(weth, encode('transfer(address,uint256)', [bob, 995n]), payOn)]
  expect(await bound(calls)).toMatchObject({
    send_max: [{ asset: usdcAsset }],
    receive_min: [{ asset: wethAsset, amount: 995n, recipient: bob }],
  })
})

test('A transfer of a rebasing token delivers 1 wei less', async () => {
  const amount = 10n ** 18n
  expect(await bound([transfer(bob, amount, amount - 1n, amount - 1n)])).toMatchObject({
    send_max: [{ amount }],
    receive_min: [{ amount: amount - 1n, recipient: bob }],
    slippage_bps: 1,
  })
})

test('a token that takes a tax on top is bound at what it takes', async () => {
  expect((await bound([transfer(bob, 100n, 100n, 103n)])).send_max).toMatchObject([{ amount: 103n }])
})

/** A call whose calldata sets no limit, so that all its effects are predictions. */
const unlimited = (...movements) => call(usdc, encode('decreaseAllowance(address,uint256)', [bob, 1n]), step(movements))

test.each([
  [50, 1003n, 995n],
  [10, 999n, 999n],
  [0, 999n, 999n],
])('what is only predicted gets at most %i bps of room', async (bps, most, least) => {
  const bounds = await bound([unlimited(moved(usdcAsset, -999n), moved(wethAsset, 999n))], { bps })
  expect(bounds).toMatchObject({ send_max: [{ amount: most }], receive_min: [{ amount: least }] })
  expect(bounds.slippage_bps).toBeLessThanOrEqual(bps)
})

const item = (id) => asset('erc721', nft, id)

function arrival(from, tokenId) {
  const topics = encodeEventTopics({ abi: erc721Abi, eventName: 'Transfer', args: { from, to: account, tokenId } })
  return { address: nft, topics, data: '0x' }
}

test("a mint's id is taken by someone else", async () => {
  const logs = [arrival(zeroAddress, 7n), arrival(zeroAddress, 8n)]
  const bounds = await bound([unlimited(moved(item(7), 1n), moved(item(8), 1n))], { logs })
  expect(bounds.receive_min).toEqual([{ asset: item(), amount: 2n, recipient: account }])
  const later = (...ids) => findBreach(bounds, { steps: [step(ids.map((id) => moved(item(id), 1n)))] })
  expect(later(8, 9)).toBeUndefined()
  expect(later(8)).toMatchObject({ kind: 'receive', actual: 1n })
})

test('an NFT that is bought, not minted, is bound by its id', async () => {
  const bounds = await bound([unlimited(moved(item(7), 1n))], { logs: [arrival(bob, 7n)] })
  expect(bounds.receive_min).toEqual([{ asset: item(7), amount: 1n, recipient: account }])
})
