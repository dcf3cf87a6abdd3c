import type { Hex } from 'viem'
import { actionSchema, maxCalls } from '../../../core/action/action.ts'
import { describeSignedIntent } from '../../../core/action/fate.ts'
import { notesSchema } from '../../../core/action/notes.ts'
import {
  address,
  bytes32,
  calldata,
  chainId,
  intentId,
  listOf,
  quoteId,
  uint256,
} from '../../../core/action/primitives.ts'
import { proposalSchema } from '../../../core/action/proposal.ts'
import { Refusal, refusalError } from '../../../core/action/refusal.ts'
import { invalidParams, RpcError } from '../../../core/action/rpc-error.ts'
import { isSigned } from '../../../core/action/states.ts'
import { z } from '../../../core/action/zod.ts'
import { propose } from '../../../inbox/propose.ts'
import { isUnlocked } from '../../../keys/lock.ts'
import { noSuchChain, openReviewContext, type ReviewContext } from '../../../signing/context.ts'
import { cancel } from '../../../signing/endings.ts'
import { rulesOf } from '../../../signing/exposure.ts'
import { versionForRequester } from '../../../signing/guard/terms.ts'
import { admit, leadingReview } from '../../../signing/intake.ts'
import { hashesOf, outcomeOf, signedIntent } from '../../../signing/outcome.ts'
import { prepare, report } from '../../../signing/prepare.ts'
import { archivedReviewOf } from '../../../storage/archived-reviews.ts'
import { read } from '../../../storage/database.ts'
import { findProposal, type Progress, wasSigned } from '../../../storage/proposal-progress.ts'
import { endProposal } from '../../../storage/proposal-transitions.ts'
import { isUndecided, type RequestScope, type Review } from '../../../storage/review.ts'
import { reviewsOfHash, writeOrRefuse } from '../../../storage/review-transitions.ts'
import type { ArchivedReview } from '../../../storage/schema.ts'
import { accountFor, type Caller, type Method, method, scopeOf } from '../caller.ts'
import { agentContext, watchOnlyOf } from './agents.ts'
import { listProposals } from './proposal-list.ts'
import { archivedStatus, cautionsOf, proposalStatus, reviewStatus } from './status.ts'

const scopeParams = z.strictObject({ chain_id: chainId.optional(), account: address.optional() })

const prepareParams = scopeParams.extend({
  calls: listOf(
    z.strictObject({ target: address, value: uint256.default(0n), calldata: calldata.default('0x') }),
    1,
    maxCalls,
  ),
  intent_id: intentId.optional(),
  quote_id: quoteId.optional(),
})

const submitParams = notesSchema.extend({
  action: actionSchema,
  review_hash: bytes32,
  version: z.literal([1, '1'], 'must be 1, the only version of the protocol').optional(),
})

const proposalParams = notesSchema.extend({ proposal: proposalSchema })

const reportParams = notesSchema.extend({
  reason: z.string().trim().min(1, 'must not be empty').max(2000, 'must be at most 2000 characters'),
})

const scopeNamedBy = (caller: Caller, named: z.output<typeof scopeParams> & { intent_id?: string }) =>
  scopeOf(caller, { account: named.account, chainId: named.chain_id, intentId: named.intent_id })

async function ownReview(caller: Caller, hash: Hex): Promise<Review> {
  accountFor(caller)
  const found = leadingReview(await read((reader) => reviewsOfHash(reader, caller.requester, hash)))
  if (!found) throw invalidParams('params[0]: is not the hash of a review or a proposal of this requester')
  return found
}

/** An archived review answers for its hash if it was signed, or if the hash has not been asked for again. */
async function ownArchived(caller: Caller, hash: Hex): Promise<ArchivedReview | undefined> {
  accountFor(caller)
  const [archived, later] = await read((reader) =>
    Promise.all([archivedReviewOf(reader, caller.requester, hash), reviewsOfHash(reader, caller.requester, hash)]),
  )
  return archived && (isSigned(archived.state) || later.length === 0) ? archived : undefined
}

const alreadySigned = () =>
  invalidParams('params[0]: was already signed. Only the owner can try to cancel a sent transaction')

function ownProposal(caller: Caller, hash: Hex): Promise<Progress | undefined> {
  accountFor(caller)
  return read((reader) => findProposal(reader, caller.requester, hash))
}

function withdrawProposal(id: string): Promise<void> {
  return writeOrRefuse(
    (writer) => endProposal(writer, id, new Refusal('CANCELLED', 'The requester cancelled it.')),
    'strict',
  )
}

async function cancelProposal(caller: Caller, { proposal }: Progress): Promise<void> {
  await withdrawProposal(proposal.id)
  const after = await ownProposal(caller, proposal.hash)
  if (after && wasSigned(after)) throw alreadySigned()
}

const alreadySignedData = z.looseObject({ reason: z.literal('INTENT_ALREADY_SIGNED') })

/** A requester that repeats a signed intent is told what became of it, so that it need not guess whether to pay again. */
async function tellingOutcome<Result>({ requester, intentId }: RequestScope, work: Promise<Result>): Promise<Result> {
  try {
    return await work
  } catch (thrown) {
    const error = thrown instanceof Refusal ? refusalError(thrown) : thrown
    const data = error instanceof RpcError && alreadySignedData.safeParse(error.data).data
    const signed = data && (await signedIntent(requester, intentId).catch(() => undefined))
    throw signed ? new RpcError(error.code, describeSignedIntent(intentId, signed), { ...data, signed }) : thrown
  }
}

/** The rest of the context is of use while the RPCs are down. A guarded account signs nothing under the bare version. */
const versionOrBare = (context: ReviewContext) =>
  versionForRequester(context).catch((error) =>
    error instanceof Refusal ? context.wallet.policyVersion : Promise.reject(error),
  )

export const countersignMethods: Record<string, Method> = {
  countersign_getContext: method(z.tuple([scopeParams.optional()]), async (caller, [chosen = {}]) => {
    const scope = scopeNamedBy(caller, chosen)
    const forAgent = await agentContext(caller, scope.chainId)
    // What it reads for a guarded account waits behind reviews, like any other read of a requester's.
    const context = await openReviewContext(scope, {}, undefined, 'site')
    const { wallet } = context
    if (!wallet.chain) throw noSuchChain(scope.chainId)
    return {
      ...forAgent,
      requester: scope.requester,
      account: scope.account,
      chain_id: scope.chainId,
      policy_version: await versionOrBare(context),
      guarded: wallet.hasGuard || undefined,
      max_lifetime_seconds: rulesOf(wallet).max_lifetime_seconds,
      locked: !(await isUnlocked()),
    }
  }),

  countersign_prepare: method(z.tuple([prepareParams]), (caller, [{ calls, quote_id, ...chosen }]) => {
    const scope = scopeNamedBy(caller, chosen)
    return tellingOutcome(scope, prepare(scope, { calls, quote_id }))
  }),

  countersign_submit: method(z.tuple([submitParams]), async (caller, [submission]) => {
    const { action, review_hash, version: _, ...notes } = submission
    const subject = { kind: 'action' as const, action }
    const scope = scopeNamedBy(caller, action)
    const id = await admit({ ...scope, callId: caller.callId, subject, hash: review_hash, notes })
    return { review_hash, transaction_hashes: hashesOf(await tellingOutcome(scope, outcomeOf(id))) }
  }),

  countersign_getIntent: method(z.tuple([intentId]), (caller, [id]) => {
    accountFor(caller)
    return signedIntent(caller.requester, id)
  }),

  countersign_getStatus: method(z.tuple([bytes32]), async (caller, [hash]) => {
    const archived = await ownArchived(caller, hash)
    if (archived) return archivedStatus(archived, hash)
    const proposal = await ownProposal(caller, hash)
    const found = proposal ?? (await ownReview(caller, hash))
    const [status, { account }] =
      'stage' in found ? [await proposalStatus(found), found.proposal] : [await reviewStatus(found), found]
    const cautions = await cautionsOf(caller, proposal)
    return { ...status, ...cautions, watch_only: (await watchOnlyOf(caller)).includes(account) || undefined }
  }),

  countersign_cancel: method(z.tuple([bytes32]), async (caller, [hash]) => {
    const archived = await ownArchived(caller, hash)
    if (archived && isSigned(archived.state)) throw alreadySigned()
    if (archived) return
    const proposal = await ownProposal(caller, hash)
    if (proposal) return cancelProposal(caller, proposal)
    const review = await ownReview(caller, hash)
    // Cancelling only the review would return its proposal to the inbox, where it could be signed after all.
    if (review.subject.proposal) await withdrawProposal(review.subject.proposal.id)
    else if (isUndecided(review)) await cancel(review, 'The requester cancelled it.')
    if (isSigned((await ownReview(caller, hash)).state)) throw alreadySigned()
  }),

  countersign_propose: method(z.tuple([proposalParams]), async (caller, [{ proposal, ...notes }]) => {
    const scope = scopeNamedBy(caller, proposal)
    const proposal_hash = await tellingOutcome(scope, propose(scope, proposal, notes))
    // The proposal is stored by now, and an error would be taken to mean that it is not.
    const cautions = await ownProposal(caller, proposal_hash)
      .then((progress) => cautionsOf(caller, progress))
      .catch(console.error)
    return { proposal_hash, ...(cautions ?? {}) }
  }),

  countersign_listProposals: listProposals,

  countersign_report: method(z.tuple([reportParams]), (caller, [{ reason, ...notes }]) => {
    accountFor(caller)
    return report(caller.requester, reason, notes)
  }),
}
