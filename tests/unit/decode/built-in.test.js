import { toFunctionSelector, toFunctionSignature } from 'viem'
import { expect, test } from 'vitest'
import { builtIn } from '../../../lib/core/decode/built-in.ts'

test("each built-in decoder's method and selector are those that viem derives from its arguments", () => {
  expect(builtIn.length).toBeGreaterThan(50)
  // A fallback function has no selector, and a function whose signature is not published is named by its selector.
  const hasSignature = ({ method, selector }) => !['fallback()', `${selector}()`].includes(method)
  for (const { method, selector, inputs } of builtIn.filter(hasSignature)) {
    const item = { type: 'function', name: method.split('(')[0], inputs: inputs, outputs: [] }
    expect({ method, selector }).toEqual({ method: toFunctionSignature(item), selector: toFunctionSelector(item) })
  }
})
