import { type Address, type Hex, keccak256 } from 'viem'
import { type Action, actionSchema } from '../../../core/action/action.ts'
import { assetSchema } from '../../../core/action/asset.ts'
import { derivationPath } from '../../../core/action/device.ts'
import type { GuardTerms } from '../../../core/action/guard/terms.ts'
import { hashAction, hashMessage, hashSimulation } from '../../../core/action/hash.ts'
import { type Message, messageSchema } from '../../../core/action/message.ts'
import { parse, quote } from '../../../core/action/parse.ts'
import { address, bytes, bytes32, chainId, uint256 } from '../../../core/action/primitives.ts'
import { keepsProposalOpen } from '../../../core/action/proposal.ts'
import type { Reason } from '../../../core/action/refusal.ts'
import { canMove, isOpen, isSigned, type Kind, type State } from '../../../core/action/states.ts'
import { z } from '../../../core/action/zod.ts'
import { payloadDigest } from '../../../core/decode/payload.ts'
import { ensure } from './fault.ts'
import { type GuardVerifier, termsIn } from './guards.ts'
import { approvedDigests, checkTransaction, parsePayload } from './payloads.ts'
import type { ProposalVerifier } from './proposals.ts'
import type { SafeguardVerifier } from './safeguards.ts'

// Replays each review's entries, and checks that each follows from those before it.

const reviewEntry = z.looseObject({
  event: z.string(),
  review: z.string(),
  kind: z.enum(['action', 'message', 'coapproval']),
  requester: z.string(),
  intent_id: z.string(),
  review_hash: bytes32.optional(),
})
type ReviewEntry = z.output<typeof reviewEntry>

const received = z.object({
  chain_id: chainId,
  account: address,
  subject: z.object({
    action: actionSchema.optional(),
    payload: z.unknown().optional(),
    replaces: z.unknown().optional(),
    proposal: z.object({ id: z.string(), hash: bytes32 }).optional(),
  }),
})
const change = z
  .string()
  .regex(/^-?\d{1,78}$/)
  .transform(BigInt)
const step = z.object({
  movements: z.array(z.object({ asset: assetSchema, holder: address, change })),
  grants: z.array(z.object({ asset: assetSchema, spender: address, amount: uint256 })),
})
const simulated = z.object({
  block: z.object({ hash: bytes32, base_fee: uint256.optional() }),
  simulation: z.object({ steps: z.array(step) }),
  caps: z.array(z.object({ asset: assetSchema, amount: uint256 })).default([]),
})
const binding = z.looseObject({ review_hash: bytes32 })
const shown = z.object({ reviewHash: bytes32, needsPasskey: z.boolean().optional() })
const outgoing = z.object({ call: z.int(), transaction_hash: bytes32, raw: bytes.optional() })
const handover = z.object({ signer: z.enum(['ledger', 'qr']), path: derivationPath })
const hashes = z.array(bytes32)

type ReviewReplay = {
  kind: Kind
  requester: string
  intentId: string
  chainId: number
  account: Address
  state: State
  hash?: Hex
  /** True if the review hash that the requester gave is not the hash of its action. */
  hasWrongHash?: boolean
  /** `payload`, `action` and `terms` can be large, so each is dropped once it has been checked. */
  payload?: unknown
  action?: Action
  terms?: GuardTerms
  namesTerms?: boolean
  /** For each transaction: the digest of what was approved, its hash, and whether the signed bytes were checked. */
  calls?: { approved: Hex | undefined; hash?: Hex; bytes?: 'checked' | 'absent' }[]
  isReleased?: boolean
  /** The id of the proposal that the review was opened from. */
  proposal?: string
  /** True for a replacement, a delegation, and a signature that the owner gives as someone else's approver. */
  needsNoApprovers: boolean
  needsPasskey?: boolean
}

type Verifiers = { proposals: ProposalVerifier; safeguards: SafeguardVerifier; guards: GuardVerifier }

function startReplay(entry: ReviewEntry, proposals: ProposalVerifier): ReviewReplay {
  ensure(entry.event === 'transition' && entry.state === 'received', 'its review does not begin with "received"')
  const { chain_id: chainId, account, subject } = parse(received, entry, 'entry')
  const { kind, requester, intent_id: intentId, review_hash: hash } = entry
  const { action, payload, proposal, replaces } = subject
  ensure(
    !proposal || proposals.requireOpen(proposal.id).hash === proposal.hash,
    'it names its proposal by a false hash',
  )
  const request = { kind, requester, intentId, chainId, account, hash, payload, proposal: proposal?.id }
  const hasWrongHash = action && hashAction(action) !== hash
  const needsNoApprovers = kind === 'coapproval' || replaces !== undefined
  return { ...request, state: 'received', hasWrongHash, needsNoApprovers }
}

/** Reads the action or message in `holder`, and checks it against the review hash beside it. */
function readBound(replay: ReviewReplay, holder: Record<string, unknown>): Action | Message {
  const bound =
    replay.kind === 'action'
      ? parse(actionSchema, holder.action, 'action')
      : parse(messageSchema, holder.message, 'message')
  const hash = 'calls' in bound ? hashAction(bound) : hashMessage(bound)
  ensure(hash === holder.review_hash, `its review hash is false: the ${replay.kind}'s is ${hash}`)
  const { requester, intent_id, chain_id, account } = bound
  ensure(
    requester === replay.requester &&
      intent_id === replay.intentId &&
      chain_id === replay.chainId &&
      account === replay.account,
    `the ${replay.kind} names another requester, intent, chain or account than its request`,
  )
  if ('calls' in bound) return bound
  const payload = parsePayload(replay.payload)
  ensure(
    payload.scheme === bound.scheme && payloadDigest(payload) === bound.digest,
    'the digest is not that of the message that was asked for',
  )
  return bound
}

function checkSimulated(replay: ReviewReplay, entry: ReviewEntry): void {
  const { block, simulation, caps } = parse(simulated, entry, 'entry')
  const { action, terms } = replay
  ensure(action?.state_block_hash === block.hash, 'it was simulated on another block than the action pins')
  ensure(action.simulation_hash === hashSimulation(simulation), 'the simulation is not the one that the action names')
  replay.calls = approvedDigests(action, terms && { terms, caps }, block.base_fee).map((approved) => ({ approved }))
}

/** The hash is the first check, so a review with a wrong hash can only fail that check or end before any check runs. */
const mayFollowWrongHash = (state: State, reason: unknown) =>
  state === 'blocked' ? reason === 'HASH_MISMATCH' || reason === 'JOURNAL_UNAVAILABLE' : !isOpen(state)

function checkTransition(replay: ReviewReplay, entry: ReviewEntry, { proposals, safeguards, guards }: Verifiers): void {
  const to = parse(z.string(), entry.state, 'state') as State
  ensure(
    entry.from === replay.state && canMove(replay.kind, replay.state, to),
    `its review is in the state "${replay.state}", and cannot go from ${quote(String(entry.from))} to ${quote(to)}`,
  )
  ensure(
    !replay.hasWrongHash || mayFollowWrongHash(to, entry.reason),
    'its review hash is false, and it was not blocked as HASH_MISMATCH',
  )
  replay.state = to
  const refused = entry.binding === undefined ? undefined : parse(binding, entry.binding, 'binding')
  if (refused && entry.from === 'received') readBound(replay, refused)
  else ensure(!refused || refused.review_hash === replay.hash, 'its binding is not that of its review')
  if (to === 'simulated' && replay.kind === 'action') checkSimulated(replay, entry)
  if (to === 'in_review') {
    const card = parse(shown, entry.card, 'card')
    ensure(card.reviewHash === replay.hash, 'the card showed another review hash')
    replay.needsPasskey = card.needsPasskey
  }
  if (to === 'approved') safeguards.checkApproved(entry, replay.hash, replay.account, replay.needsPasskey === true)
  if (to === 'signed') {
    const proposal = replay.proposal === undefined ? undefined : proposals.requireOpen(replay.proposal).hash
    safeguards.checkSigned(entry, { ...replay, proposal })
    if (replay.kind === 'action') guards.checkSigned(replay)
  }
  const bound = to === 'bound' ? readBound(replay, entry) : undefined
  replay.action = bound && 'calls' in bound ? bound : undefined
  replay.terms = replay.action && termsIn(entry, replay.action)
  if (replay.terms) replay.namesTerms = true
  if (replay.terms?.delegate) replay.needsNoApprovers = true
  if (replay.proposal && bound) proposals.checkBound(replay.proposal, bound, replay.terms)
  const isFinal =
    to === 'blocked'
      ? !keepsProposalOpen(entry.reason as Reason) && !proposals.hasApprovals(replay.proposal)
      : to === 'signed' || to === 'rejected'
  if (replay.proposal && isFinal) proposals.markDecided(replay.proposal)
  replay.payload = undefined
  if (!isOpen(to) && !isSigned(to)) replay.calls = undefined
}

/** A review may be handed over more than once, since a restart of the browser forgets what the device has signed. */
function checkHandover({ state }: ReviewReplay, entry: ReviewEntry): void {
  ensure(state === 'approved', `a device got it, but its review is in the state "${state}"`)
  parse(handover, entry, 'entry')
}

function checkStored(replay: ReviewReplay, entry: ReviewEntry): void {
  const signed = parse(hashes, entry.transaction_hashes, 'transaction_hashes')
  const { calls } = replay
  ensure(calls?.length === signed.length && !calls[0]?.hash, 'it does not sign each approved call exactly once')
  replay.calls = calls.map((call, index) => ({ ...call, hash: signed[index] }))
}

async function checkOutgoing(replay: ReviewReplay, entry: ReviewEntry): Promise<void> {
  const { call: index, transaction_hash, raw } = parse(outgoing, entry, 'entry')
  const call = replay.calls?.[index]
  ensure(call?.hash === transaction_hash, 'it names a transaction that its review did not sign')
  if (raw) {
    await checkTransaction(raw, call.approved, replay.account)
    ensure(keccak256(raw) === transaction_hash, 'the transaction hash is not that of the signed bytes')
    call.bytes = 'checked'
  } else if (entry.event === 'sent' || entry.event === 'mined') call.bytes ??= 'absent'
}

/** `unchecked` counts sent transactions whose signed bytes the wallet had discarded before it learnt they were sent. */
export type ReviewCounts = { reviews: number; transactions: number; unchecked: number; messages: number }

export function createReviewVerifier(verifiers: Verifiers) {
  const { proposals } = verifiers
  const replays = new Map<string, ReviewReplay>()

  async function checkEntry(line: unknown): Promise<void> {
    const entry = parse(reviewEntry, line, 'entry')
    const replay = replays.get(entry.review)
    if (!replay) return void replays.set(entry.review, startReplay(entry, proposals))
    const { event, kind, requester, intent_id, review_hash } = entry
    if (event === 'transition' && entry.state === 'bound') replay.hash ??= review_hash
    ensure(
      kind === replay.kind && requester === replay.requester && intent_id === replay.intentId,
      'its kind, requester or intent is not that of its review',
    )
    ensure(review_hash === replay.hash, 'its review hash is not that of its review')
    if (event === 'transition') checkTransition(replay, entry, verifiers)
    if (event === 'declined' && replay.proposal) proposals.markDecided(replay.proposal)
    if (event === 'handed_over') checkHandover(replay, entry)
    if (event === 'stored' || event === 'released') {
      ensure(replay.state === 'signed', `it holds a signature, but its review is in the state "${replay.state}"`)
      if (kind === 'action') checkStored(replay, entry)
      else replay.isReleased = true
    }
    if (entry.transaction_hash !== undefined || entry.raw !== undefined) await checkOutgoing(replay, entry)
  }

  function counts(): ReviewCounts {
    const all = [...replays.values()]
    const withBytes = (wanted: string) =>
      all.flatMap(({ calls = [] }) => calls).filter((c) => c.bytes === wanted).length
    const messages = all.filter(({ isReleased }) => isReleased).length
    return { reviews: all.length, transactions: withBytes('checked'), unchecked: withBytes('absent'), messages }
  }

  return { checkEntry, counts }
}
