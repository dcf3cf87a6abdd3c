import type { Address } from 'viem'
import { bind, bindProposal, FeesTooHigh, feesToFit } from '../chain/bind/bind.ts'
import { decodeCalls } from '../chain/bind/context.ts'
import type { Draft, DraftCall } from '../chain/bind/draft.ts'
import { type Block, describeLag, requireChainId } from '../chain/rpc/blocks.ts'
import { newerBlock } from '../chain/rpc/pinning.ts'
import type { Action } from '../core/action/action.ts'
import { isDeviceKind } from '../core/action/device.ts'
import { canBeGuarded, executionOf } from '../core/action/execution.ts'
import { type GuardTerms, versionWithTerms } from '../core/action/guard/terms.ts'
import type { Proposal } from '../core/action/proposal.ts'
import { type Reason, Refusal } from '../core/action/refusal.ts'
import { payloadDigest } from '../core/decode/payload.ts'
import { opaque } from '../core/decode/reading.ts'
import { requestTermsOf } from '../core/policy/approval-request.ts'
import { bindingSeconds } from '../core/policy/document.ts'
import { nowSeconds } from '../platform/clock.ts'
import { read } from '../storage/database.ts'
import { deadlinePassed, getProposalBody } from '../storage/proposal-progress.ts'
import { hashedObjectOf, hashOf, isBound, type Review, type Subject } from '../storage/review.ts'
import { chainIsGranted, intentIsUnused, requireRecent } from './checks/request.ts'
import { atPresent, fetchBlockToPin, type ReviewContext } from './context.ts'
import { endOfCalls, endOfMessage } from './deadline.ts'
import { rulesOf } from './exposure.ts'
import { unwrap } from './facts.ts'
import type { BoundRequest } from './gather.ts'
import { requireAtomicity } from './guard/atomic.ts'
import { recallTerms, termsFor } from './guard/terms.ts'
import { prefetch } from './prefetch.ts'
import { type Repetition, repetitionOf, termsToRepeat } from './repetition.ts'
import { noteReadings } from './trace.ts'

// Binding fills in what a requester left open (nonce, gas, fees, bounds, block, expiry), so that there is one whole
// object to hash. It is not trusted: its result goes through every check, as a requester's own action would.

/** Runs the checks that need no bound object first, so that a request that must fail them gets their reason. */
async function bindingTerms({ wallet, chain }: ReviewContext, deadline = Number.POSITIVE_INFINITY) {
  chainIsGranted(wallet)
  await requireChainId(unwrap(chain).network)
  intentIsUnused(wallet)
  const expiry = deadlinePassed({ deadline })
  if (expiry) throw expiry
  const { requester, intentId: intent_id, account } = wallet.scope
  const expires_at = Math.min(
    deadline,
    nowSeconds() + bindingSeconds(rulesOf(wallet), isDeviceKind(wallet.signer?.kind)),
  )
  return { intent_id, requester, account, policy_version: wallet.policyVersion, expires_at }
}

const mayPassLater: Reason[] = ['SIMULATION_FAILED', 'SIMULATION_UNAVAILABLE', 'OPAQUE_PAYLOAD']

type Terms = Awaited<ReturnType<typeof bindingTerms>>

/**
 * Binds at a block that lagging backends have. Calls can fail there for want of something that has only just been
 * mined, such as incoming funds, so they are then bound at the newest block.
 */
async function bindAtPin(
  context: ReviewContext,
  { calls, deadline }: { calls: DraftCall[]; deadline?: number },
  bindAt: (terms: Terms, head: Block) => Promise<Action>,
  choices: GuardChoices,
): Promise<BoundCalls> {
  chainIsGranted(context.wallet)
  const pinning = fetchBlockToPin(context)
  prefetch(context, calls, pinning)
  const [terms, pinned] = [await bindingTerms(context, deadline), await pinning]
  const boundAt = async (head: Block) =>
    underGuard(context, await withinDeadline(context, await bindAt(terms, head), head), choices)
  return boundAt(pinned).catch(async (error) => {
    const mayBeEarly = error instanceof Refusal && mayPassLater.includes(error.reason)
    const newer = mayBeEarly && (await newerBlock(unwrap(context.chain).network, pinned))
    if (!newer) throw error
    return boundAt(await atPresent(context, newer))
  })
}

/** Brings a binding's expiry forward to `end`. `lapsesAt` is set if it did, since binding again would then not help. */
function endingBy<Bound extends { expires_at: number }>(bound: Bound, end: number): [Bound, lapsesAt?: number] {
  return end <= bound.expires_at ? [{ ...bound, expires_at: end }, end] : [bound]
}

type BoundCalls = { action: Action; head: Block; lapsesAt?: number; guard?: GuardTerms; approveBy?: number }

/** `maxFee` is a proposal's, which must also cover the guard's gas. */
type GuardChoices = { delegate?: Address; maxFee?: bigint; repeats?: Repetition }

const miningSeconds = 30

/** A guarded transaction that is mined after its expiry burns its fee, so its card ends while there is time to mine it. */
const approvalEndOf = ({ expires_at }: Action, { isDevelopment }: Block) =>
  isDevelopment
    ? undefined
    : expires_at - Math.min(miningSeconds, Math.max(0, Math.floor((expires_at - nowSeconds()) / 3)))

async function underGuard(context: ReviewContext, bound: BoundCalls, { delegate, maxFee, repeats }: GuardChoices) {
  if (!context.wallet.hasGuard && !delegate) return bound
  const guard = await (repeats && !delegate
    ? termsToRepeat(context, repeats, bound.action, bound.head)
    : termsFor(context, bound.action, bound.head, delegate))
  const action = { ...bound.action, policy_version: versionWithTerms(bound.action.policy_version, guard) }
  const { kind, sent } = executionOf(action, { terms: guard, caps: [] })
  const sendable = { ...action, calls: sent }
  const fees = maxFee === undefined ? {} : await feesToFit(unwrap(context.chain), bound.head, sendable, maxFee)
  const approveBy = kind === 'guarded' ? approvalEndOf(action, bound.head) : undefined
  return { ...bound, action: { ...action, ...fees }, guard, approveBy }
}

async function withinDeadline(context: ReviewContext, bound: Action, head: Block): Promise<BoundCalls> {
  const readings = await decodeCalls(unwrap(context.chain), head, bound.account, bound.calls, bound.nonce)
  const [action, lapsesAt] = endingBy(bound, await endOfCalls(context, readings))
  return { action, head, lapsesAt }
}

async function bindDraftAt(
  context: ReviewContext,
  draft: Draft,
  terms: Terms,
  head: Block,
  repeats?: Repetition,
): Promise<Action> {
  const { wallet } = context
  const [chain, now] = [unwrap(context.chain), nowSeconds()]
  requireRecent({
    ...wallet,
    now,
    pinned: { value: head },
    head: { value: head },
    lags: await describeLag(chain.network, now),
  })
  // The journal is told how the calls were read even if they then revert. `bind` shares this reading.
  const traced = decodeCalls(chain, head, terms.account, draft.calls, draft.nonce).then(
    (readings) => noteReadings(context, readings),
    () => undefined,
  )
  const { max_slippage_bps: maxSlippageBps, approvers } = rulesOf(wallet)
  // An approver's wallet cannot know of this one's guard, and would take a tightened bound for a false claim.
  const mayTighten = wallet.hasGuard && !repeats && canBeGuarded(draft.calls) && !approvers
  return bind(chain, head, draft, { ...terms, maxSlippageBps, mayTighten, kept: repeats?.bounds }).finally(() => traced)
}

export const bindDraft = (context: ReviewContext, draft: Draft, repeats?: Repetition) =>
  bindAtPin(context, draft, (terms, head) => bindDraftAt(context, draft, terms, head, repeats), { ...draft, repeats })

export const bindProposed = (context: ReviewContext, proposal: Proposal) =>
  bindAtPin(context, proposal, (terms, head) => bindProposal(unwrap(context.chain), head, proposal, terms), {
    maxFee: proposal.max_fee,
  })

async function bindOpened(context: ReviewContext, proposalId: string) {
  // `petition` is the stored name of what was proposed.
  const request = (await read((reader) => getProposalBody(reader, proposalId)))?.petition
  if (!request || !('proposal' in request)) throw new Refusal('CANCELLED', 'Its proposal has ended.')
  return bindProposed(context, request.proposal).catch((error) => {
    // Its max_fee was enough in the dry run, and fees may fall again before its deadline, so it stays in the inbox.
    throw error instanceof FeesTooHigh ? new Refusal('STATE_CHANGED', error.message) : error
  })
}

async function bindSubject(
  context: ReviewContext,
  subject: Subject,
): Promise<Pick<BoundRequest, 'subject' | 'boundAt'>> {
  if (subject.kind === 'action' && subject.draft) {
    const { proposal, draft, replaces } = subject
    const repeats = replaces && (await repetitionOf(replaces))
    const { head, ...bound } = await (proposal ? bindOpened(context, proposal.id) : bindDraft(context, draft, repeats))
    requireAtomicity({ ...subject, ...bound })
    return { subject: { ...subject, ...bound }, boundAt: head }
  }
  if (subject.kind === 'message' && subject.payload) {
    const { payload, cosigns, proposal } = subject
    const terms = await bindingTerms(context, (cosigns ? requestTermsOf(cosigns) : proposal)?.deadline)
    const signable = { chain_id: context.wallet.scope.chainId, scheme: payload.scheme, digest: payloadDigest(payload) }
    const [message, lapsesAt] = endingBy({ ...terms, ...signable }, await endOfMessage(context, payload))
    return { subject: { ...subject, payload, message, lapsesAt } }
  }
  throw opaque(subject.opaque ?? 'The request holds nothing that can be read.')
}

/** A review's subject with its hash: the requester's own, or else bound here. */
export async function bindReview(
  context: ReviewContext,
  { subject, hash, notes }: Pick<Review, 'subject' | 'hash' | 'notes'>,
): Promise<BoundRequest> {
  if (isBound(subject) && hash) {
    const guard = subject.kind === 'action' && (subject.guard ?? (await recallTerms(subject.action)))
    return { subject: guard ? { ...subject, guard } : subject, hash, notes }
  }
  const bound = await bindSubject(context, subject)
  const review_hash = hashOf(bound.subject)
  context.trace.binding = { review_hash, [subject.kind]: hashedObjectOf(bound.subject) }
  return { ...bound, hash: review_hash, notes }
}
