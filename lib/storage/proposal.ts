import type { Address, Hex } from 'viem'
import type { Notes } from '../core/action/notes.ts'
import type { ProposalLimits } from '../core/action/proposal.ts'
import type { RefusalJson } from '../core/action/refusal.ts'
import type { ProposalState } from '../core/action/states.ts'
import type { Card } from '../core/card/model.ts'
import type { Payment } from '../core/decode/payments.ts'
import type { TokenFacts } from '../core/decode/reading.ts'
import type { ApprovalRequest } from '../core/policy/approval-request.ts'
import type { Policy } from '../core/policy/document.ts'
import type { Approval, Stake } from '../core/policy/safeguards.ts'
import type { RequestScope } from './review.ts'

/** What the inbox lists of a proposal, taken from the card of its dry run. Nothing is approved from it. */
export type Summary = Pick<Card, 'title' | 'rows'>

/**
 * An entry of the inbox: a proposal that passed its dry run, or a message or a change of policy that waits for
 * approvers. A hash that is proposed again after it has ended gets a new entry.
 */
export type StoredProposal = RequestScope &
  ProposalLimits & {
    version: 1
    id: string
    hash: Hex
    summary: Summary
    /** What the last simulation put at stake, which decides whether approvers must sign. A change of policy has none. */
    stake?: Stake
    /** What it pays to others. A proposal of a release before 0.7.0 has none. */
    payments?: Payment[]
    /** What its unlisted tokens reported about themselves, so that the inbox can give amounts without an RPC. */
    tokens?: Record<Address, TokenFacts>
    /** Set if it stands for a request that needs all of its calls to be made, or none. */
    isAtomic?: boolean
    approvals: Approval[]
    /** Once the proposal is opened, the state of its review is what counts: see `progressOf`. */
    state: ProposalState
    /** Milliseconds. */
    createdAt: number
    /** Its deadline, until it is signed or has ended. The index on this field lists the inbox. */
    due?: number
    /** The review that was made when the owner last opened it. */
    review?: string
    refusal?: RefusalJson
  }

/**
 * What was proposed. It can be large, so it has its own store, `enclosures`, and is deleted once the proposal is
 * settled. `petition` is the stored name of the request. `policy` is the new policy of a change, with its secrets.
 */
export type ProposalBody = { version: 1; id: string; petition: ApprovalRequest; notes: Notes; policy?: Policy }
