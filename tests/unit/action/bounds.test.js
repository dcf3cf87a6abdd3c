import { expect, test } from 'vitest'
import { describeBreach, distanceBps, findBreach, slippageOf } from '../../../lib/core/action/bounds.ts'
import { account, asset, bob, nft, router } from '../decode/support.js'
import { moved, step, usdcAsset, wethAsset } from './support.js'

const bounded = (bounds) => ({ account, send_max: [], receive_min: [], grant_max: [], ...bounds })
const breach = (bounds, ...steps) => findBreach(bounded(bounds), { steps })
const sends = (amount, asset = usdcAsset) => ({ send_max: [{ asset, amount }] })
const receives = (amount, asset = wethAsset, recipient = account) => ({ receive_min: [{ asset, amount, recipient }] })
const item = (id) => asset('erc721', nft, id)

test('send_max holds to the unit, and an asset that it omits may not leave', () => {
  const paid = step([moved(usdcAsset, -100n), moved(usdcAsset, 100n, bob)])
  expect(breach(sends(100n), paid)).toBeUndefined()
  expect(describeBreach(breach(sends(99n), paid))).toBe(
    `100 of ${usdcAsset} leaves the account, but send_max is 99 of ${usdcAsset}`,
  )
  expect(describeBreach(breach(sends(100n, wethAsset), paid))).toContain('send_max does not list it')
})

test('send_max holds after every call, since a batch can stop at any', () => {
  const [out, back] = [step([moved(usdcAsset, -100n)]), step([moved(usdcAsset, 90n)])]
  expect(breach(sends(10n), out, back)).toMatchObject({ kind: 'send', actual: 100n })
  expect(breach(sends(10n), back, out)).toBeUndefined()
  expect(breach(sends(199n), out, out)).toMatchObject({ kind: 'send', actual: 200n })
})

test('receive_min is net, after the last call, and of its own recipient', () => {
  const [gain, loss] = [step([moved(wethAsset, 100n)]), step([moved(wethAsset, -1n)])]
  expect(breach(receives(100n), gain)).toBeUndefined()
  expect(breach(receives(100n), gain, loss)).toMatchObject({ kind: 'receive', actual: 99n, bound: 100n })
  expect(breach(receives(100n, wethAsset, bob), gain)).toMatchObject({ party: bob, actual: 0n })
})

test('a collection stands for any id in a receipt, and for none in a send', () => {
  expect(breach(receives(2n, item()), step([moved(item(1), 1n), moved(item(9), 1n)]))).toBeUndefined()
  expect(breach(receives(1n, item(1)), step([moved(item(10), 1n)]))).toMatchObject({ kind: 'receive' })
  expect(breach(sends(1n, item()), step([moved(item(1), -1n)]))).toMatchObject({ kind: 'send', asset: item(1) })
})

test('grant_max holds at every step, for its own asset and spender', () => {
  const grant = { asset: usdcAsset, spender: router, amount: 100n }
  const granting = (change) => step([], [{ ...grant, ...change }])
  const bounds = { grant_max: [grant] }
  expect(breach(bounds, granting())).toBeUndefined()
  expect(breach(bounds, granting({ amount: 101n }), granting())).toMatchObject({ kind: 'grant', actual: 101n })
  expect(breach(bounds, granting({ spender: bob }))).toMatchObject({ party: bob, bound: undefined })
  expect(breach(bounds, granting({ asset: wethAsset }))).toMatchObject({ asset: wethAsset, bound: undefined })
})

test.each([
  [995n, 1000n, 50],
  [1005n, 1000n, 50],
  [10n ** 18n - 1n, 10n ** 18n, 1],
  [2n, 3n, 3334],
  [0n, 1000n, 10_000],
  [0n, 0n, 0],
  [1n, 0n, 65535],
  [2n ** 256n - 1n, 1n, 65535],
])('a bound of %s is, from %s, %i bps away', (bound, simulated, bps) => {
  expect(distanceBps(bound, simulated)).toBe(bps)
})

test('slippage is the widest gap of a fungible bound, with a send taken at its peak', () => {
  const steps = [
    step([moved(usdcAsset, -1000n), moved(wethAsset, 1000n), moved(item(1), 1n)]),
    step([moved(usdcAsset, 500n)]),
  ]
  const slippage = (bounds) => slippageOf(bounded(bounds), { steps })
  expect(slippage({})).toBe(0)
  expect(slippage({ ...sends(1001n), ...receives(995n) })).toBe(50)
  expect(slippage({ ...sends(1010n), ...receives(995n) })).toBe(100)
  expect(slippage(receives(0n, item()))).toBe(0)
})
