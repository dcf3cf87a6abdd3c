import * as Keystore from 'ox/Keystore'
import { type Hex, pad } from 'viem'
import { privateKeyToAddress } from 'viem/accounts'
import { parse } from '../core/action/parse.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import { isPrivateKey } from './secrets.ts'

// Web3 Secret Storage, version 3: the files of geth, Foundry, MyCrypto and ethers.

const maxLength = 64 * 1024

const hex = (minBytes: number, maxBytes = minBytes) =>
  z
    .string()
    .transform((text) => text.toLowerCase().replace(/^0x/, ''))
    .refine(
      (text) => new RegExp(`^([0-9a-f]{2}){${minBytes},${maxBytes}}$`).test(text),
      'is not hex of the right length',
    )

const count = z.int().min(1)
const commonKdfParams = { dklen: z.int().min(32), salt: hex(1, 1024) }

const cipher = z.object({
  cipher: z.literal('aes-128-ctr', 'must be aes-128-ctr'),
  // Early versions of geth dropped the leading zeros of a key.
  ciphertext: hex(30, 32),
  cipherparams: z.object({ iv: hex(16) }),
  mac: hex(32),
})

const keystoreSchema = z.object({
  address: hex(20).optional(),
  crypto: z.discriminatedUnion(
    'kdf',
    [
      cipher.extend({
        kdf: z.literal('scrypt'),
        kdfparams: z.object({
          ...commonKdfParams,
          n: count.refine((n) => n > 1 && Number.isInteger(Math.log2(n)), 'must be a power of 2'),
          r: count,
          p: count,
        }),
      }),
      cipher.extend({
        kdf: z.literal('pbkdf2'),
        kdfparams: z.object({ ...commonKdfParams, c: count, prf: z.literal('hmac-sha256', 'must be hmac-sha256') }),
      }),
    ],
    'must use scrypt or pbkdf2',
  ),
})

type Crypto = z.output<typeof keystoreSchema>['crypto']

/** Refuses KDF parameters above twice the memory or four times the work of geth's strongest setting. */
function isAffordable({ kdf, kdfparams }: Crypto): boolean {
  if (kdf === 'pbkdf2') return kdfparams.c <= 10_000_000
  const { n, r, p } = kdfparams
  return n * r <= 2 ** 22 && n * r * p <= 2 ** 23 && r * p <= 1024
}

function readFields(text: string): Record<string, unknown> {
  if (text.length > maxLength) throw invalidParams('This file is too large to be a keystore file.')
  try {
    // Some wallets write "Crypto".
    return Object.fromEntries(Object.entries(JSON.parse(text.trim())).map(([key, value]) => [key.toLowerCase(), value]))
  } catch {
    throw invalidParams('This is not a keystore file, or it is cut short: it cannot be read as JSON.')
  }
}

function readKeystore(text: string) {
  const fields = readFields(text)
  if ('encseed' in fields) {
    throw invalidParams('This is a 2014 presale wallet. Convert it with "geth wallet import", then choose the result.')
  }
  if (fields.format === 'countersign-backup') {
    throw invalidParams('This is a Countersign backup, not a keystore file. Use "Restore a backup".')
  }
  if (!('crypto' in fields)) throw invalidParams('This is not a keystore file: it holds no encrypted key.')
  if (String(fields.version) !== '3') throw invalidParams('Only keystore files of version 3 can be imported.')
  const keystore = parse(keystoreSchema, fields, 'keystore')
  if (!isAffordable(keystore.crypto)) {
    throw invalidParams('This keystore file asks for far more memory or time than wallets use, so it was not opened.')
  }
  return keystore
}

async function decrypt(crypto: Crypto, password: string): Promise<Hex | undefined> {
  const keystore = { version: 3, id: '', crypto } as const
  const key = await Keystore.toKeyAsync(keystore, { password })
  try {
    return pad(Keystore.decrypt(keystore, key))
  } catch {
    return undefined
  }
}

export async function openKeystore(text: string, password: string): Promise<Hex> {
  const { address, crypto } = readKeystore(text)
  // geth uses a password as typed and ethers normalises it first, so both forms are tried.
  for (const form of new Set([password, password.normalize('NFKC')])) {
    const key = await decrypt(crypto, form)
    if (!key) continue
    // The MAC does not cover the IV, so a damaged IV yields a wrong key that only the address check can detect.
    if (isPrivateKey(key) && (!address || privateKeyToAddress(key).toLowerCase() === `0x${address}`)) return key
    throw invalidParams('This keystore file is damaged: the key inside does not belong to its address.')
  }
  throw invalidParams('That password does not open this keystore file.')
}
