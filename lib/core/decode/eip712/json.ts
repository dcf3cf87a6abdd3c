import { isInteger, isSafeNumber, parse } from 'lossless-json'
import { stringToBytes } from 'viem'
import { stringify } from '../../action/json.ts'
import { maxPayloadBytes } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'

export const maxDepth = 16

const tooLarge = (root: string) => invalidParams(`${root}: must be at most 128 KiB`)
const tooDeep = (root: string) => invalidParams(`${root}: must be nested at most ${maxDepth} deep`)

/** A number that cannot be held exactly becomes NaN, which no type accepts. */
export function exactNumber(text: string): number | bigint {
  if (isSafeNumber(text)) return Number(text)
  return isInteger(text) ? BigInt(text) : Number.NaN
}

/** JSON.parse would round an integer above 2^53, and would pick silently between two values of one key. */
export function parseExactJson(text: string, root: string): unknown {
  try {
    return parse(text, undefined, exactNumber)
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(root)
    throw invalidParams(`${root}: is not valid JSON: ${stringify((error as Error).message.slice(0, 120))}`)
  }
}

export function checkSize(text: string, root: string): void {
  if (text.length > maxPayloadBytes || stringToBytes(text).length > maxPayloadBytes) throw tooLarge(root)
}

/** Enforces the size and depth limits of typed data. The `message` member counts as the first level. */
export function checkExtent(value: unknown, root: string): void {
  let values = 0
  function visit(item: unknown, depth: number): void {
    if (++values > maxPayloadBytes) throw tooLarge(root)
    if (typeof item !== 'object' || item === null) return
    if (depth > maxDepth) throw tooDeep(root)
    for (const child of Object.values(item)) visit(child, depth + 1)
  }
  visit(value, 0)
  checkSize(stringify(value) ?? '', root)
}
