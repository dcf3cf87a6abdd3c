import { scryptAsync } from '@noble/hashes/scrypt.js'
import { bytesToHex, type Hex, hexToBytes, stringToBytes } from 'viem'
import { bytes } from '../action/primitives.ts'
import { z } from '../action/zod.ts'
import { bufferOf, hexOf } from '../decode/bytes.ts'

export const sealedSchema = z.strictObject({ iv: bytes, ciphertext: bytes })
type Sealed = z.output<typeof sealedSchema>

export const kdfSchema = z.strictObject({
  name: z.literal('scrypt'),
  N: z.literal(2 ** 17),
  r: z.literal(8),
  p: z.literal(1),
  salt: bytes,
})
type Kdf = z.output<typeof kdfSchema>

export const randomHex = (length: number): Hex => bytesToHex(crypto.getRandomValues(new Uint8Array(length)))

export const newKdf = (): Kdf => ({ name: 'scrypt', N: 131072, r: 8, p: 1, salt: randomHex(32) })

export async function deriveKey(password: string, { N, r, p, salt }: Kdf): Promise<Hex> {
  // Keyboards differ in how they compose an accented letter.
  const typed = stringToBytes(password.normalize('NFKC'))
  return bytesToHex(await scryptAsync(typed, hexToBytes(salt), { N, r, p, dkLen: 32 }))
}

async function aesGcm(operation: 'encrypt' | 'decrypt', key: Hex, iv: Hex, purpose: string, input: Hex): Promise<Hex> {
  const imported = await crypto.subtle.importKey('raw', bufferOf(key), 'AES-GCM', false, [operation])
  const algorithm = { name: 'AES-GCM', iv: bufferOf(iv), additionalData: new TextEncoder().encode(purpose) }
  return hexOf(await crypto.subtle[operation](algorithm, imported, bufferOf(input)))
}

/** `purpose` is authenticated with the contents, so that one sealed value cannot be put in another's place. */
export async function seal(key: Hex, purpose: string, contents: Hex): Promise<Sealed> {
  const iv = randomHex(12)
  return { iv, ciphertext: await aesGcm('encrypt', key, iv, purpose, contents) }
}

/** Rejects if the key or the purpose is wrong, or the value was altered. */
export function unseal(key: Hex, purpose: string, { iv, ciphertext }: Sealed): Promise<Hex> {
  return aesGcm('decrypt', key, iv, purpose, ciphertext)
}
