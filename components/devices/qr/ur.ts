import { UR, URDecoder, UREncoder } from '@gandlaf21/bc-ur'
import { Buffer } from 'buffer'
import { invalidParams } from '../../../lib/core/action/rpc-error.ts'
import { z } from '../../../lib/core/action/zod.ts'
import { cborBytes, readCbor, uint32 } from './cbor.ts'

// A Uniform Resource (UR) is CBOR with a type, written as the text of one QR frame or of many. Once each part has had a
// frame of its own, further frames mix several parts (a fountain code), so that any of them can replace a missed one.

export type Resource = { type: string; cbor: Uint8Array }

/** `next` never runs out. Its text is in upper case, which a QR code stores in fewer modules. */
export function framesOf({ type, cbor }: Resource, bytesPerFrame: number) {
  const encoder = new UREncoder(new UR(Buffer.from(cbor), type), bytesPerFrame)
  return { parts: encoder.fragmentsLength, next: () => encoder.nextPart().toUpperCase() }
}

// A list of ten accounts, the largest thing that a signer shows, has about 1 KiB.
const maxBytes = 16 * 1024
const maxParts = 250
const maxPastedLength = 100_000

const framePattern = /^ur:([a-z0-9-]{1,40})\/(\d{1,10}-\d{1,10}\/)?([a-z]+)$/

/** Gives `undefined` unless the text is one frame in lower case, whose checksum is right. */
function parseFrame(text: string) {
  const [, type, sequence, words] = framePattern.exec(text) ?? []
  if (!type) return undefined
  try {
    return { type, sequence, body: URDecoder.decode(`ur:${type}/${words}`).cbor }
  } catch {
    return undefined
  }
}

const maxLinesInFrame = 50

/** The frames in pasted text, which may wrap them over lines and have other words between them. */
export function framesIn(text: string): string[] {
  if (text.length > maxPastedLength) {
    throw invalidParams("This text is over 100,000 characters long. Paste only the text of the device's code.")
  }
  const found = text
    .toLowerCase()
    .replace(/\p{Cf}/gu, '')
    .split(/(?=ur:[a-z0-9-]+\/)/)
    .flatMap((piece) => /^ur:[a-z0-9/\s-]+/.exec(piece) ?? [])
  if (found.length === 0) throw invalidParams('This text holds no code of a QR signer. Such a code begins with “UR:”.')
  return [...new Set(found)].map((piece) => {
    // Only its checksum tells where a frame ends and other words begin.
    const lines = piece.split(/\s+/)
    const whole = lines.join('')
    const beginnings = lines.slice(0, maxLinesInFrame).map((_, index) => lines.slice(0, index + 1).join(''))
    return [whole, ...beginnings].find(parseFrame) ?? whole
  })
}

const partSchema = z.tuple([uint32.min(1), uint32.min(1), uint32.min(1), uint32, cborBytes])

const damaged = () => invalidParams('This code is damaged or cut short. Scan or copy it again.')
const tooLarge = () =>
  invalidParams(
    `This code is over the limit of 16 KiB in ${maxParts} frames. Show the device's Ethereum account or signature.`,
  )

export type Progress = { read: number; parts: number }

/** Which types are wanted, and what to say of a code of another type, or of one that is no UR and so has none. */
export type Wanted = { types: string[]; refusal(type: string | undefined): string }

const maxUnfinished = 8

/** Collects frames in any order. Each UR has a decoder of its own, so that the frames of one never block another. */
export function frameReader(wanted: Wanted) {
  const unfinished = new Map<string, URDecoder>()

  /** Throws if the frame is of no use, and keeps what it has read so far. */
  return function read(scanned: string): Resource | Progress {
    const text = scanned.trim().toLowerCase()
    if (!text.startsWith('ur:')) throw invalidParams(wanted.refusal(undefined))
    if (text.length > 2 * maxBytes + 100) throw tooLarge()
    const frame = parseFrame(text)
    if (!frame) throw damaged()
    const { type, sequence, body } = frame
    if (!wanted.types.includes(type)) throw invalidParams(wanted.refusal(type))
    if (!sequence) return { type, cbor: body }

    // The decoder allocates for whatever length a frame declares, so that is checked first.
    const part = readCbor(partSchema, body)
    if (!part) throw damaged()
    const [number, parts, length, checksum, fragment] = part
    if (parts > maxParts || length > maxBytes) throw tooLarge()
    if (sequence !== `${number}-${parts}/` || parts !== Math.ceil(length / fragment.length)) throw damaged()

    const id = [type, parts, length, checksum, fragment.length].join()
    const decoder = unfinished.get(id) ?? new URDecoder()
    unfinished.delete(id)
    decoder.receivePart(text)
    if (decoder.isError()) throw damaged()
    if (decoder.isSuccess()) return { type, cbor: decoder.resultUR().cbor }
    unfinished.set(id, decoder)
    for (const oldest of [...unfinished.keys()].slice(0, -maxUnfinished)) unfinished.delete(oldest)
    return { read: decoder.receivedPartIndexes().length, parts }
  }
}
