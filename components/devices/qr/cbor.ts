import { decode, encode, type TagDecoder, Token, Type } from 'cborg'
import { concatBytes } from 'viem'
import { z } from '../../../lib/core/action/zod.ts'

// The CBOR of Uniform Resources, whose structures are maps with small integers as keys.

/** A field's place already says what it is, and devices differ in which tags they write, so every tag is skipped. */
const tags = new Proxy<TagDecoder[]>([], { get: () => (value: unknown) => value })

/** Gives `undefined` unless the bytes are CBOR of this shape. */
export function readCbor<Schema extends z.ZodType>(schema: Schema, bytes: Uint8Array): z.output<Schema> | undefined {
  try {
    return schema.parse(decode(bytes, { tags, useMaps: true }))
  } catch {
    return undefined
  }
}

/** A map, read as an object. `keys` gives each field's key, and any other key is ignored. */
export function cborMap<Shape extends z.ZodRawShape>(keys: Record<keyof Shape, number>, shape: Shape) {
  const named = (map: Map<unknown, unknown>) =>
    Object.fromEntries(Object.entries(keys).map(([name, key]) => [name, map.get(key) ?? undefined]))
  return z.preprocess((value) => (value instanceof Map ? named(value) : undefined), z.object(shape))
}

export const cborBytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array)
export const uint32 = z.int().min(0).max(0xffff_ffff)

/** The head of a map or a tag. CBOR writes it straight before its contents, so encoded items can be joined to it. */
const head = (token: Token) => encode({}, { typeEncoders: { Object: () => [token] } })

export const writeItem = (value: unknown): Uint8Array => encode(value)

export const writeTag = (tag: number, item: Uint8Array) => concatBytes([head(new Token(Type.tag, tag)), item])

export const writeMap = (fields: [key: number, item: Uint8Array][]) =>
  concatBytes([head(new Token(Type.map, fields.length)), ...fields.flatMap(([key, item]) => [encode(key), item])])
