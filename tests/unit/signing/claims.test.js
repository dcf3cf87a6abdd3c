import { expect, test } from 'vitest'
import { deriveBounds } from '../../../lib/chain/bind/bounds.ts'
import { slippageOf } from '../../../lib/core/action/bounds.ts'
import { requireTrueClaims } from '../../../lib/signing/checks/effects.ts'
import {
  actionOf,
  approve,
  call,
  evidenceOf,
  moved,
  step,
  swap,
  transfer,
  usdcAsset,
  wethAsset,
} from '../action/support.js'
import { account, bob, encode, router, weth } from '../decode/support.js'

/** The wallet's own bounds, with `change` applied. Gives the cause of the refusal, or nothing. */
async function objection(calls, change = () => ({}), baseFee = 1n) {
  const evidence = await evidenceOf(...calls)
  const bounds = deriveBounds(evidence, [account, bob], [], 50)
  const honest = { ...bounds, slippage_bps: slippageOf({ account, ...bounds }, evidence.simulation) }
  try {
    return requireTrueClaims(
      actionOf(calls, evidence, { ...honest, ...change(honest) }),
      evidence,
      baseFee ?? undefined,
    )
  } catch (error) {
    expect(error.reason).toBe('CLAIM_MISMATCH')
    return error.message
  }
}

const unwrap = (amount) =>
  call(weth, encode('withdraw(uint256)', [amount]), step([moved(wethAsset, -amount), moved('native', amount)]))
const toSelf = { ...transfer(account, 5n), measured: step([]) }
const ofNothing = { ...transfer(bob, 0n), measured: step([]) }

test.each([
  ['a swap', [approve(router, 1000n), swap()]],
  ['a swap with no minimum', [swap({ least: 0n })]],
  ['a swap whose output a later call spends', [swap(), unwrap(995n)]],
  ['a transfer that delivers 1 wei less', [transfer(bob, 100n, 99n)]],
  ['a transfer that is taxed', [transfer(bob, 100n, 95n, 102n)]],
  ['a transfer to oneself', [toSelf]],
  ['a transfer of nothing', [ofNothing]],
])("the wallet's own bounds are true of %s", async (_, calls) => {
  expect(await objection(calls)).toBeUndefined()
})

test('a token that logs a payment and makes none is refused', async () => {
  expect(await objection([{ ...transfer(bob, 100n), measured: step([moved(usdcAsset, -100n)]) }])).toContain(
    'does not rise',
  )
})

test('spending nothing, or next to nothing, excuses no missing bound and no missing gain', async () => {
  const sendOn = (amount) => ({ ...unwrap(amount), measured: step(amount ? unwrap(amount).measured.movements : []) })
  const noWeth = ({ receive_min }) => ({ receive_min: receive_min.filter(({ asset }) => asset !== wethAsset) })
  for (const amount of [0n, 1n]) {
    expect(await objection([swap(), sendOn(amount)], noWeth)).toContain('receive_min does not list')
    expect(await objection([swap({ out: 0n }), sendOn(amount)])).toMatch(/does not (list|rise)/)
  }
})

test.each([995n, 1000n])('what is left after a swap of 1000 passes on %s is no slippage', async (amount) => {
  const bound = {}
  expect(await objection([swap(), unwrap(amount)], (honest) => Object.assign(bound, honest))).toBeUndefined()
  expect(bound).toMatchObject({ slippage_bps: 0, send_max: [{ asset: usdcAsset }], receive_min: [{ asset: 'native' }] })
})

test('an allowance that is lowered needs no bound, but a bound below the calldata is false', async () => {
  const lowering = [{ ...approve(router, 5n), measured: step([]) }]
  expect(await objection(lowering, () => ({ grant_max: [] }))).toBeUndefined()
  expect(await objection(lowering, ({ grant_max: [grant] }) => ({ grant_max: [{ ...grant, amount: 4n }] }))).toContain(
    'calldata grants 5',
  )
})

test('a swap with no minimum still needs a bound', async () => {
  expect(await objection([swap({ least: 0n })], () => ({ receive_min: [] }))).toContain('receive_min does not list')
})

test('on a chain with no base fee, the two fees must be one', async () => {
  expect(await objection([swap()], undefined, null)).toContain('no base fee')
})
