import type { Action } from '../../action/action.ts'
import { hashProposal } from '../../action/hash.ts'
import { parse, quote } from '../../action/parse.ts'
import { bytes32 } from '../../action/primitives.ts'
import { proposalSchema } from '../../action/proposal.ts'
import { canMoveProposal, isProposalOpen, type ProposalState } from '../../action/states.ts'
import { departureFrom, type Mandate } from '../../action/within.ts'
import { z } from '../../action/zod.ts'
import { demand } from './fault.ts'

// Replays each proposal's entries, and holds the actions that were bound from it to what it said.

const proposalEntry = z.looseObject({
  event: z.string(),
  review: z.string(),
  requester: z.string(),
  intent_id: z.string(),
  proposal_hash: bytes32,
})
type Entry = z.output<typeof proposalEntry>

type Replay = Mandate & { requester: string; intentId: string; state: ProposalState; isDecided?: true }

function file(entry: Entry): Replay {
  demand(entry.event === 'transition' && entry.state === 'queued', 'its proposal does not begin with "queued"')
  const proposal = parse(proposalSchema, entry.proposal, 'proposal')
  const { requester, intent_id: intentId, max_fee, deadline } = proposal
  const hash = hashProposal(proposal)
  demand(hash === entry.proposal_hash, `its proposal hash is false: the proposal's is ${hash}`)
  return { hash, max_fee, deadline, requester, intentId, state: 'queued' }
}

export function openProposals() {
  const replays = new Map<string, Replay>()

  function take(line: unknown): void {
    const entry = parse(proposalEntry, line, 'entry')
    const known = replays.get(entry.review)
    const replay = known ?? file(entry)
    replays.set(entry.review, replay)
    demand(
      entry.requester === replay.requester &&
        entry.intent_id === replay.intentId &&
        entry.proposal_hash === replay.hash,
      'its requester, intent or proposal hash is not that of its proposal',
    )
    if (!known) return
    live(entry.review)
    if (entry.event !== 'transition') return
    const to = parse(z.string(), entry.state, 'state') as ProposalState
    demand(
      entry.from === replay.state && canMoveProposal(replay.state, to),
      `its proposal is in the state "${replay.state}", and cannot go from ${quote(String(entry.from))} to ${quote(to)}`,
    )
    replay.state = to
  }

  function live(id: string): Replay {
    const replay = replays.get(id)
    demand(replay, 'it names a proposal that the journal does not hold')
    demand(isProposalOpen(replay.state) && !replay.isDecided, 'its proposal had already been signed, or had ended')
    return replay
  }

  function checkBound(id: string, action: Action): void {
    const departure = departureFrom(live(id), action)
    demand(!departure, `the action is not within its proposal: ${departure}`)
  }

  /** Its action was signed, rejected, or blocked for good. */
  function decide(id: string): void {
    live(id).isDecided = true
  }

  return { take, checkOpened: live, checkBound, decide, count: () => replays.size }
}

export type Proposals = ReturnType<typeof openProposals>
