import type { Action } from '../../../core/action/action.ts'
import type { GuardTerms } from '../../../core/action/guard/terms.ts'
import { type Message, messageSchema } from '../../../core/action/message.ts'
import { parse, quote } from '../../../core/action/parse.ts'
import { bytes32 } from '../../../core/action/primitives.ts'
import { type PolicyChange, policyChangeSchema, proposalSchema } from '../../../core/action/proposal.ts'
import { departureFrom, type ProposalTerms } from '../../../core/action/proposal-terms.ts'
import { canMoveProposal, isProposalOpen, type ProposalState } from '../../../core/action/states.ts'
import { z } from '../../../core/action/zod.ts'
import { payloadDigest } from '../../../core/decode/payload.ts'
import { type ApprovalRequest, hashApprovalRequest, requestTermsOf } from '../../../core/policy/approval-request.ts'
import type { Approval } from '../../../core/policy/safeguards.ts'
import { verifiedApprovals } from '../../../core/policy/safeguards.ts'
import { ensure } from './fault.ts'
import { parsePayload } from './payloads.ts'
import { approvalSchema, type SafeguardVerifier } from './safeguards.ts'

// Replays each proposal's entries, and checks that every action bound from a proposal stays within its terms.

const proposalEntry = z.looseObject({
  event: z.string(),
  review: z.string(),
  requester: z.string(),
  intent_id: z.string(),
  proposal_hash: bytes32,
})
type ProposalEntry = z.output<typeof proposalEntry>

type ProposalReplay = ProposalTerms & {
  requester: string
  intentId: string
  state: ProposalState
  approvals: Approval[]
  change?: PolicyChange
  isDecided?: true
}

function approvalRequestIn(entry: ProposalEntry): ApprovalRequest {
  if (entry.change !== undefined) return { change: parse(policyChangeSchema, entry.change, 'change') }
  if (entry.message === undefined) return { proposal: parse(proposalSchema, entry.proposal, 'proposal') }
  const [message, payload] = [parse(messageSchema, entry.message, 'message'), parsePayload(entry.payload)]
  ensure(payloadDigest(payload) === message.digest, 'the digest is not that of the message that was asked for')
  return { message, payload }
}

function startReplay(entry: ProposalEntry): ProposalReplay {
  ensure(entry.event === 'transition' && entry.state === 'queued', 'its proposal does not begin with "queued"')
  const request = approvalRequestIn(entry)
  const hash = hashApprovalRequest(request)
  ensure(hash === entry.proposal_hash, `its proposal hash is false: the proposal's is ${hash}`)
  const policy_version = 'message' in request ? request.message.policy_version : undefined
  const change = 'change' in request ? request.change : undefined
  return { ...requestTermsOf(request), hash, policy_version, change, state: 'queued', approvals: [] }
}

export function createProposalVerifier(safeguards: SafeguardVerifier) {
  const replays = new Map<string, ProposalReplay>()

  function checkEntry(line: unknown): void {
    const entry = parse(proposalEntry, line, 'entry')
    const known = replays.get(entry.review)
    const replay = known ?? startReplay(entry)
    replays.set(entry.review, replay)
    ensure(
      entry.requester === replay.requester &&
        entry.intent_id === replay.intentId &&
        entry.proposal_hash === replay.hash,
      'its requester, intent or proposal hash is not that of its proposal',
    )
    if (!known) return
    requireOpen(entry.review)
    if (entry.event === 'approval_added') {
      const added = verifiedApprovals(replay.hash, [parse(approvalSchema, entry, 'entry')])
      ensure(added.length > 0, "the approval is not its approver's signature of the proposal")
      replay.approvals.push(...added)
    }
    if (entry.event !== 'transition') return
    const to = parse(z.string(), entry.state, 'state') as ProposalState
    ensure(
      entry.from === replay.state && canMoveProposal(replay.state, to),
      `its proposal is in the state "${replay.state}", and cannot go from ${quote(String(entry.from))} to ${quote(to)}`,
    )
    replay.state = to
    if (to !== 'applied') return
    ensure(replay.change, 'only a change of policy can be applied')
    safeguards.noteApplied({ ...replay.change, approvals: replay.approvals })
  }

  function requireOpen(id: string): ProposalReplay {
    const replay = replays.get(id)
    ensure(replay, 'it names a proposal that the journal does not hold')
    ensure(isProposalOpen(replay.state) && !replay.isDecided, 'its proposal had already been signed, or had ended')
    return replay
  }

  function checkBound(id: string, bound: Action | Message, guard?: GuardTerms): void {
    const departure = departureFrom(requireOpen(id), bound, guard)
    ensure(!departure, `the action is not within its proposal: ${departure}`)
  }

  /** Closes a proposal whose action was signed, rejected or finally blocked, so that no later review can use it. */
  function markDecided(id: string): void {
    requireOpen(id).isDecided = true
  }

  const hasApprovals = (id = '') => (replays.get(id)?.approvals.length ?? 0) > 0

  return { hasApprovals, checkEntry, requireOpen, checkBound, markDecided, count: () => replays.size }
}

export type ProposalVerifier = ReturnType<typeof createProposalVerifier>
