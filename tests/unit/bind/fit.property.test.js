import fc from 'fast-check'
import { toFunctionSelector } from 'viem'
import { expect, test } from 'vitest'
import { deriveBounds } from '../../../lib/chain/bind/bounds.ts'
import { slippageOf } from '../../../lib/core/action/bounds.ts'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { evidenceFrom } from '../../../lib/core/decode/fit.ts'
import { namedBy } from '../../../lib/core/decode/limits.ts'
import { requireTrueClaims } from '../../../lib/signing/checks/effects.ts'
import { lookalikes } from '../../support/everyday.js'
import { actionOf, moved, step } from '../action/support.js'
import { account, asset, bob, context, multi as dai, encode, usdc, weth } from '../decode/support.js'

// The hosted test of this property mines real calls. This one tries far more outcomes, and batches of them.

const { abi, encodeCall } = lookalikes({ usdc, dai, weth })
const library = {
  chainId: 1,
  descriptorsFor: async () => [],
  functionsFor: async (_, selector) =>
    abi.filter((item) => toFunctionSelector(item) === selector).map((item) => ({ item, source: 'ABI' })),
}
const amount = fc.constantFrom(0n, 1n, 10n ** 6n - 1n, 10n ** 6n, 2n * 10n ** 6n)
const party = fc.constantFrom(account, bob)
const assets = ['native', ...[usdc, dai, weth].map((token) => asset('erc20', token))]
const change = fc.oneof(
  fc.constant(0n),
  amount,
  amount.map((size) => -size),
)
const outcome = fc.tuple(
  ...assets.flatMap((each) => [change.map((size) => moved(each, size)), amount.map((size) => moved(each, size, bob))]),
)

const call = fc
  .record({
    index: fc.nat(abi.length),
    target: fc.constantFrom(usdc, weth),
    a: amount,
    b: amount,
    to: party,
    value: amount,
    outcome,
  })
  .map(({ index, target, a, b, to, value, outcome }) => ({
    target,
    value,
    calldata: index < abi.length ? encodeCall(index, a, b, to) : encode('transfer(address,uint256)', [to, a]),
    measured: step(outcome.filter(({ change }) => change !== 0n)),
  }))

/** The simulation as it is when only the account and these payees are measured. */
function measuring(calls, payees) {
  const holders = [account, ...payees.map(({ recipient }) => recipient)]
  return {
    steps: calls.map(({ measured }) => step(measured.movements.filter(({ holder }) => holders.includes(holder)))),
  }
}

test('whatever the calls do, the bounds that the wallet derives pass its own audit', async () => {
  const property = fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 3 }), async (calls) => {
    const readings = await Promise.all(calls.map((each) => decodeCall({ ...each, account }, { ...context, library })))
    const payees = namedBy(readings).receive_min
    const first = evidenceFrom(account, readings, measuring(calls, payees), payees)
    const bounds = deriveBounds(first, [account, ...payees.map(({ recipient }) => recipient)], [], 50)
    const evidence = evidenceFrom(account, readings, measuring(calls, bounds.receive_min), bounds.receive_min)
    const action = actionOf(calls, evidence, {
      ...bounds,
      slippage_bps: slippageOf({ account, ...bounds }, evidence.simulation),
    })
    expect(() => requireTrueClaims(action, evidence, 1n)).not.toThrow()
  })
  await fc.assert(property, { seed: 15, numRuns: 3000 })
})
