import { codes, RpcError } from '../core/action/rpc-error.ts'
import { formatTime } from '../core/card/values.ts'
import { now } from '../platform/clock.ts'
import { type Reader, read, type Writer, write } from './database.ts'
import { append } from './journal/journal.ts'
import { owner } from './review.ts'
import type { Tally } from './schema.ts'

// A request past a limit is turned away before it is stored, so that a flood cannot fill the journal.

const maxWaiting = 8
const maxProposals = 32
const maxRefusalsPerMinute = 120
const maxMebibytesPerDay = 32
const dayMs = 24 * 3600_000

class CutOff extends RpcError {
  readonly limit: string

  constructor(limit: string, message: string) {
    super(codes.limitExceeded, message)
    this.limit = limit
  }
}

/** A time in the future does not count either, or setting the clock back would lock a requester out for that long. */
const isWithin = (ms: number) => (at: number) => at <= now() && at > now() - ms

async function tallyOf(reader: Reader, requester: string): Promise<Tally> {
  const stored = await reader.objectStore('tallies').get(requester)
  const refusedAt = stored?.refusedAt.filter(isWithin(60_000)) ?? []
  const day = stored && isWithin(dayMs)(stored.since) ? stored : { since: now(), bytes: 0, cutOffBy: [] }
  return { ...day, requester, refusedAt }
}

export const wasRefusedLately = async (reader: Reader, requester: string) =>
  (await tallyOf(reader, requester)).refusedAt.length > 0

export async function countRefusal(writer: Writer, requester: string): Promise<void> {
  const tally = await tallyOf(writer, requester)
  await writer.objectStore('tallies').put({ ...tally, refusedAt: [...tally.refusedAt, now()] })
}

/** Counts the journal bytes of a request that was not signed, be it refused, cancelled or superseded. */
export async function countBytes(writer: Writer, requester: string, bytes: number): Promise<void> {
  const tally = await tallyOf(writer, requester)
  await writer.objectStore('tallies').put({ ...tally, bytes: tally.bytes + bytes })
}

/**
 * Journals a refusal that belongs to no review. The limits are checked again here, since many requests made at once
 * all found room when they came in.
 */
export async function journalRefusal(
  writer: Writer,
  entry: Record<string, unknown> & { event: string; requester: string },
) {
  await requireRoom(writer, entry.requester, 0)
  await countBytes(writer, entry.requester, await append(writer, entry))
  await countRefusal(writer, entry.requester)
}

export async function requireRoom(reader: Reader, requester: string, waiting: number): Promise<void> {
  if (waiting >= maxWaiting) {
    throw new CutOff('waiting', `${maxWaiting} reviews are already waiting. Ask again when one has ended.`)
  }
  const { refusedAt, bytes, since } = await tallyOf(reader, requester)
  if (refusedAt.length >= maxRefusalsPerMinute) {
    const message = `${maxRefusalsPerMinute} requests were refused within a minute. Wait before asking again.`
    throw new CutOff('refusals', message)
  }
  // The owner must always be able to cancel a transaction.
  if (requester !== owner && bytes >= maxMebibytesPerDay * 2 ** 20) {
    const cause = `Requests that were refused or withdrawn have filled ${maxMebibytesPerDay} MiB of the journal in a day.`
    throw new CutOff('bytes', `${cause} Ask again after ${formatTime(Math.ceil((since + dayMs) / 1000))}.`)
  }
}

export function requireInboxRoom(reader: Reader, requester: string, waiting: number): Promise<void> {
  if (waiting < maxProposals) return requireRoom(reader, requester, 0)
  throw new CutOff('proposals', `${maxProposals} proposals are already waiting. Cancel one, or wait for the owner.`)
}

/** If `error` is a limit's, journals that the requester was cut off: once a day for each limit. */
export async function noteCutOff(requester: string, error: unknown): Promise<void> {
  if (!(error instanceof CutOff)) return
  const { limit, message } = error
  async function note(writer: Writer) {
    const tally = await tallyOf(writer, requester)
    if (tally.cutOffBy.includes(limit)) return
    await writer.objectStore('tallies').put({ ...tally, cutOffBy: [...tally.cutOffBy, limit] })
    await append(writer, { event: 'flood_cut_off', requester, limit, message })
  }
  // Read first, because every write wakes the scheduler and each open page.
  const { cutOffBy } = await read((reader) => tallyOf(reader, requester))
  if (!cutOffBy.includes(limit)) await write(note, 'relaxed').catch(console.error)
}

export async function notingCutOff<Result>(requester: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    await noteCutOff(requester, error)
    throw error
  }
}
