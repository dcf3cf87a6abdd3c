import * as Keystore from 'ox/Keystore'
import { privateKeyToAddress } from 'viem/accounts'
import { expect, test } from 'vitest'
import { openKeystore } from '../../../lib/keys/keystore.ts'

const key = `0x00${'42'.repeat(31)}`
const password = 'contraseña'
const encrypt = ([derived, options], contents = key) => Keystore.encrypt(contents, derived, options)
const cheap = Keystore.scrypt({ password, n: 16, r: 8, p: 1 })
const scrypt = { ...encrypt(cheap), address: privateKeyToAddress(key) }
const pbkdf2 = encrypt(Keystore.pbkdf2({ password, iterations: 16 }))

const withCrypto = (file, change) => ({ ...file, crypto: { ...file.crypto, ...change } })
const withKdf = (file, change) => withCrypto(file, { kdfparams: { ...file.crypto.kdfparams, ...change } })
const open = (file, typed = password) => openKeystore(typeof file === 'string' ? file : JSON.stringify(file), typed)

test.each([
  ['scrypt', scrypt],
  ['pbkdf2', pbkdf2],
  ['"Crypto" in capitals', { version: 3, Crypto: scrypt.crypto }],
  ['a byte order mark and Windows line ends', `\ufeff${JSON.stringify(scrypt, null, 2).replaceAll('\n', '\r\n')}`],
  ['a key without its leading zero', encrypt(cheap, `0x${key.slice(4)}`)],
])('opens a file with %s', async (_, file) => {
  expect(await open(file)).toBe(key)
})

test('takes a password however its accents are composed, and no other', async () => {
  expect(await open(scrypt, password.normalize('NFD'))).toBe(key)
  await expect(open(scrypt, 'contrasena')).rejects.toThrow('That password does not open this keystore file.')
})

test.each([
  ['far more memory or time', withKdf(scrypt, { n: 2 ** 30 })],
  ['far more memory or time', withKdf(scrypt, { n: 2 ** 18, p: 1000 })],
  ['far more memory or time', withKdf(scrypt, { n: 2, r: 2 ** 20 })],
  ['far more memory or time', withKdf(pbkdf2, { c: 2 ** 40 })],
  ['n: must be a power of 2', withKdf(scrypt, { n: 1000 })],
  ['prf: must be hmac-sha256', withKdf(pbkdf2, { prf: 'hmac-sha512' })],
  ['must use scrypt or pbkdf2', withCrypto(scrypt, { kdf: 'argon2' })],
  ['mac: is not hex of the right length', withCrypto(scrypt, { mac: 'abc' })],
  ['does not belong to its address', withCrypto(scrypt, { cipherparams: { iv: '00'.repeat(16) } })],
  ['version 3', { ...scrypt, version: 4 }],
  ['presale wallet', { encseed: '00' }],
  ['a Countersign backup', { format: 'countersign-backup' }],
  ['holds no encrypted key', [1]],
  ['cut short', JSON.stringify(scrypt).slice(0, 100)],
  ['too large', ' '.repeat(1e6)],
])('refuses with "%s"', { timeout: 2000 }, async (message, file) => {
  await expect(open(file)).rejects.toThrow(message)
})
