import { createReadStream } from 'node:fs'
import { isSafeNumber, LosslessNumber, type NumberParser, parse } from 'lossless-json'
import { messageOf } from './command.ts'

export const mebibyte = 1024 * 1024

const nameOf = (file: string) => (file === '-' ? 'standard input' : file)

/** Stops reading at the limit, so that an endless stream is refused too. */
async function readBytes(file: string, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
    size += chunk.length
    if (size > limit) throw new Error(`it is larger than ${limit / mebibyte} MiB`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** Reads a file, or standard input for `-`, as UTF-8 without its byte order mark. */
export async function readText(file: string, limit = mebibyte): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readBytes(file, limit))
  } catch (error) {
    throw new Error(`Cannot read ${nameOf(file)}: ${messageOf(error)}`)
  }
}

/** A number that JavaScript would round is not made one, so that a schema refuses it by its field's name. */
const safeNumber = (text: string) => (isSafeNumber(text) ? Number(text) : new LosslessNumber(text))

/** Refuses a key with two values, which a person and a program might read differently. */
export async function readJson(
  file: string,
  limit = mebibyte,
  readNumber: NumberParser = safeNumber,
): Promise<unknown> {
  const text = await readText(file, limit)
  try {
    return parse(text, null, readNumber)
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is nested too deeply' : messageOf(error)
    throw new Error(`Cannot read ${nameOf(file)} as JSON: ${cause}`)
  }
}
