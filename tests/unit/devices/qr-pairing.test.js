import {
  CryptoAccount,
  CryptoCoinInfo,
  CryptoHDKey,
  CryptoMultiAccounts,
  CryptoOutput,
  ScriptExpressions,
} from '@keystonehq/bc-ur-registry-eth'
import { decode, encode } from 'cborg'
import { HDNodeWallet } from 'ethers'
import { describe, expect, test } from 'vitest'
import { pairingCode, readPairing } from '../../../components/devices/qr/accounts.ts'
import { frameReader } from '../../../components/devices/qr/ur.ts'
import { deviceSchema } from '../../../lib/core/action/device.ts'
import { framesOf, keypath, keystone } from '../../support/keystone.js'

const device = keystone()
const scan = (frames) => readPairing(frames.map(frameReader(pairingCode)).at(-1))
const pair = (item) => scan(framesOf(item, { bytes: 200 }))
const account = "44'/60'/0'"
const lone = { chainCode: undefined, children: undefined }

describe('the accounts are those that the device has keys for', () => {
  const standard = [0, 1, 2].map((index) => `${account}/0/${index}`)
  const legacy = [0, 1, 2].map((index) => `${account}/${index}`)
  const live = [0, 1, 2].map((index) => `44'/60'/${index}'/0/0`)
  const wrapped = new CryptoOutput([ScriptExpressions.PUBLIC_KEY_HASH], device.hdKey(live[0], lone))
  test.each([
    ['standard', device.hdKey(), standard],
    ['Ledger legacy', device.hdKey(account, { children: keypath('*'), note: 'account.ledger_legacy' }), legacy],
    ['no children', device.hdKey(account, { children: undefined, note: undefined }), standard],
    ['legacy by its note', device.hdKey(account, { children: undefined, note: 'account.ledger_legacy' }), legacy],
    ['two wildcards', device.hdKey(account, { children: keypath('*/*') }), legacy.map((path) => `${path}/0`)],
    ['a key at the change level', device.hdKey(`${account}/0`, { children: undefined }), standard],
    ["one address's key", device.hdKey(standard[1], { children: undefined }), [standard[1]]],
    ['no chain code', device.hdKey(standard[2], lone), [standard[2]]],
    ['a coin that is named', device.hdKey(account, { useInfo: new CryptoCoinInfo(60, 0) }), standard],
    ['Ledger Live', device.ledgerLive(), live],
    ['a key in a script, twice', new CryptoAccount(device.fingerprint, [wrapped, wrapped]), [live[0]]],
    [
      'keys of several coins',
      new CryptoMultiAccounts(device.fingerprint, [device.hdKey("84'/0'/0'"), device.hdKey()], 'Keystone 3 Pro'),
      standard,
    ],
  ])('%s', (_, item, paths) => {
    const accounts = pair(item)(3)
    expect(accounts).toEqual(
      paths.map((path) => ({
        address: device.addressAt(path),
        signer: { kind: 'qr', path: `m/${path}`, fingerprint: '0x73c5da0a', model: 'Keystone' },
      })),
    )
    for (const { signer } of accounts) expect(deviceSchema.parse(signer)).toEqual(signer)
  })
})

test('a list ends with its last account, and an extended key goes on', () => {
  expect(pair(device.ledgerLive())(50)).toHaveLength(10)
  expect(pair(device.hdKey())(21).at(-1).address).toBe(device.addressAt(`${account}/0/20`))
})

test('a range of children is kept to', () => {
  const fields = decode(device.hdKey().toCBOR(), { useMaps: true, tags: { 304: (path) => path } })
  fields.set(7, new Map([[1, [0, false, [4, 5], false]]]))
  const accounts = readPairing({ type: 'crypto-hdkey', cbor: encode(fields) })(5)
  expect(accounts.map(({ address }) => address)).toEqual([4, 5].map((at) => device.addressAt(`${account}/0/${at}`)))
})

test("a request names the origin's fingerprint, or a list's own, and never the parent's", () => {
  const [small, other] = [Buffer.from('00000a0b', 'hex'), Buffer.from('ffffffff', 'hex')]
  const fingerprintOf = (item) => pair(item)(1)[0].signer.fingerprint
  const key = device.hdKey(account, { origin: keypath(account, small), parentFingerprint: other })
  expect(fingerprintOf(key)).toBe('0x00000a0b')
  expect(fingerprintOf(new CryptoAccount(other, [new CryptoOutput([], key)]))).toBe('0xffffffff')
})

test("the code in AirGap Vault's own tests, which names no children", () => {
  const [first] = scan([
    'UR:CRYPTO-HDKEY/ONAXHDCLAOWDVEROKOPDINHSEEROISYALKSAYKCTJSHEDPRNUYJYFGROVAWEWFTYGHCEGLRPKGAAHDCXTPLFJSLUKNFWLAISAXWYPALBJYLSWZAMCXHSCYUYLOZTMWFNLDLGSKPYPTGSDECFAMTAADDYOEADLNCSDWYKCSFNYKAEYKAOCYHNRPLUINAYCYIEIAECETASJEFPINJPFLHSJOCXDPCXGTGTCHMSTSVA',
  ])(1)
  const xpub =
    'xpub6DCoCpSuQZB2jawqnGMEPS63ePKWkwWPH4TU45Q7LPXWuNd8TMtVxRrgjtEshuqpK3mdhaWHPFsBngh5GFZaM6si3yZdUsT8ddYM3PwnATt'
  expect(first.address).toBe(HDNodeWallet.fromExtendedKey(xpub).derivePath('0/0').address)
  expect(first.signer).toMatchObject({ path: "m/44'/60'/0'/0/0", model: 'AirGap - MM' })
})

test("a key with no fingerprint, as in OneKey's example, is paired", () => {
  const [first] = pair(device.hdKey(account, { origin: keypath(account), name: undefined }))(1)
  expect(first).toEqual({ ...device.account, signer: { ...device.account.signer, fingerprint: '0x00000000' } })
})

test('a long name is cut to what the vault takes', () => {
  const [{ signer }] = pair(device.hdKey(account, { name: `a${'🔑'.repeat(100)}` }))(1)
  expect(deviceSchema.parse(signer).model.isWellFormed()).toBe(true)
})

describe('a code that cannot be paired is refused with its cause', () => {
  const secret = Buffer.concat([Buffer.of(0), device.nodeAt(account).privateKey])
  const privateKey = device.hdKey(account, { key: secret, isPrivateKey: true })
  test.each([
    ['a private key', privateKey, 'holds a private key'],
    ['a private key that is not marked', device.hdKey(account, { key: secret }), 'holds a private key'],
    ['a master key', new CryptoHDKey({ isMaster: true, key: secret, chainCode: Buffer.alloc(32) }), 'a private key'],
    ['a private key in a list', new CryptoMultiAccounts(device.fingerprint, [device.hdKey(), privateKey]), 'private'],
    ['Bitcoin', device.hdKey("84'/0'/0'"), 'another coin'],
    ['Solana', device.hdKey("44'/501'/0'", { key: Buffer.alloc(32, 1) }), 'another coin'],
    ['a coin named in its use', device.hdKey("7'", { useInfo: new CryptoCoinInfo(0, 0) }), 'another coin'],
    ['no path', device.hdKey(account, { origin: undefined }), 'derivation path'],
    ['a wildcard in its origin', device.hdKey(account, { origin: keypath("44'/60'/*'") }), 'path that is not valid'],
    ['hardened children', device.hdKey(account, { children: keypath("*'") }), 'only a private key can derive'],
    ['a key off the curve', device.hdKey(account, { key: Buffer.alloc(33, 0xff) }), 'valid Ethereum public key'],
    ['an empty list', new CryptoAccount(device.fingerprint, []), 'holds no account'],
    ['another type', new CryptoOutput([], device.hdKey()), '“crypto-output”, which does not pair'],
  ])('%s', (_, item, cause) => expect(() => pair(item)).toThrow(cause))

  test('a QR code that is no UR', () => expect(() => scan([device.address])).toThrow('does not pair a signer'))
  test('bytes that are no CBOR', () =>
    expect(() => readPairing({ type: 'crypto-hdkey', cbor: new Uint8Array(9000).fill(0x81) })).toThrow('no account'))
})
