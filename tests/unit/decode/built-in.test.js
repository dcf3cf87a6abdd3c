import { toFunctionSelector, toFunctionSignature } from 'viem'
import { expect, test } from 'vitest'
import { builtIn } from '../../../lib/core/decode/built-in.ts'

test("each built-in decoder's method and selector are those that viem derives from its arguments", () => {
  expect(builtIn.length).toBeGreaterThan(50)
  for (const { method, selector, inputs } of builtIn) {
    const item = { type: 'function', name: method.split('(')[0], inputs: inputs, outputs: [] }
    expect({ method, selector }).toEqual({ method: toFunctionSignature(item), selector: toFunctionSelector(item) })
  }
})
