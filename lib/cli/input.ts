import { createReadStream } from 'node:fs'
import { isSafeNumber, LosslessNumber, type NumberParser, parse } from 'lossless-json'
import { messageOf } from './command.ts'

export const mebibyte = 1024 * 1024

const nameOf = (file: string) => (file === '-' ? 'standard input' : file)
const streamOf = (file: string) => (file === '-' ? process.stdin : createReadStream(file))
const unreadable = (file: string, error: unknown) => new Error(`Cannot read ${nameOf(file)}: ${messageOf(error)}`)

/** Reads a file, or standard input for `-`, as UTF-8 without its byte order mark. */
async function readText(file: string, limit: number): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of streamOf(file)) {
      size += chunk.length
      // Reading stops at the limit, so that an endless stream is refused too.
      if (size > limit) throw new Error(`it is larger than ${limit / mebibyte} MiB`)
      chunks.push(chunk)
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks))
  } catch (error) {
    throw unreadable(file, error)
  }
}

/** Yields each line's bytes. It stops after yielding part of a line that exceeds `limit`, so memory stays bounded. */
export async function* readLines(file: string, limit: number): AsyncGenerator<Buffer> {
  let parts: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of streamOf(file)) {
      let start = 0
      for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
        yield Buffer.concat([...parts, chunk.subarray(start, end)])
        ;[parts, size, start] = [[], 0, end + 1]
      }
      parts.push(chunk.subarray(start))
      size += chunk.length - start
      if (size > limit) break
    }
  } catch (error) {
    throw unreadable(file, error)
  }
  if (size > 0) yield Buffer.concat(parts)
}

/** A number that JavaScript would round stays a LosslessNumber, so that the schema refuses it and names the field. */
const safeNumber = (text: string) => (isSafeNumber(text) ? Number(text) : new LosslessNumber(text))

/** Refuses a duplicate key with different values, since a person and a program might each read a different one. */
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
