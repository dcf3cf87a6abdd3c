import { serialize } from 'node:v8'
import { encodeFunctionData, parseAbi, toHex, verifyTypedData } from 'viem'
import { beforeAll, expect, test } from 'vitest'
import { unfoldedChanges } from '../../lib/core/card/folded-terms.ts'
import { itemsOf } from '../../lib/core/card/lists.ts'
import { plainText } from '../../lib/core/card/values.ts'
import { startChain } from '../support/chain.js'
import { walletOn } from '../support/hosted-cards.js'

let chain
beforeAll(async () => {
  chain = await startChain()
  return chain.stop
})

const listOf = (length, item) => Array.from({ length }, (_, at) => item(at))
const members = (type, names) => [...names].map((name) => ({ name, type }))
const linesOf = (rows) =>
  rows
    .flatMap((row) => (row.value.type === 'list' ? itemsOf(row.value) : row))
    .map(({ label, value }) => `${label} ${plainText(value)}`)

function signTyped(wallet, type, values) {
  const structs = {
    Leaf: members('uint8', 'abcdefgh'),
    Twig: members('Leaf', 'abcdefgh'),
    Bough: members('Twig', 'abcdefgh'),
  }
  const types = { ...structs, Long: [{ name: 'values', type }] }
  const typed = { types, primaryType: 'Long', domain: { name: 'Long', chainId: chain.id }, message: { values } }
  const outcome = wallet.dapp.request('eth_signTypedData_v4', [chain.accounts[0], typed])
  return { outcome, typed, bytes: JSON.stringify(typed).length }
}

/** As the browser serialises them. */
async function storedBytes(wallet, id) {
  const rows = await Promise.all(['reviews', 'journal', 'topics'].map((name) => wallet.all(name)))
  return serialize(rows.flat().filter((row) => (row.review ?? row.id) === id)).length
}

const eightOf = (value) => Object.fromEntries([...'abcdefgh'].map((name) => [name, value]))

test.for([
  ['uint8[10000]', listOf(10_000, (at) => at % 10), 10_000, 'values[9999] 9', 25],
  ['uint8[][]', listOf(2000, () => [7]), 2000, 'values[1999][0] 7', 45],
  ['string[]', listOf(3000, () => 'a'), 3000, 'values[2999] a', 20],
  ['Bough[]', listOf(4, () => eightOf(eightOf(eightOf(7)))), 2048, 'values[3].h.h.h 7', 25],
])('%s is stored in proportion, and its card has every value', async ([type, values, count, last, times]) => {
  const wallet = await walletOn(chain)
  const { bytes } = signTyped(wallet, type, values)
  const card = await wallet.newCard()
  expect(await storedBytes(wallet, card.id)).toBeLessThan(times * bytes)
  expect(card.rows.length).toBeLessThan(80)
  expect(card.warnings.map(({ text }) => text).join()).toContain(`This has ${count.toLocaleString('en')} fields`)
  const lines = linesOf(card.breakdown[0].rows).filter((line) => line.startsWith('values'))
  expect([new Set(lines).size, lines.at(-1)]).toEqual([count, last])
})

test('a list that no contract could check is refused at once', async () => {
  const { outcome } = signTyped(
    await walletOn(chain),
    'uint8[]',
    listOf(16_385, () => 1),
  )
  const message = 'typedData.message.values: must have at most 16,384 items'
  await expect(outcome).rejects.toMatchObject({ code: -32602, message })
})

test('both hashers agree on a long list, and it is signed', async () => {
  const wallet = await walletOn(chain)
  const { outcome, typed } = signTyped(
    wallet,
    'int16[]',
    listOf(1001, (at) => 500 - at),
  )
  await wallet.approve(await wallet.newCard())
  expect(await verifyTypedData({ ...typed, address: chain.accounts[0], signature: await outcome })).toBe(true)
})

test('a changed party is not buried under thousands of changed numbers', async () => {
  const wallet = await walletOn(chain)
  async function ask(number, payee) {
    const types = { Long: [...members('uint8[]', 'a'), ...members('address', 'p'), ...members('uint8[]', 'z')] }
    const message = { a: listOf(500, () => number), p: payee, z: listOf(500, () => number) }
    wallet.dapp.request('eth_signTypedData_v4', [
      chain.accounts[0],
      { types, primaryType: 'Long', domain: {}, message },
    ])
    const card = await wallet.newCard()
    await wallet.reject(card)
    return card
  }
  await ask(1, chain.accounts[1])
  const { changes } = await ask(2, chain.accounts[2])
  expect(changes[0]).toEqual(['p', chain.accounts[1], chain.accounts[2]])
})

test("a long call's diff names one changed value, and stores many in proportion", async () => {
  const wallet = await walletOn(chain)
  const target = chain.accounts[7]
  // Code that stops at once, whatever it is sent.
  await chain.publicClient.request({ method: 'anvil_setCode', params: [target, '0x00'] })
  const functions = parseAbi(['function record(uint8[] values)'])
  const decoders = [{ kind: 'abi', name: 'Recorder', contracts: [{ chainId: chain.id, address: target }], functions }]
  await wallet.owner('decoders.add', { decoders, group: '' })
  async function revise(item) {
    const calldata = encodeFunctionData({ abi: functions, args: [listOf(1000, item)] })
    const calls = [
      { target: chain.accounts[1], value: toHex(1) },
      { target, calldata },
    ]
    const bound = await wallet.dapp.request('countersign_prepare', [{ calls, intent_id: 'long' }])
    wallet.dapp.request('countersign_submit', [bound])
    const card = await wallet.newCard()
    await wallet.reject(card)
    return card
  }
  await revise(() => 1)
  expect((await revise((at) => (at === 777 ? 2 : 1))).changes).toEqual([['Call 2: values[777]', '1', '2']])
  const { id, diff } = await revise(() => 3)
  expect(JSON.stringify(diff).length).toBeLessThan(20_000)
  expect(unfoldedChanges(diff.changes)).toHaveLength(1000)
  expect(await storedBytes(wallet, id)).toBeLessThan(5 * 64_000)
  const { items } = await wallet.owner('journal.timeline', { of: id })
  expect(JSON.stringify(items).length).toBeLessThan(64_000)
  expect(linesOf(items.flatMap(({ facts }) => facts))).toContain('Changed: Call 2: values[777] 2 → 3')
})
