import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, type Hex, stringToBytes } from 'viem'
import { z } from './zod.ts'

const prefix = 'agent:'

/** An agent's name is used as a file name and shown on cards, so it is limited to plain ASCII. */
export const agentName = z
  .string()
  .regex(/^[a-z0-9][\w.-]{0,63}$/i, 'must be 1 to 64 of A-Z a-z 0-9 _ . -, and start with a letter or digit')

export const isAgent = (requester: string) => requester.startsWith(prefix)
export const requesterOf = (name: string) => prefix + name
export const nameOfAgent = (requester: string) => requester.slice(prefix.length)

const digest = (text: string) => bytesToHex(sha256(stringToBytes(text)))

/** The wallet stores only this hash. A credential is 256 random bits, so a fast hash is enough. */
export const hashCredential = (credential: Hex) => digest(credential)

/** The CLI and the wallet each compute this code, so another program's request cannot show the same code. */
export function pairingCode(name: string, credentialHash: Hex): string {
  const digits = String(BigInt(digest(`${name} ${credentialHash}`)) % 10n ** 8n).padStart(8, '0')
  return `${digits.slice(0, 4)}-${digits.slice(4)}`
}
