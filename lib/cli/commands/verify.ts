import { Fault } from '../../storage/journal/verify/fault.ts'
import { createVerifier, type Verified } from '../../storage/journal/verify/verifier.ts'
import { exitCodes, messageOf, type Run, readArgs, refuse, UsageError, warn } from '../command.ts'
import { mebibyte, readLines } from '../input.ts'

/** This is far more than the longest line that the wallet writes, even for the largest request. */
const maxLineBytes = 32 * mebibyte

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Decodes a line, dropping any byte order mark and carriage return. */
function textOf(line: Buffer): string {
  if (line.length > maxLineBytes) throw new Fault(`it is longer than ${maxLineBytes / mebibyte} MiB`)
  return utf8.decode(line).trim()
}

/** A library's error message can span many lines, so only the start of its first line is shown. */
const causeOf = (error: unknown) =>
  error instanceof Fault ? error.message : `it is malformed: ${messageOf(error).split('\n')[0]?.slice(0, 300)}`

async function verify(file: string): Promise<Verified | string> {
  const { checkLine, finish } = createVerifier()
  let number = 0
  let nextLine = 1
  for await (const line of readLines(file, maxLineBytes)) {
    number += 1
    if (number === 1 && /^(fffe|feff)/.test(line.toString('hex', 0, 2))) {
      throw new Error('The file was saved as UTF-16. Save it as UTF-8, or export it again.')
    }
    try {
      const text = textOf(line)
      if (text === '') continue
      await checkLine(text)
      nextLine = number + 1
    } catch (error) {
      return `line ${number}: ${causeOf(error)}`
    }
  }
  try {
    return finish()
  } catch (error) {
    return `line ${nextLine}: ${causeOf(error)}`
  }
}

const digitsOf = (fingerprint: string) => fingerprint.toLowerCase().replace(/[\s:-]/g, '')

function report(verified: Verified): string {
  const count = (label: string, number: number) => `${label}: ${number.toLocaleString('en')}`
  const countIfAny = (label: string, number: number) => (number > 0 ? [count(label, number)] : [])
  return [
    'The journal is whole, and agrees with itself.',
    count('Entries', verified.entries),
    ...countIfAny('Proposals', verified.proposals),
    count('Reviews', verified.reviews),
    count('Transactions signed as approved', verified.transactions),
    ...countIfAny('Transactions whose signed bytes were not kept, and so not checked', verified.unchecked),
    count('Messages signed', verified.messages),
    ...countIfAny('Passkey assertions checked', verified.assertions),
    ...countIfAny("Approvers' signatures checked", verified.approvals),
    `Exported: ${verified.signedAt}`,
    `Key fingerprint: ${verified.fingerprint}`,
  ].join('\n')
}

export const run: Run = async (args) => {
  const { flags, operands } = readArgs(args, ['FILE'], { fingerprint: { type: 'string' } })
  const expected = flags.fingerprint === undefined ? undefined : digitsOf(flags.fingerprint)
  if (expected !== undefined && !/^[0-9a-f]{32}$/.test(expected)) {
    throw new UsageError('--fingerprint must be the 32 hex digits that Settings → Journal shows')
  }
  const result = await verify(operands[0])
  if (typeof result === 'string') return refuse(result)
  if (expected && expected !== digitsOf(result.fingerprint)) {
    return refuse(`the checkpoint is signed by another key, with the fingerprint ${result.fingerprint}`)
  }
  console.log(report(result))
  if (!expected) warn('anyone can sign a journal: compare this fingerprint with the one in Settings → Journal')
  return exitCodes.success
}
