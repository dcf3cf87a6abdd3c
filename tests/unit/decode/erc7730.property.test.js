import fc from 'fast-check'
import { bytesToHex, encodeFunctionData, hexToBytes } from 'viem'
import { expect, test } from 'vitest'
import { linesOf } from '../../../lib/cli/explain/lines.ts'
import { stringify } from '../../../lib/core/action/json.ts'
import { Refusal } from '../../../lib/core/action/refusal.ts'
import { functionOf } from '../../../lib/core/decode/erc7730/descriptor.ts'
import { flatten } from '../../../lib/core/decode/reading.ts'
import { registryAssets } from '../../../scripts/registry.mjs'
import { knowing, onContract, readWith } from './erc7730-support.js'
import { cautioned, encode, offline, router } from './support.js'

const seed = 7730
const hex = (minLength, maxLength = minLength) => fc.uint8Array({ minLength, maxLength }).map(bytesToHex)

function valuesOf(parameter) {
  const [, item, length] = /^(.*)\[(\d*)\]$/.exec(parameter.type) ?? []
  const extent = { minLength: Number(length || 1), maxLength: Number(length || 2) }
  if (item) return fc.array(valuesOf({ ...parameter, type: item }), extent)
  const [, kind, width] = /^(\D+)(\d*)$/.exec(parameter.type)
  if (kind === 'tuple') return fc.tuple(...parameter.components.map(valuesOf))
  if (kind === 'address') return hex(20)
  if (kind === 'bool') return fc.boolean()
  if (kind === 'string') return fc.string()
  if (kind === 'bytes') return width ? hex(Number(width)) : fc.oneof(fc.constant('0x'), hex(66))
  return fc.oneof(fc.bigInt(0n, 1n), fc.bigInt(0n, 2n ** BigInt(width - (kind === 'int' ? 1 : 0)) - 1n))
}

/** Every function that the bundled registry describes, each on a contract that it binds to. */
const functions = registryAssets()
  .slice(1)
  .flatMap(({ contents }) => JSON.parse(contents))
  .filter(({ descriptor }) => descriptor.context.contract)
  .flatMap(({ descriptor }) => {
    const [{ chainId, address: target }] = descriptor.context.contract.deployments
    const known = { ...knowing([descriptor], chainId), ...offline }
    return Object.keys(descriptor.display.formats).map((key) => ({ key, known, target }))
  })
const distinct = [...new Map(functions.map((each) => [each.key, each])).values()]

const calls = fc.nat(distinct.length - 1).chain((at) => {
  const item = functionOf(distinct[at].key)
  const calldata = fc.tuple(...item.inputs.map(valuesOf)).map((args) => encodeFunctionData({ abi: [item], args }))
  return fc.record({ at: fc.constant(at), calldata })
})

async function outcomeOf(at, calldata, value = 0n) {
  const { known, target } = distinct[at]
  return readWith(known, calldata, { target, value }).catch((error) => {
    if (error instanceof Refusal && error.reason === 'OPAQUE_PAYLOAD') return undefined
    throw error
  })
}

const display = { currency: { symbol: 'ETH', decimals: 18 }, directory: new Map(), tokens: new Map() }
const onCard = (reading) =>
  stringify(flatten(reading).map(({ method, fields, unexplained }) => [method, fields, unexplained]))
const inTerminal = (reading) => stringify(linesOf(display, reading))

test('no byte or value changes without the card and the explanation changing, or a refusal', async () => {
  let compared = 0
  const changes = fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 255 })), { minLength: 6, maxLength: 6 })
  const property = fc.asyncProperty(calls, changes, async ({ at, calldata }, flips) => {
    const before = await outcomeOf(at, calldata)
    if (!before) return
    const variants = flips.map(([place, mask]) => {
      const bytes = hexToBytes(calldata)
      // Half of the changes are to the end of a word, where they are seldom refused as padding.
      const index = place % 2 ? place % bytes.length : 3 + 32 * ((place >> 1) % Math.ceil(bytes.length / 32))
      bytes[index] ^= mask
      return [bytesToHex(bytes)]
    })
    for (const variant of [...variants, [`${calldata}00`], [calldata, 1n]]) {
      const after = await outcomeOf(at, ...variant)
      if (!after) continue
      compared++
      expect(onCard(after), distinct[at].key).not.toBe(onCard(before))
      expect(inTerminal(after), distinct[at].key).not.toBe(inTerminal(before))
    }
  })
  await fc.assert(property, { seed, numRuns: 500 })
  expect(compared).toBeGreaterThan(2000)
}, 120_000)

test('any bytes after a described selector give a reading or a refusal', async () => {
  const word = fc.oneof(
    hex(32),
    fc.nat(12).map((small) => `0x${(small * 32).toString(16).padStart(64, '0')}`),
  )
  const property = fc.asyncProperty(
    calls,
    fc.nat(),
    fc.array(word, { maxLength: 12 }),
    async ({ at, calldata }, keep, words) => {
      const kept = calldata.slice(0, 10 + 64 * (keep % 12))
      const reading = await outcomeOf(at, kept + words.map((one) => one.slice(2)).join(''))
      expect(reading === undefined || reading.rendering !== undefined).toBe(true)
    },
  )
  await fc.assert(property, { seed, numRuns: 1000 })
}, 120_000)

test('the longest list that a call can hold is read whole, and summed up briefly', async () => {
  const signature = 'pay(uint256[] amounts)'
  const fields = [{ path: 'amounts.[]', label: 'Amount', format: 'tokenAmount', params: { token: router } }]
  const known = knowing([onContract({ [signature]: { fields } })])
  const reading = await readWith(known, encode(signature, [Array(4093).fill(5n)]))
  expect([reading.fields.length, reading.summary.length]).toEqual([4093, 16])
  expect(reading.cautions).toEqual([cautioned('4093 fields')])
})
