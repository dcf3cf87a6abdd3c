import fc from 'fast-check'
import { bytesToHex, concat, encodeAbiParameters, hexToBytes, maxUint256, pad, size, stringToHex, toHex } from 'viem'
import { expect, test } from 'vitest'
import { Refusal } from '../../../lib/core/action/refusal.ts'
import { breakdownOf } from '../../../lib/core/card/breakdown.ts'
import { builtIn } from '../../../lib/core/decode/built-in.ts'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { positionActions } from '../../../lib/core/decode/calls/positions/v4-actions.ts'
import { v4Actions } from '../../../lib/core/decode/calls/router/v4.ts'
import { routes } from '../../../lib/core/decode/calls/trade/routes.ts'
import { commands } from '../../../lib/core/decode/calls/universal-router.ts'
import { modifyLiquidities, v4, v4Plan } from '../../support/defi-calls.js'
import {
  ALL,
  action,
  command,
  ETH,
  encode,
  execTransaction,
  execute,
  multicall,
  multiSend,
  packCalls,
  pathOf,
  ROUTER,
  SENDER,
} from '../../support/protocol-calls.js'
import { context as display } from '../card/support.js'
import { account, bob, libraryOn, multi, nft, router, usdc, weth } from './support.js'

const seed = 20_612
function targetOf({ standard, contracts }) {
  if (!contracts) return { address: { erc20: usdc, erc721: nft, erc1155: multi }[standard] ?? router }
  const [[chainId, [address]]] = Object.entries(contracts[0].at)
  return { address, library: libraryOn(Number(chainId)) }
}

const hex = (minLength, maxLength) => fc.uint8Array({ minLength, maxLength }).map((bytes) => bytesToHex(bytes))

// Every contract answers as a token, a vault and a router, so that a changed address is read and not just refused.
const links = { vaultAsset: usdc, wrappedNative: weth }
const context = {
  tokenFacts: async (contract) => ({
    standard: { [nft]: 'erc721', [multi]: 'erc1155' }[contract] ?? 'erc20',
    hasCode: true,
    links,
  }),
}

const transfer = encode('transfer(address,uint256)', [bob, 5n])
const [, sweep] = command.sweep(usdc, bob, 1n)

/** The arguments that a decoder reads further, by type and name. */
const structured = {
  'bytes path': pathOf(usdc, weth),
  'bytes calls': transfer,
  'bytes packed': packCalls({ to: usdc, data: transfer }, { to: bob, value: 1n }),
  'bytes plan': '0x0404',
  'bytes inputs': sweep,
  'bytes actions': '0x0e0e',
  'uint8 operation': 0,
  'uint8 itemType': 3,
  'uint8 orderType': 1,
  'uint8 basicOrderType': 18,
  'bytes orderId': toHex(7n, { size: 56 }),
  'bytes records': transfer,
  'bytes unlockData': v4Plan(v4.close(usdc)),
}

function valuesOf({ type, name, components }) {
  const [, itemType, count] = /^(.*)\[(\d*)\]$/.exec(type) ?? []
  const length = Number(count || 2)
  if (itemType)
    return fc.array(valuesOf({ type: itemType, name, components }), { minLength: length, maxLength: length })
  if (type === 'tuple') return fc.tuple(...components.map(valuesOf))
  if (`${type} ${name}` in structured) return fc.constant(structured[`${type} ${name}`])
  if (type === 'bytes' && name === 'data') return fc.constant(transfer)
  if (type.startsWith('uint')) return fc.bigInt(0n, 2n ** BigInt(type.slice(4)) - 1n)
  if (type.startsWith('int')) return fc.integer({ min: -(2 ** 23), max: 2 ** 23 - 1 })
  return { address: hex(20, 20), bool: fc.boolean(), bytes: hex(0, 40), bytes32: hex(32, 32), string: fc.string() }[
    type
  ]
}

const argumentsOf = ({ inputs }) =>
  fc
    .tuple(fc.tuple(...inputs.map(valuesOf)), hex(0, 3))
    .map(([values, tag]) => concat([encodeAbiParameters(inputs, values), tag]))

/** What the card shows under "Every argument", or the reason for a refusal. Any other error fails the test. */
async function outcomeOf({ address: target, library }, calldata) {
  try {
    return JSON.stringify(
      breakdownOf(display, await decodeCall({ account, target, value: 0n, calldata }, { ...context, library })),
    )
  } catch (error) {
    if (error instanceof Refusal) return error.reason
    throw error
  }
}

const formsIn = (table) =>
  Object.entries(table).flatMap(([code, forms]) => [forms].flat().map((form) => ({ code: Number(code), ...form })))
const poolKey = [ETH, usdc, 500, 10, ETH]
const swap = command.v3In(ROUTER, ALL, 0n, pathOf(weth, usdc), false)
const exactInput = encode('exactInput((bytes,address,uint256,uint256))', [[pathOf(usdc, weth), ROUTER, 0n, 0n]])

/** Wrappers within wrappers, and the stand-in values that random ones never hit. */
const composed = {
  'a plan with stand-ins': execute(
    command.wrap(ROUTER, ALL),
    command.mayFail(command.subPlan(swap)),
    command.transfer(usdc, SENDER, ALL),
  ),
  'V4 with open amounts': execute(
    command.v4(
      action.inSingle([poolKey, true, 0n, 0n, '0x']),
      action.settle(ETH, 0n, false),
      action.take(usdc, SENDER, 0n),
    ),
  ),
  "a router's multicall": multicall(exactInput, encode('unwrapWETH9(uint256)', [1n])),
  'a Safe batch with a Safe in it': execTransaction({
    to: router,
    operation: 1,
    data: multiSend(
      { to: bob, data: execTransaction({ to: usdc, data: transfer }) },
      { operation: 1, to: usdc, value: 1n, data: multicall(transfer) },
    ),
  }),
}

/** The calls whose arguments must agree with each other. */
const wellFormed = {
  'invoke(bytes32[],bytes[])': encode('invoke(bytes32[],bytes[])', [
    [stringToHex('ACTION_WITHDRAW_ASSET', { size: 32 })],
    [concat([router, bob, usdc, '0x05'].map((each) => pad(each)))],
  ]),
}

const subjects = [
  // Aggregators and bridges are tested at their own addresses, in routes.property.test.js.
  ...builtIn
    .filter((decoder) => !routes.includes(decoder))
    .map((decoder) => ({
      name: decoder.method,
      target: targetOf(decoder),
      calldata:
        decoder.method in wellFormed
          ? fc.constant(wellFormed[decoder.method])
          : argumentsOf(decoder).map((data) => concat([decoder.selector, data])),
    })),
  ...formsIn(positionActions).map((form) => ({
    name: form.method,
    target: { address: router },
    calldata: argumentsOf(form).map((data) => modifyLiquidities([form.code, data])),
  })),
  ...formsIn(commands).map((form) => ({
    name: form.method,
    target: { address: router },
    calldata: argumentsOf(form).map((data) => execute([form.code, data])),
  })),
  ...formsIn(v4Actions).map((form) => ({
    name: form.method,
    target: { address: router },
    calldata: argumentsOf(form).map((data) => execute(command.v4([form.code, data]))),
  })),
  ...Object.entries(composed).map(([name, calldata]) => ({
    name,
    target: { address: router },
    calldata: fc.constant(calldata),
  })),
]

test.each(subjects)('no byte of $name changes unseen', async ({ name, target, calldata: samples }) => {
  const flips = fc.uint8Array({ minLength: 61, maxLength: 61, min: 1 })
  const property = fc.asyncProperty(samples, flips, async (calldata, flip) => {
    const before = await outcomeOf(target, calldata)
    expect(before).toContain(name in composed ? '"children":[{' : name)
    const bytes = hexToBytes(calldata)
    const unseen = []
    for (const [index, byte] of bytes.entries()) {
      // Of a long call, each word's last byte and every 33rd byte stand for the rest.
      if (bytes.length > 500 && !(name in composed) && index % 32 !== 3 && index % 33 !== 0) continue
      const changed = bytesToHex(bytes.with(index, byte ^ flip[index % flip.length]))
      if ((await outcomeOf(target, changed)) === before) unseen.push(index)
    }
    expect(unseen).toEqual([])
  })
  await fc.assert(property, { seed, numRuns: 1, endOnFailure: true })
})

// Small multiples of 32 pass for offsets and lengths, so these reach further into a decoder than noise does.
const word = fc
  .oneof(
    fc.bigInt(0n, 12n).map((count) => count * 32n),
    fc.bigInt(0n, 3n),
    fc.constantFrom(ALL, maxUint256),
    fc.bigInt(0n, maxUint256),
  )
  .map((value) => toHex(value, { size: 32 }))

const isAnswer = (outcome) => outcome === 'OPAQUE_PAYLOAD' || outcome.startsWith('{"title"')

test('decoders throw nothing but refusals on any bytes', async () => {
  const calls = fc.tuple(fc.constantFrom(...builtIn), fc.array(word, { maxLength: 24, size: 'max' }), hex(0, 33))
  const property = fc.asyncProperty(calls, async ([decoder, words, rest]) => {
    expect(await outcomeOf(targetOf(decoder), concat([decoder.selector, ...words, rest]))).toSatisfy(isAnswer)
  })
  await fc.assert(property, { seed, numRuns: 3000 })
})

test('nor on a well-formed call with some of its words replaced', async () => {
  const calls = fc.oneof(...subjects.map(({ target, calldata }) => fc.tuple(fc.constant(target), calldata)))
  const edits = fc.array(fc.tuple(fc.nat(), word), { minLength: 1, maxLength: 3 })
  const property = fc.asyncProperty(calls, edits, async ([target, calldata], replacements) => {
    const edited = replacements.reduce((data, [place, value]) => {
      const at = 10 + 64 * (place % Math.ceil(size(calldata) / 32))
      return data.slice(0, at) + value.slice(2) + data.slice(at + 64)
    }, calldata)
    expect(await outcomeOf(target, edited)).toSatisfy(isAnswer)
  })
  await fc.assert(property, { seed, numRuns: 3000 })
})
