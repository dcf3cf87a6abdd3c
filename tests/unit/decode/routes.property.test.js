import fc from 'fast-check'
import { bytesToHex, concat, encodeAbiParameters, getAddress, hexToBytes } from 'viem'
import * as chains from 'viem/chains'
import { expect, test } from 'vitest'
import { stringify } from '../../../lib/core/action/json.ts'
import { Refusal } from '../../../lib/core/action/refusal.ts'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { opStackChains } from '../../../lib/core/decode/calls/bridges/rollups.ts'
import { routes } from '../../../lib/core/decode/calls/trade/routes.ts'
import { chainNames } from '../../../lib/core/decode/chain-names.ts'
import { contextOn } from './routes-support.js'
import { account, bob, refusal } from './support.js'

const seed = 7730
const hex = (minLength, maxLength) => fc.uint8Array({ minLength, maxLength }).map((bytes) => bytesToHex(bytes))

function valuesOf({ type, components }) {
  if (type.endsWith('[]')) return fc.array(valuesOf({ type: type.slice(0, -2), components }), { maxLength: 2 })
  if (type === 'tuple') return fc.tuple(...components.map(valuesOf))
  const [, kind, width] = /^(bytes|u?int)(\d+)$/.exec(type) ?? []
  if (kind === 'bytes') return hex(Number(width), Number(width))
  if (kind) return fc.oneof(fc.constant(0n), fc.bigInt(0n, 2n ** BigInt(width - 1) - 1n))
  return { address: hex(20, 20), bool: fc.boolean(), bytes: fc.oneof(hex(0, 0), hex(0, 66)), string: fc.string() }[type]
}

const callsOf = ({ selector, inputs }) =>
  fc
    .tuple(fc.tuple(...inputs.map(valuesOf)), fc.oneof(hex(0, 8), hex(inputs.length === 0 ? 400 : 64, 400)))
    .map(([values, trailing]) => concat([selector, encodeAbiParameters(inputs, values), trailing]))

/** What "Every argument" lists, or undefined for a refusal. Any other error fails the test. */
async function listing({ contracts: [{ at }] }, calldata) {
  const [[chainId, [target]]] = Object.entries(at)
  try {
    const { fields, unexplained } = await decodeCall(
      { account, target, value: 0n, calldata },
      contextOn(Number(chainId)),
    )
    return stringify([fields, unexplained])
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

test('a route throws nothing but refusals, and no byte of its call changes unseen', async () => {
  let read = 0
  for (const route of routes) {
    const property = fc.asyncProperty(callsOf(route), fc.nat(), async (calldata, place) => {
      const before = await listing(route, calldata)
      if (!before) return
      read++
      const bytes = hexToBytes(calldata)
      const index = 4 + (place % (bytes.length - 4 || 1))
      if (index >= bytes.length) return
      expect(await listing(route, bytesToHex(bytes.with(index, bytes[index] ^ 1))), route.method).not.toBe(before)
    })
    await fc.assert(property, { seed, numRuns: 6 })
  }
  expect(read).toBeGreaterThan(5 * routes.length)
}, 60_000)

test('a route reads nothing at another address, or on another chain', async () => {
  const [route] = routes
  const [calldata] = fc.sample(callsOf(route), { seed, numRuns: 1 })
  const unread = refusal('cannot read the function')
  await expect(decodeCall({ account, target: bob, value: 0n, calldata }, contextOn(1))).rejects.toMatchObject(unread)
  const [target] = route.contracts[0].at[1]
  await expect(decodeCall({ account, target, value: 0n, calldata }, contextOn(56))).rejects.toMatchObject(unread)
})

test('every address is checksummed, since one that is not would never match', () => {
  const addresses = new Set(routes.flatMap(({ contracts }) => contracts.flatMap(({ at }) => Object.values(at).flat())))
  expect([...addresses].filter((address) => address !== getAddress(address))).toEqual([])
})

test("chains' names and OP Stack addresses are those that viem has", () => {
  const withId = (id) => Object.values(chains).filter((chain) => chain.id === Number(id))
  for (const [id, name] of Object.entries(chainNames))
    expect(`${withId(id).map((chain) => chain.name)}`).toContain(name)
  for (const [id, ...addresses] of opStackChains) {
    const [{ contracts }] = withId(id)
    expect(addresses).toEqual([contracts.l1StandardBridge, contracts.portal].map((at) => getAddress(at[1].address)))
  }
})
