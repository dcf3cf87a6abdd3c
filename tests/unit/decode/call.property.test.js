import fc from 'fast-check'
import { bytesToHex, concat, encodeAbiParameters, hexToBytes, maxUint256, toHex } from 'viem'
import { expect, test } from 'vitest'
import { Refusal } from '../../../lib/action/refusal.ts'
import { builtIn } from '../../../lib/decode/built-in.ts'
import { multi, nft, read, router, usdc } from './support.js'

const seed = 20_612
const targetOf = ({ standard }) => ({ erc20: usdc, erc721: nft, erc1155: multi })[standard] ?? router
const hex = (minLength, maxLength) => fc.uint8Array({ minLength, maxLength }).map((bytes) => bytesToHex(bytes))

function valuesOf({ type, components }) {
  if (type.endsWith('[]'))
    return fc.array(valuesOf({ type: type.slice(0, -2), components }), { minLength: 2, maxLength: 2 })
  if (type === 'tuple') return fc.tuple(...components.map(valuesOf))
  if (type.startsWith('uint')) return fc.bigInt(0n, 2n ** BigInt(type.slice(4)) - 1n)
  return { address: hex(20, 20), bool: fc.boolean(), bytes: hex(0, 40), bytes32: hex(32, 32), string: fc.string() }[
    type
  ]
}

const calldataOf = ({ selector, inputs }) =>
  fc
    .tuple(fc.tuple(...inputs.map(valuesOf)), hex(0, 3))
    .map(([values, tag]) => concat([selector, encodeAbiParameters(inputs, values), tag]))

/** What the owner can see of a call, or the reason that it was refused. Any other error fails the test. */
async function outcomeOf(decoder, calldata) {
  try {
    const { method, fields, unexplained } = await read(targetOf(decoder), calldata)
    return { method, fields, unexplained }
  } catch (error) {
    if (error instanceof Refusal) return error.reason
    throw error
  }
}

test.each(builtIn)('no byte of $method changes unseen', async (decoder) => {
  const property = fc.asyncProperty(calldataOf(decoder), fc.integer({ min: 1, max: 255 }), async (calldata, flip) => {
    const before = await outcomeOf(decoder, calldata)
    expect(before.method).toBe(decoder.method)
    const bytes = hexToBytes(calldata)
    for (const [index, byte] of bytes.entries()) {
      expect(await outcomeOf(decoder, bytesToHex(bytes.with(index, byte ^ flip))), `byte ${index}`).not.toEqual(before)
    }
  })
  await fc.assert(property, { seed, numRuns: 1 })
})

// Small multiples of 32 pass for offsets and lengths, so these reach further into a decoder than noise does.
const word = fc
  .oneof(
    fc.bigInt(0n, 12n).map((count) => count * 32n),
    fc.bigInt(0n, 3n),
    fc.bigInt(0n, maxUint256),
  )
  .map((value) => toHex(value, { size: 32 }))

test('decoders throw nothing but refusals on any bytes', async () => {
  const calls = fc.tuple(fc.constantFrom(...builtIn), fc.array(word, { maxLength: 24, size: 'max' }), hex(0, 33))
  const property = fc.asyncProperty(calls, async ([decoder, words, rest]) => {
    const outcome = await outcomeOf(decoder, concat([decoder.selector, ...words, rest]))
    expect([decoder.method, 'OPAQUE_PAYLOAD']).toContain(outcome.method ?? outcome)
  })
  await fc.assert(property, { seed, numRuns: 3000 })
})
