import { bytesToHex, type Hex, hexToBytes, stringToHex } from 'viem'

/** The text that these bytes encode, if they are UTF-8. A byte order mark is kept, since it is signed. */
export function textOf(bytes: Hex): string | undefined {
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(hexToBytes(bytes))
  return stringToHex(text) === bytes ? text : undefined
}

/** Makes a copy, because WebCrypto and WebAuthn reject viem's array type, which allows a shared buffer. */
export const bufferOf = (hex: Hex) => Uint8Array.from(hexToBytes(hex))

export const hexOf = (buffer: ArrayBufferLike): Hex => bytesToHex(new Uint8Array(buffer))
