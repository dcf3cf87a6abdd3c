import type { Hex } from 'viem'
import { isAgent } from '../core/action/agent.ts'
import { hashAction, hashProposal } from '../core/action/hash.ts'
import type { Notes } from '../core/action/notes.ts'
import { quote } from '../core/action/parse.ts'
import { maxProposalSeconds, type Proposal } from '../core/action/proposal.ts'
import { outcomes, Refusal } from '../core/action/refusal.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { summaryOf } from '../core/card/proposal.ts'
import { formatTime } from '../core/card/values.ts'
import type { Stake } from '../core/policy/safeguards.ts'
import { nowSeconds } from '../platform/clock.ts'
import { notifyOfProposal } from '../platform/toolbar.ts'
import { tellOwner } from '../signing/alerts.ts'
import { bindProposed } from '../signing/binding.ts'
import { drawEffects } from '../signing/card.ts'
import { accountIsConnected, chainIsGranted, intentIsUnused } from '../signing/checks/request.ts'
import { openReviewContext, readWallet } from '../signing/context.ts'
import { stakeOf } from '../signing/exposure.ts'
import { toRefusal } from '../signing/facts.ts'
import { inspect } from '../signing/pipeline.ts'
import { journalEarlyRefusal } from '../signing/prepare.ts'
import { limitWaitFor } from '../storage/budget.ts'
import { type Reader, read, type Writer } from '../storage/database.ts'
import { notingCutOff, requireInboxRoom } from '../storage/flood-limits.ts'
import type { Trace } from '../storage/journal/entry.ts'
import type { StoredProposal } from '../storage/proposal.ts'
import { countLive, isLive, proposalsOfHash, wasSigned } from '../storage/proposal-progress.ts'
import { putInInbox, superseded, supersedeProposals } from '../storage/proposal-transitions.ts'
import { isUndecided, type RequestScope } from '../storage/review.ts'
import { type Details, endReview, reviewsOfIntent, writeOrRefuse } from '../storage/review-transitions.ts'

type Proposing = { scope: RequestScope; proposal: Proposal; hash: Hex; notes: Notes }

const isProposed = async (reader: Reader, { scope, hash }: Proposing) =>
  (await proposalsOfHash(reader, scope.requester, hash)).some((each) => isLive(each) || wasSigned(each))

/** Ends what the proposal revises. False if it is already in the inbox or signed, so that nothing is left to do. */
async function makeRoom(writer: Writer, proposing: Proposing): Promise<boolean> {
  const { scope, proposal } = proposing
  if (await isProposed(writer, proposing)) return false
  if (proposal.requester === scope.requester) {
    await supersedeProposals(writer, scope)
    for (const review of (await reviewsOfIntent(writer, scope.requester, scope.intentId)).filter(isUndecided)) {
      await endReview(writer, review, superseded().toJSON())
    }
  }
  await requireInboxRoom(writer, scope.requester, await countLive(writer, scope.requester))
  return true
}

type DryRun = Pick<StoredProposal, 'summary' | 'payments' | 'tokens'> & { stake: Stake; details: Details }

/** Binds a proposal and checks it as if the owner had opened it now. The action is never stored, so it cannot be signed. */
async function dryRun({ scope, proposal, notes }: Proposing, trace: Trace): Promise<DryRun> {
  if (proposal.requester !== scope.requester) {
    const message = `The proposal names ${quote(proposal.requester)} as its requester, but came from ${scope.requester}.`
    throw new Refusal('REQUESTER_MISMATCH', message)
  }
  const context = await openReviewContext(scope, trace)
  const { action, head, guard } = await bindProposed(context, proposal)
  const request = {
    subject: { kind: 'action' as const, action, guard },
    hash: hashAction(action),
    notes,
    boundAt: head,
    isProposing: true,
  }
  const facts = await inspect(context, request, 'dryRun')
  const { card, simulation, payments } = await drawEffects(context, facts)
  const details = { ...trace, simulation, policy_version: action.policy_version }
  return { summary: summaryOf(card), stake: stakeOf(facts), payments, tokens: trace.tokens, details }
}

/** Refuses a proposal whose deadline would pass while it waited for its agent's daily limit. */
async function requireTimeToWait(reader: Reader, { scope, proposal: { deadline } }: Proposing, stake: Stake) {
  const fitsAt = isAgent(scope.requester) && (await limitWaitFor(reader, { ...scope, stake, deadline }))
  if (!fitsAt || fitsAt < deadline) return
  const isInReach = fitsAt < nowSeconds() + maxProposalSeconds
  const message = `With what was spent in the past 24 hours and what waits in the inbox, this is over the daily limit until ${formatTime(fitsAt)}, and its deadline is ${formatTime(deadline)}. ${isInReach ? 'Propose it with a deadline after that time' : 'Propose it again on a later day'}, or ask the owner to raise the limit.`
  throw new Refusal('POLICY_DENIED', message, { rule: 'limits', fitsAt })
}

/** The dry run took time, so the checks that need only the database are made again in this transaction. */
async function store(writer: Writer, proposing: Proposing, passed: DryRun): Promise<boolean> {
  if (!(await makeRoom(writer, proposing))) return false
  const { scope, proposal, hash, notes } = proposing
  const wallet = await readWallet(writer, scope)
  for (const check of [accountIsConnected, chainIsGranted, intentIsUnused]) check(wallet)
  // A hash that has once expired stays expired, whatever the clock says afterwards.
  const refusals = (await proposalsOfHash(writer, scope.requester, hash)).map((earlier) => earlier.proposal.refusal)
  const expiry = refusals.find((refusal) => refusal?.reason === 'EXPIRED')
  if (expiry) throw new Refusal('EXPIRED', expiry.message)
  await requireTimeToWait(writer, proposing, passed.stake)

  await putInInbox(writer, { request: { proposal }, notes, ...passed })
  return true
}

async function dryRunAndStore(proposing: Proposing): Promise<void> {
  const { scope, proposal, hash: proposal_hash, notes } = proposing
  const trace: Trace = {}
  try {
    // This is asked without a write first, so that a full disk does not refuse a proposal that is already stored.
    if (await read((reader) => isProposed(reader, proposing))) return
    if (!(await writeOrRefuse((writer) => makeRoom(writer, proposing)))) return
    const passed = await dryRun(proposing, trace).catch((error) => Promise.reject(toRefusal(error)))
    if (await writeOrRefuse((writer) => store(writer, proposing, passed), 'strict'))
      await notifyOfProposal(scope.requester)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const details = { proposal_hash, proposal, notes, ...trace }
    const refusal = await journalEarlyRefusal('propose_refused', scope, error, details).then(
      () => error,
      (fault) => (fault instanceof Refusal ? fault : Promise.reject(fault)),
    )
    if (outcomes[refusal.reason] === 'BLOCK') await tellOwner({ ...scope, id: crypto.randomUUID() }, refusal.toJSON())
    throw refusal
  }
}

/** Puts a proposal in the inbox, if its dry run passes the checks. Nothing here needs the wallet unlocked. */
export async function propose(scope: RequestScope, proposal: Proposal, notes: Notes): Promise<Hex> {
  if (proposal.deadline > nowSeconds() + maxProposalSeconds) {
    throw invalidParams('params[0].proposal.deadline: must be at most seven days off, in Unix seconds')
  }
  const hash = hashProposal(proposal)
  await notingCutOff(scope.requester, () => dryRunAndStore({ scope, proposal, hash, notes }))
  return hash
}
