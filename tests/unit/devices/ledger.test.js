import { serializeTransaction, stringToHex, toHex, zeroAddress } from 'viem'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { confirmAddress, extendList } from '../../../components/devices/ledger/accounts.ts'
import { carry } from '../../../components/devices/ledger/carry.ts'
import { signStep } from '../../../components/devices/ledger/sign.ts'
import { verifiedSignature } from '../../../lib/core/action/device-steps.ts'
import { delegate } from '../../../lib/core/action/guard/contracts.ts'
import { toJson } from '../../../lib/core/action/json.ts'
import { codes, invalidParams, RpcError } from '../../../lib/core/action/rpc-error.ts'
import { digestRows } from '../../../lib/core/card/device.ts'
import { parseTypedData } from '../../../lib/core/decode/payload.ts'
import { standInLedger } from '../../support/ledger-device.js'
import { installHid, productIds, usbBus } from '../../support/ledger-usb.js'
import { typedData } from '../../support/typed-messages.js'

// The pages' own code and Ledger's real kit, against the stand-in.

const signer = { kind: 'ledger', path: "m/44'/60'/2'/0/0" }
const account = standInLedger().addressAt(signer.path)
const bob = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'
let bus, device, socket

beforeEach(() => {
  bus = usbBus()
  device = standInLedger()
  socket = bus.attach(device)
  const page = async (event) => globalThis.fromLedgerUsb(event)
  vi.stubGlobal('toLedgerUsb', async (message) => bus.handle(page, message))
  vi.stubGlobal('navigator', { locks: { request: (name, _, work) => work({ name }) } })
  vi.stubGlobal('fetch', vi.fn())
  installHid()
})

afterEach(() => {
  expect(fetch).not.toHaveBeenCalled()
  expect(socket.holders.size, 'pages that still hold the device').toBe(0)
})

const task = (signal = new AbortController().signal) => ({ signal, onOpening() {} })
const ask = (step, signal) => signStep(task(signal), { account, device: signer, step: toJson(step) }, () => {})
const prompted = () => vi.waitUntil(() => device.pending, { timeout: 20_000 })

/** The worker takes the signature, and each row of the card is what the device showed under that label. */
async function expectSigned(step) {
  expect(verifiedSignature(step, account, await ask(step))).toBeDefined()
  const { kind, shown } = device.prompts.at(-1)
  const wording = ({ hex, name, text }) => hex ?? name ?? text.replace('Chain ', '')
  expect(shown).toMatchObject(
    Object.fromEntries(digestRows(step, 'ledger').map(({ label, value }) => [label, wording(value)])),
  )
  return kind
}

function transaction(type, fields) {
  const fees = type === 'legacy' ? { gasPrice: 7n } : { maxFeePerGas: 7n, maxPriorityFeePerGas: 1n }
  const all = { type, chainId: 1, nonce: 3, gas: 90_000n, to: bob, value: 1n, ...fees, ...fields }
  return { kind: 'transaction', type, chainId: all.chainId, unsigned: serializeTransaction(all) }
}

const authorization = { kind: 'authorization', address: delegate.address, chainId: 31_337, nonce: 300 }
const authorizationList = [{ ...authorization, r: toHex(1, { size: 32 }), s: toHex(2, { size: 32 }), yParity: 1 }]
const call = transaction('eip1559', { data: '0x12345678' })
const text = (bytes) => ({ kind: 'text', bytes })

function typed(structs, message, domain = { name: 'Shop', chainId: 1 }) {
  return { kind: 'typedData', typedData: parseTypedData(typedData(domain, structs, message), 'v4').typedData }
}
const note = typed({ Note: 'string words' }, { words: 'hello' })

describe('signing', () => {
  test.each([
    ['a legacy transaction', transaction('legacy')],
    ['one on a chain whose v overflows a byte', transaction('legacy', { chainId: 137 })],
    ['one on a chain with a 5-byte id', transaction('legacy', { chainId: 11_297_108_109 })],
    ['one on a chain with a 7-byte id', transaction('legacy', { chainId: 2_716_446_429_837_000 })],
    ['an EIP-1559 call', call],
    ['an EIP-7702 transaction', transaction('eip7702', { authorizationList })],
    ['a deployment', transaction('eip1559', { to: undefined, data: `0x${'60'.repeat(24_000)}` })],
    ['an authorisation', authorization],
    ['one at nonce 0', { ...authorization, nonce: 0 }],
    ['a revocation', { ...authorization, address: zeroAddress }],
    ['an empty message', text('0x')],
    ['bytes that are not text', text('0x00ff80c3')],
    ['text beyond ASCII, in several chunks', text(stringToHex('Grüße 🌍\n'.repeat(90)))],
  ])('%s', (_, step) => expectSigned(step))

  test('a legacy transaction whose chunk ends anywhere near its chain id', async () => {
    for (let length = 192; length < 208; length++) {
      await expectSigned(transaction('legacy', { chainId: 56, data: `0x${'ab'.repeat(length)}` }))
    }
  })

  const ordinary = [
    ['lists of lists', { Grid: 'uint8[][] rows,string[2][] pairs' }, { rows: [[1, 2], [], [0]], pairs: [['a', 'b']] }],
    ['lists of structs', { Cart: 'Item[] some,Item[] none', Item: 'bool paid' }, { some: [{ paid: false }], none: [] }],
    ['integers', { N: 'int8 a,int16 b,int256 c,int16 d' }, { a: -128, b: -1, c: -(2n ** 255n), d: 200 }],
    ['empty values', { E: 'bytes a,string b,uint256 c,bytes2 d' }, { a: '0x', b: '', c: 0, d: '0x0001' }],
    ['long values', { L: 'bytes a,string b' }, { a: `0x${'00ff'.repeat(400)}`, b: '0x12 é'.repeat(99) }],
    ['255 items', { L: 'bool[] all' }, { all: Array(255).fill(true) }],
    ['a name with a colon', { 'Venue:Order': 'uint64 id' }, { id: 5 }],
    ['a salt', { S: 'address who' }, { who: zeroAddress }, { verifyingContract: bob, salt: toHex(1, { size: 32 }) }],
    ['an empty domain', { S: 'address who' }, { who: bob }, {}, 'hashes'],
  ]
  test.each(ordinary)('typed data with %s, also on a device that refuses its fields', async (...row) => {
    const step = typed(row[1], row[2], row[3])
    expect(await expectSigned(step)).toBe(row[4] ?? 'fields')
    device.takesFields = false
    expect(await expectSigned(step)).toBe('hashes')
  })

  const words = [{ Note: 'string words' }, { words: 'hello' }]
  const inDomain = (EIP712Domain, domain) => [{ ...words[0], EIP712Domain }, words[1], domain]
  test.each([
    ['a domain in another order', ...inDomain('uint256 chainId,string name', { name: 'Shop', chainId: 1 })],
    ['a domain with other types', ...inDomain('string name,uint64 chainId', { name: 'Shop', chainId: 1 })],
    ['a domain with its own field', ...inDomain('string name,string realm', { name: 'Shop', realm: 'x' })],
    ['256 items', { L: 'bool[] all' }, { all: Array(256).fill(true) }],
    ['64 KiB in one value', { L: 'string all' }, { all: 'a'.repeat(65_536) }],
    ['members named by numbers', { N: 'uint8 b,uint8 1' }, { b: 1, 1: 2 }],
    ['a struct that holds itself', { Tree: 'Tree[] under' }, { under: [{ under: [] }] }],
  ])('typed data with %s goes as the two hashes that the worker made', async (...row) => {
    expect(await expectSigned(typed(row[1], row[2], row[3]))).toBe('hashes')
    expect(device.prompts).toHaveLength(1)
  })

  test('with the app as it is installed, a call shows its hash, and the card says how to see the others', async () => {
    device.showsHashes = false
    for (const step of [call, transaction('eip1559'), text('0x61'), note]) {
      await ask(step)
      const rows = digestRows(step, 'ledger')
      const isWhole = rows.every(({ label }) => label in device.prompts.at(-1).shown)
      expect(isWhole).toBe(step === call)
      expect(rows.at(-1).remarks[0].text.includes('turn on its “Transaction hash” setting')).toBe(!isWhole)
      expect(JSON.stringify(digestRows(step, 'qr'))).not.toContain('Ledger')
    }
  })

  test('a payment, a text and an authorisation need no blind signing', async () => {
    device.blindSigning = false
    for (const step of [transaction('eip1559'), text('0x61'), authorization]) await expectSigned(step)
  })

  test("a Flex is not asked to turn on Ledger's Transaction Check", async () => {
    socket.productId = productIds.flex
    for (const step of [call, note]) await expectSigned(step)
    expect(device.apdus.filter((apdu) => apdu.startsWith('e032'))).toEqual([])
  })

  test('the Ethereum app is opened from the home screen', async () => {
    device.app = 'BOLOS'
    await expectSigned(call)
    expect(device.prompts.map(({ kind }) => kind)).toEqual(['open', 'transaction'])
  })

  test('of two Ledgers, only the one with the account is asked', async () => {
    const other = Object.assign(device, { passphrase: 'other' })
    device = standInLedger({ isLocked: true })
    bus.attach(device)
    await expect(ask(call)).rejects.toMatchObject({ reason: 'locked' })
    device.isLocked = false
    await expectSigned(call)
    expect(other.prompts).toEqual([])
  })
})

describe('failures', () => {
  test.each([
    ['locked', { isLocked: true }, call],
    ['wrongApp', { app: 'Bitcoin' }, call],
    ['dashboard', { app: 'BOLOS', answer: 'reject' }, call],
    ['noApp', { app: 'BOLOS', hasEthereumApp: false }, call],
    ['otherDevice', { passphrase: 'hidden' }, call],
    ['blindSigningOff', { blindSigning: false }, call],
    ['blindSigningOff', { blindSigning: false }, note],
    ['blindSigningOff', { blindSigning: false }, typed({ N: 'uint8 1' }, { 1: 2 })],
    ['upgradeOff', { smartAccounts: false }, authorization],
    ['upgradeRefused', { smartAccounts: false, version: [1, 17, 0] }, authorization],
    ['oldApp', { version: [1, 16, 0] }, authorization],
    ['oldApp', { version: [1, 16, 0] }, transaction('eip7702', { authorizationList })],
    ['oldApp', { version: [1, 8, 8] }, call],
    ['refused', { answer: 'reject' }, call],
    ['refused', { answer: 'reject' }, note],
    ['refused', { answer: 'reject' }, text('0x61')],
    ['tooLong', {}, text(`0x${'61'.repeat(40_000)}`)],
    ['domainOnly', {}, typed({ EIP712Domain: 'string name' }, {}, { name: 'Shop' })],
  ])('%s, with %j', async (reason, state, step) => {
    Object.assign(device, state)
    await expect(ask(step)).rejects.toMatchObject({ reason })
    expect(device.prompts).toHaveLength(state.answer ? 1 : 0)
  })

  test.each([
    ['absent', { isPermitted: false }],
    ['heldByProgram', { isHeldByProgram: true }],
  ])('%s, with %j', async (reason, state) => {
    Object.assign(socket, state)
    await expect(ask(call)).rejects.toMatchObject({ reason })
  })

  test.each([call, note, authorization])('a cable pulled during a $kind ends the try for good', async (step) => {
    device.answer = 'wait'
    const failed = expect(ask(step)).rejects.toMatchObject({ reason: 'unplugged' })
    await prompted()
    await socket.unplug()
    await failed
    await socket.plugIn()
    expect(socket.holders.size).toBe(0)
    device.answer = 'approve'
    await expectSigned(step)
    expect(device.prompts).toHaveLength(2)
  })

  test('leaving lets the device go, and what stays on its screen is never taken for the next request', async () => {
    device.answer = 'wait'
    const leaving = new AbortController()
    const left = expect(ask(call, leaving.signal)).rejects.toMatchObject({ name: 'AbortError' })
    const stale = await prompted()
    leaving.abort()
    await left
    expect(socket.holders.size).toBe(0)
    await expect(ask(note)).rejects.toMatchObject({ reason: 'busy' })
    stale.approve()
    device.answer = 'approve'
    await vi.waitUntil(() => !device.pending)
    await expectSigned(note)
  })
})

describe('delivery', () => {
  const carrying = (request, deliver) =>
    carry({ request: { request, account, device: signer, step: call }, deliver }, () => {})

  test('an interrupted delivery is repeated, and a later try does not ask the device again', async () => {
    const deliver = vi.fn().mockRejectedValue(new Error('The message channel closed.'))
    await expect(carrying('first', deliver)).rejects.toThrow('channel closed')
    deliver.mockRejectedValue(new RpcError(codes.unauthorized, 'The wallet is locked.'))
    await expect(carrying('first', deliver)).rejects.toThrow('locked')
    deliver.mockResolvedValue(null)
    await carrying('first', deliver)
    expect(device.prompts).toHaveLength(1)
    expect(deliver.mock.calls).toEqual(Array(5).fill(['first', deliver.mock.calls[0][1]]))
    expect(verifiedSignature(call, account, deliver.mock.calls[0][1])).toBeDefined()
  })

  test('a signature that the worker refused is not delivered again', async () => {
    const deliver = vi.fn().mockRejectedValueOnce(invalidParams('Not used.'))
    await expect(carrying('second', deliver)).rejects.toThrow('Not used.')
    await carrying('second', deliver)
    expect(device.prompts).toHaveLength(2)
  })
})

describe('pairing', () => {
  test.each([
    ['live', "m/44'/60'/7'/0/0"],
    ['standard', "m/44'/60'/0'/0/7"],
    ['legacy', "m/44'/60'/0'/7"],
  ])('the eighth account of the %s scheme is at %s', async (scheme, path) => {
    const accounts = await extendList(task(), scheme, await extendList(task(), scheme, []))
    expect(accounts).toHaveLength(10)
    expect(accounts[7]).toEqual({ address: device.addressAt(path), signer: { kind: 'ledger', path } })
  })

  test("one list never has two devices' accounts, and an address is confirmed only by its own device", async () => {
    const accounts = await extendList(task(), 'live', [])
    await confirmAddress(task(), accounts[2])
    expect(device.prompts).toEqual([{ kind: 'address', shown: { Address: account } }])
    device.answer = 'reject'
    await expect(confirmAddress(task(), accounts[2])).rejects.toMatchObject({ reason: 'addressRefused' })
    device.passphrase = 'hidden'
    await expect(extendList(task(), 'live', accounts)).rejects.toMatchObject({ reason: 'otherDevice' })
    await expect(confirmAddress(task(), accounts[2])).rejects.toMatchObject({ reason: 'otherAddress' })
  })
})
