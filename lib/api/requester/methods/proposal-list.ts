import type { Hex } from 'viem'
import type { Fate } from '../../../core/action/fate.ts'
import { maxListedProposals, stateFilters, stateGroupOf } from '../../../core/action/listing.ts'
import { referenceText } from '../../../core/action/notes.ts'
import { fateOfCall, type Standing } from '../../../core/action/standing.ts'
import { z } from '../../../core/action/zod.ts'
import type { Payment } from '../../../core/decode/payments.ts'
import { foldName } from '../../../core/policy/likeness.ts'
import { outcomeOfSigned } from '../../../signing/duplicates.ts'
import { signedIntent } from '../../../signing/outcome.ts'
import { type Reader, read, startingWith } from '../../../storage/database.ts'
import type { StoredProposal } from '../../../storage/proposal.ts'
import { findProposal, isLive, listLive, wasSigned } from '../../../storage/proposal-progress.ts'
import { isUndecided } from '../../../storage/review.ts'
import { reviewsOfIntent } from '../../../storage/review-transitions.ts'
import type { ArchivedReview } from '../../../storage/schema.ts'
import { getSignedRequest } from '../../../storage/signed-requests.ts'
import { accountFor, type Caller, method } from '../caller.ts'
import { archivedStatus, delayTeller, duplicateTeller, proposalStatus } from './status.ts'

// countersign_listProposals, by which a requester that remembers nothing learns what waits and what was paid.

const filterSchema = z.strictObject({
  state: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(stateFilters, `must be one of ${stateFilters.join(', ')}`))
    .optional(),
  intent_id: referenceText.optional(),
  reference: referenceText.optional(),
  limit: z.int().min(1).max(maxListedProposals).default(20),
  cursor: z
    .string()
    .trim()
    .regex(/^\d{16}-0x[\da-f]{64}$/, 'must be the next_cursor of an earlier page')
    .optional(),
})

/** One proposal hash. `place` sorts it by time, and is the cursor of the page that it ends. */
type Entry = { hash: Hex; place: string; intentId: string; payments?: Payment[]; archived?: ArchivedReview }

const placeOf = (at: number, hash: Hex) => `${String(Math.floor(at)).padStart(16, '0')}-${hash}`

/** The requester's proposals, the latest first. Of those that were archived, only the signed ones are kept. */
async function entriesOf(reader: Reader, requester: string): Promise<Entry[]> {
  const [stored, archivedReviews] = await Promise.all([
    reader.objectStore('proposals').index('hash').getAll(startingWith(requester)),
    reader.objectStore('archivedReviews').index('proposal').getAll(startingWith(requester)),
  ])
  const entries = new Map<Hex, Entry>()
  for (const { hash, createdAt, intentId, payments } of stored.sort((a, b) => a.createdAt - b.createdAt))
    entries.set(hash, { hash, place: placeOf(createdAt, hash), intentId, payments })
  for (const archived of archivedReviews) {
    const { id, intentId, proposalHash: hash } = archived
    const { at = 0, payments } = (await getSignedRequest(reader, id)) ?? {}
    if (hash) entries.set(hash, { hash, place: placeOf(at, hash), intentId, payments, archived })
  }
  return [...entries.values()].sort((a, b) => (a.place < b.place ? 1 : -1))
}

const termsOf = ({ chainId, account, createdAt, deadline, max_fee }: StoredProposal) => ({
  chain_id: chainId,
  account,
  proposed_at: Math.floor(createdAt / 1000),
  deadline,
  max_fee: String(max_fee),
})

/** `signed` is the id of its signed review. There is nothing if the proposal has just been archived unsigned. */
async function standingOf(requester: string, { hash, archived }: Entry) {
  if (archived) {
    const account = (await read((reader) => getSignedRequest(reader, archived.id)))?.account
    return { signed: archived.id, told: { chain_id: archived.chainId, account, ...archivedStatus(archived, hash) } }
  }
  const progress = await read((reader) => findProposal(reader, requester, hash))
  if (!progress) return undefined
  const told = { ...termsOf(progress.proposal), ...(await proposalStatus(progress)) }
  return {
    live: isLive(progress) ? progress.proposal : undefined,
    signed: wasSigned(progress) ? progress.review?.id : undefined,
    told,
  }
}

/** A proposal that ended unsigned may have been revised or proposed again, and its intent paid after all. */
async function standingOfIntent(requester: string, intentId: string): Promise<Standing | undefined> {
  const [live, reviews] = await read((reader) =>
    Promise.all([listLive(reader), reviewsOfIntent(reader, requester, intentId)]),
  )
  const isProposed = live.some(({ proposal }) => proposal.requester === requester && proposal.intentId === intentId)
  return isProposed || reviews.some(isUndecided) ? 'waiting' : (await signedIntent(requester, intentId))?.carried_out
}

function paymentLine({ amount, ...payment }: Payment, outcome: { fate: Fate; made: Hex[] } | 'waiting') {
  const { fate, hash } = outcome === 'waiting' ? { fate: outcome, hash: undefined } : fateOfCall(payment.call, outcome)
  return { ...payment, amount: String(amount), paid: fate, transaction_hash: hash }
}

type Found = NonNullable<Awaited<ReturnType<typeof standingOf>>> & Entry

async function describe(caller: Caller, found: Found[]) {
  const { requester } = caller
  const listed = await read(async (reader) => {
    const [tellDelays, tellDuplicates] = [await delayTeller(reader, caller), await duplicateTeller(reader, caller)]
    const all = []
    for (const { live, hash, intentId, signed, told, payments: proposed } of found) {
      const isWaiting = stateGroupOf(told.state) === 'waiting'
      const outcome = signed ? await outcomeOfSigned(reader, signed) : { fate: 'no' as const, made: [] }
      const payments = (signed && (await getSignedRequest(reader, signed))?.payments) || proposed
      const unpaid = payments?.filter(({ call }) => fateOfCall(call, outcome).fate === 'no') ?? []
      const mayBeRepeated = outcome.fate === 'no' || outcome.fate === 'partly'
      const request = { requester, intentId, chainId: told.chain_id, payments: unpaid }
      all.push({
        proposal_hash: hash,
        intent_id: intentId,
        ...told,
        carried_out: isWaiting && !signed ? 'waiting' : outcome.fate,
        payments: payments?.map((each) => paymentLine(each, isWaiting && !signed ? 'waiting' : outcome)),
        ...(live && tellDelays(live)),
        duplicates: mayBeRepeated ? await tellDuplicates(request) : undefined,
      })
    }
    return all
  })
  return Promise.all(
    listed.map(async (each) => {
      const hasEnded = stateGroupOf(each.state) === 'unsigned'
      return { ...each, intent_carried_out: hasEnded ? await standingOfIntent(requester, each.intent_id) : undefined }
    }),
  )
}

export const listProposals = method(z.tuple([filterSchema.prefault({})]), async (caller, [filter]) => {
  accountFor(caller)
  const { state, intent_id, reference, limit, cursor } = filter
  const isNamed = (wanted: string | undefined, names: (string | undefined)[]) =>
    wanted === undefined || names.some((name) => name !== undefined && foldName(name) === foldName(wanted))
  const isWanted = ({ place, intentId, payments = [] }: Entry) =>
    (!cursor || place < cursor) &&
    isNamed(intent_id, [intentId]) &&
    // The intent id stands for the reference of a payment that has none.
    isNamed(reference, [intentId, ...payments.map((payment) => payment.reference)])

  const found: Found[] = []
  for (const entry of (await read((reader) => entriesOf(reader, caller.requester))).filter(isWanted)) {
    const standing = await standingOf(caller.requester, entry)
    const names = standing ? [standing.told.state, stateGroupOf(standing.told.state)] : []
    if (standing && (!state || names.includes(state))) found.push({ ...entry, ...standing })
    if (found.length > limit) break
  }
  const page = found.slice(0, limit)
  return { proposals: await describe(caller, page), next_cursor: found.length > limit ? page.at(-1)?.place : undefined }
})
