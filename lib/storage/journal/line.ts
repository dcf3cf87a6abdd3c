import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, type Hex, hexToBytes, stringToBytes } from 'viem'

// The format of a line, which the wallet writes and the verifier reads. docs/journal.md describes it.

export const formatVersion = 1

/** Of the line that begins an export which continues an archive. Older verifiers cannot read such a file. */
export const continuationVersion = 2

export const hashOfBody = (body: string): Hex => bytesToHex(sha256(stringToBytes(body)))

/** Adds one line's hash to a hash of several. */
export const foldHash = (sofar: Hex, hash: Hex): Hex => hashOfBody(sofar + hash)

export const appendField = (json: string, name: string, value: Hex) => `${json.slice(0, -1)},"${name}":"${value}"}`

/** Undoes `appendField`. */
export function splitLastField(json: string, name: string): { body: string; value: Hex } | undefined {
  const start = json.lastIndexOf(`,"${name}":"0x`)
  const digits = start < 0 ? undefined : /^,"\w+":"0x((?:[0-9a-f]{2}){1,64})"}$/.exec(json.slice(start))?.[1]
  return digits ? { body: `${json.slice(0, start)}}`, value: `0x${digits}` } : undefined
}

/** The hash covers the line's bytes without the final `hash` field, so a verifier needs no canonical form of JSON. */
export function withHash(body: string): { hash: Hex; line: string } {
  const hash = hashOfBody(body)
  return { hash, line: appendField(body, 'hash', hash) }
}

export const checkpointScheme = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' }

/** The first 16 bytes of the public key's SHA-256, in groups that a person can compare. */
export function fingerprintOf(publicKey: Hex): string {
  return bytesToHex(sha256(hexToBytes(publicKey)))
    .slice(2, 34)
    .replace(/.{4}(?!$)/g, '$& ')
}
