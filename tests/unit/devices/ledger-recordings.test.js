import { readFileSync } from 'node:fs'
import { hashMessage, recoverAddress } from 'viem'
import { publicKeyToAddress } from 'viem/accounts'
import { expect, test } from 'vitest'
import { standInLedger } from '../../support/ledger-device.js'

// The stand-in is given the commands that the maker recorded. It has another key, so its signatures differ. But a
// recorded signature gives the recording device's address only over the very digest that this device signed.

async function replay(name, state) {
  const text = readFileSync(new URL(`ledger-recordings/${name}.apdus`, import.meta.url), 'utf8')
  const device = standInLedger(state)
  const [given, recorded] = [[], []]
  for (const [, command, answer] of text.matchAll(/=> (\w+)\s+<= (\w+)/g)) {
    given.push(await device.exchange(command))
    recorded.push(answer)
  }
  expect(given.slice(0, -1)).toEqual(recorded.slice(0, -1))
  expect(given.at(-1)).toHaveLength(recorded.at(-1).length)
  return { device, given: given.at(-1), recorded: recorded.at(-1), digest: device.prompts[0]?.digest }
}

const vOf = (answer) => Number.parseInt(answer.slice(0, 2), 16)

const signerOf = (hash, answer, firstV) =>
  recoverAddress({ hash, signature: `0x${answer.slice(2, 130)}0${vOf(answer) - firstV}` })

/** What viem recovers from the package's own JSON of each message. */
const recorders = [
  '0xB7030d92Ec58bA063aC413a2Ce0420A14686f84f',
  '0xEB1297A7AeEd59196eb8A4e401C952Eb19F62006',
  '0xDad77910DbDFdE764fC21FCD4E74D71bBACA6D8D',
]

test.each([
  ['0', 'structs and lists', recorders[0], 27],
  ['11', 'lists of structs that hold lists', recorders[0], 27],
  ['13', 'negative integers', recorders[0], 27],
  ['5', 'lists of lists', recorders[1], 27],
  ['9', 'bytes in several chunks', recorders[1], 27],
  ['10', 'bytes4', recorders[1], 27],
  ['15', 'a permit', recorders[2], 27],
  ['16', 'Permit2', recorders[2], 27],
  ['eip1559', 'a transaction', recorders[2], 0],
])('recording %s (%s) is hashed as the recorded device hashed it', async (name, _, recorder, firstV) => {
  const { device, given, recorded, digest } = await replay(name)
  expect(await signerOf(digest, recorded, firstV)).toBe(recorder)
  expect(await signerOf(digest, given, firstV)).toBe(device.addressAt("m/44'/60'/0'/0/0"))
})

test('v is cut to the same byte on a chain with a large id', async () => {
  const { device, given, recorded, digest } = await replay('largeChainId')
  expect(await signerOf(digest, given, vOf(recorded))).toBe(device.addressAt("m/44'/60'/0'/0'/0"))
})

test('a personal message is read from the recorded command', async () => {
  expect((await replay('personalMessage')).digest).toBe(hashMessage('test'))
})

test('an address is laid out as the recorded one is', async () => {
  const { given, recorded } = await replay('getAddress')
  for (const answer of [given, recorded]) {
    const [, publicKey, address] = /^41(\w{130})28(\w{80})9000$/.exec(answer)
    expect(`0x${Buffer.from(address, 'hex')}`).toBe(publicKeyToAddress(`0x${publicKey}`))
  }
})

test.each([
  ['ERC20-KO', { blindSigning: false }],
  ['version-1.12.0', { version: [1, 12, 0] }],
])('recording %s gets the recorded answer', async (name, state) => {
  const { given, recorded } = await replay(name, state)
  expect(given).toBe(recorded)
})

test('the configuration has the recorded flag for blind signing, and the version', async () => {
  const { given, recorded } = await replay('getAppConfiguration', { version: [1, 1, 6] })
  expect([vOf(given) & 1, given.slice(2)]).toEqual([vOf(recorded) & 1, recorded.slice(2)])
})
