import { scryptAsync } from '@noble/hashes/scrypt.js'
import { bytesToHex, type Hex, hexToBytes, stringToBytes } from 'viem'
import { bufferOf, hexOf } from '../core/decode/bytes.ts'
import type { Ciphertext, Kdf } from '../storage/vault.ts'

export const randomHex = (length: number): Hex => bytesToHex(crypto.getRandomValues(new Uint8Array(length)))

export const newKdf = (): Kdf => ({ name: 'scrypt', N: 131072, r: 8, p: 1, salt: randomHex(32) })

export async function deriveKey(password: string, { N, r, p, salt }: Kdf): Promise<Hex> {
  // Keyboards compose accented letters in different ways, so the password is normalised.
  const typed = stringToBytes(password.normalize('NFKC'))
  return bytesToHex(await scryptAsync(typed, hexToBytes(salt), { N, r, p, dkLen: 32 }))
}

async function aesGcm(operation: 'encrypt' | 'decrypt', key: Hex, iv: Hex, purpose: string, input: Hex): Promise<Hex> {
  const imported = await crypto.subtle.importKey('raw', bufferOf(key), 'AES-GCM', false, [operation])
  const algorithm = { name: 'AES-GCM', iv: bufferOf(iv), additionalData: new TextEncoder().encode(purpose) }
  return hexOf(await crypto.subtle[operation](algorithm, imported, bufferOf(input)))
}

/** `purpose` is authenticated as associated data, so that one ciphertext cannot be swapped for another. */
export async function encrypt(key: Hex, purpose: string, contents: Hex): Promise<Ciphertext> {
  const iv = randomHex(12)
  return { iv, ciphertext: await aesGcm('encrypt', key, iv, purpose, contents) }
}

/** Rejects if the key or the purpose is wrong, or the value was altered. */
export function decrypt(key: Hex, purpose: string, { iv, ciphertext }: Ciphertext): Promise<Hex> {
  return aesGcm('decrypt', key, iv, purpose, ciphertext)
}
