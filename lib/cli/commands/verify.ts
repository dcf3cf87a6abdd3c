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

async function verifyFile(
  file: string,
  { checkLine, finish }: ReturnType<typeof createVerifier>,
): Promise<Verified | string> {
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

/** Several files are checked as one journal. */
async function verify(files: string[]): Promise<Verified | string> {
  const isSeries = files.length > 1
  const verifier = createVerifier({ isSeries })
  let result: Verified | string = 'there is no file'
  for (const file of files) {
    result = await verifyFile(file, verifier)
    if (typeof result === 'string') return isSeries ? `${file}: ${result}` : result
  }
  return result
}

const digitsOf = (fingerprint: string) => fingerprint.toLowerCase().replace(/[\s:-]/g, '')

function verdictOf({ after, through, isArchive }: Verified, files: number): string[] {
  if (after === undefined && !isArchive && files === 1) return ['The journal is whole, and agrees with itself.']
  const [first, last] = [(after ?? 0) + 1, through].map((seq) => seq.toLocaleString('en'))
  return [
    `Entries ${first} to ${last} are whole, and agree with one another.`,
    ...(files > 1 ? [`The ${files} files join with no gap.`] : []),
    ...(after === undefined ? [] : ['The entries before them are in an archive. To check it too, name it first.']),
    ...(isArchive ? ['The journal goes on after this archive. To check the rest too, name a later export last.'] : []),
  ]
}

function report(verified: Verified, files: number): string {
  const count = (label: string, number: number) => `${label}: ${number.toLocaleString('en')}`
  const countIfAny = (label: string, number: number) => (number > 0 ? [count(label, number)] : [])
  return [
    ...verdictOf(verified, files),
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
  const { flags, operands } = readArgs(args, ['FILE'], { fingerprint: { type: 'string' } }, { takesMore: true })
  const expected = flags.fingerprint === undefined ? undefined : digitsOf(flags.fingerprint)
  if (expected !== undefined && !/^[0-9a-f]{32}$/.test(expected)) {
    throw new UsageError('--fingerprint must be the 32 hex digits that Settings → Journal shows')
  }
  const result = await verify(operands)
  if (typeof result === 'string') return refuse(result)
  if (expected && expected !== digitsOf(result.fingerprint)) {
    return refuse(`the checkpoint is signed by another key, with the fingerprint ${result.fingerprint}`)
  }
  console.log(report(result, operands.length))
  if (!expected) warn('anyone can sign a journal: compare this fingerprint with the one in Settings → Journal')
  return exitCodes.success
}
