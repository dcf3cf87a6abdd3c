import type { Action } from '../../action/action.ts'
import { type Message, messageSchema } from '../../action/message.ts'
import { parse, quote } from '../../action/parse.ts'
import { type PolicyChange, policyChangeSchema } from '../../action/policy-change.ts'
import { bytes32 } from '../../action/primitives.ts'
import { proposalSchema } from '../../action/proposal.ts'
import { canMoveProposal, isProposalOpen, type ProposalState } from '../../action/states.ts'
import { departureFrom, type Mandate } from '../../action/within.ts'
import { z } from '../../action/zod.ts'
import { payloadDigest } from '../../decode/payload.ts'
import { hashPetition, type Petition, particularsOf } from '../../policy/petition.ts'
import type { Approval } from '../../policy/safeguards.ts'
import { genuine } from '../../policy/signatures.ts'
import { demand } from './fault.ts'
import { payloadIn } from './payloads.ts'
import { approvalSchema, type Safeguards } from './safeguards.ts'

// Replays each proposal's entries, and holds the actions that were bound from it to what it said.

const proposalEntry = z.looseObject({
  event: z.string(),
  review: z.string(),
  requester: z.string(),
  intent_id: z.string(),
  proposal_hash: bytes32,
})
type Entry = z.output<typeof proposalEntry>

type Replay = Mandate & {
  requester: string
  intentId: string
  state: ProposalState
  approvals: Approval[]
  change?: PolicyChange
  isDecided?: true
}

function petitionIn(entry: Entry): Petition {
  if (entry.change !== undefined) return { change: parse(policyChangeSchema, entry.change, 'change') }
  if (entry.message === undefined) return { proposal: parse(proposalSchema, entry.proposal, 'proposal') }
  const [message, payload] = [parse(messageSchema, entry.message, 'message'), payloadIn(entry.payload)]
  demand(payloadDigest(payload) === message.digest, 'the digest is not that of the message that was asked for')
  return { message, payload }
}

function receive(entry: Entry): Replay {
  demand(entry.event === 'transition' && entry.state === 'queued', 'its proposal does not begin with "queued"')
  const petition = petitionIn(entry)
  const hash = hashPetition(petition)
  demand(hash === entry.proposal_hash, `its proposal hash is false: the proposal's is ${hash}`)
  const policy_version = 'message' in petition ? petition.message.policy_version : undefined
  const change = 'change' in petition ? petition.change : undefined
  return { ...particularsOf(petition), hash, policy_version, change, state: 'queued', approvals: [] }
}

export function openProposals(safeguards: Safeguards) {
  const replays = new Map<string, Replay>()

  function take(line: unknown): void {
    const entry = parse(proposalEntry, line, 'entry')
    const known = replays.get(entry.review)
    const replay = known ?? receive(entry)
    replays.set(entry.review, replay)
    demand(
      entry.requester === replay.requester &&
        entry.intent_id === replay.intentId &&
        entry.proposal_hash === replay.hash,
      'its requester, intent or proposal hash is not that of its proposal',
    )
    if (!known) return
    requireOpen(entry.review)
    if (entry.event === 'approval_added') {
      const added = genuine(replay.hash, [parse(approvalSchema, entry, 'entry')])
      demand(added.length > 0, "the approval is not its approver's signature of the proposal")
      replay.approvals.push(...added)
    }
    if (entry.event !== 'transition') return
    const to = parse(z.string(), entry.state, 'state') as ProposalState
    demand(
      entry.from === replay.state && canMoveProposal(replay.state, to),
      `its proposal is in the state "${replay.state}", and cannot go from ${quote(String(entry.from))} to ${quote(to)}`,
    )
    replay.state = to
    if (to !== 'applied') return
    demand(replay.change, 'only a change of policy can be applied')
    safeguards.noteApplied({ ...replay.change, approvals: replay.approvals })
  }

  function requireOpen(id: string): Replay {
    const replay = replays.get(id)
    demand(replay, 'it names a proposal that the journal does not hold')
    demand(isProposalOpen(replay.state) && !replay.isDecided, 'its proposal had already been signed, or had ended')
    return replay
  }

  function checkBound(id: string, bound: Action | Message): void {
    const departure = departureFrom(requireOpen(id), bound)
    demand(!departure, `the action is not within its proposal: ${departure}`)
  }

  /** Its action was signed, rejected, or blocked for good. */
  function decide(id: string): void {
    requireOpen(id).isDecided = true
  }

  const hasApprovals = (id = '') => (replays.get(id)?.approvals.length ?? 0) > 0

  return { hasApprovals, take, requireOpen, checkBound, decide, count: () => replays.size }
}

export type Proposals = ReturnType<typeof openProposals>
