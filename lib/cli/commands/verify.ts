import { openVerifier, type Verified } from '../../journal/verify/chain.ts'
import { Fault } from '../../journal/verify/fault.ts'
import { exitCodes, messageOf, type Run, readArgs, UsageError, warn } from '../command.ts'
import { mebibyte, readLines } from '../input.ts'

/** Far more than the wallet writes for the largest request. */
const maxLineBytes = 32 * mebibyte

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Without a byte order mark or a carriage return. */
function textOf(line: Buffer): string {
  if (line.length > maxLineBytes) throw new Fault(`it is longer than ${maxLineBytes / mebibyte} MiB`)
  return utf8.decode(line).trim()
}

/** A library's message may run on for many lines. */
const causeOf = (error: unknown) =>
  error instanceof Fault ? error.message : `it is malformed: ${messageOf(error).split('\n')[0]?.slice(0, 300)}`

async function verify(file: string): Promise<Verified | string> {
  const { take, finish } = openVerifier()
  let number = 0
  let due = 1
  for await (const line of readLines(file, maxLineBytes)) {
    number += 1
    if (number === 1 && /^(fffe|feff)/.test(line.toString('hex', 0, 2))) {
      throw new Error('The file was saved as UTF-16. Save it as UTF-8, or export it again.')
    }
    try {
      const text = textOf(line)
      if (text === '') continue
      await take(text)
      due = number + 1
    } catch (error) {
      return `line ${number}: ${causeOf(error)}`
    }
  }
  try {
    return finish()
  } catch (error) {
    return `line ${due}: ${causeOf(error)}`
  }
}

const digitsOf = (fingerprint: string) => fingerprint.toLowerCase().replace(/[\s:-]/g, '')

function report(verified: Verified): string {
  const {
    entries,
    proposals,
    reviews,
    transactions,
    unchecked,
    messages,
    assertions,
    approvals,
    signedAt,
    fingerprint,
  } = verified
  const count = (number: number) => number.toLocaleString('en')
  return [
    'The journal is whole, and agrees with itself.',
    `Entries: ${count(entries)}`,
    ...(proposals > 0 ? [`Proposals: ${count(proposals)}`] : []),
    `Reviews: ${count(reviews)}`,
    `Transactions signed as approved: ${count(transactions)}`,
    ...(unchecked > 0
      ? [`Transactions whose signed bytes were not kept, and so not checked: ${count(unchecked)}`]
      : []),
    `Messages signed: ${count(messages)}`,
    ...(assertions > 0 ? [`Passkey assertions checked: ${count(assertions)}`] : []),
    ...(approvals > 0 ? [`Approvers' signatures checked: ${count(approvals)}`] : []),
    `Exported: ${signedAt}`,
    `Key fingerprint: ${fingerprint}`,
  ].join('\n')
}

export const run: Run = async (args) => {
  const { flags, operands } = readArgs(args, ['FILE'], { fingerprint: { type: 'string' } })
  const expected = flags.fingerprint === undefined ? undefined : digitsOf(flags.fingerprint)
  if (expected !== undefined && !/^[0-9a-f]{32}$/.test(expected)) {
    throw new UsageError('--fingerprint must be the 32 hex digits that Settings → Journal shows')
  }
  const result = await verify(operands[0])
  if (typeof result === 'string') {
    warn(result)
    return exitCodes.refused
  }
  if (expected && expected !== digitsOf(result.fingerprint)) {
    warn(`the checkpoint is signed by another key, with the fingerprint ${result.fingerprint}`)
    return exitCodes.refused
  }
  console.log(report(result))
  if (!expected) warn('anyone can sign a journal: compare this fingerprint with the one in Settings → Journal')
  return exitCodes.success
}
