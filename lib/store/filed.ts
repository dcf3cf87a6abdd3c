import type { Address, Hex } from 'viem'
import type { Notes } from '../action/notes.ts'
import type { Latitude } from '../action/proposal.ts'
import type { RefusalJson } from '../action/refusal.ts'
import type { ProposalState } from '../action/states.ts'
import type { Card } from '../card/model.ts'
import type { Policy } from '../policy/document.ts'
import type { Petition } from '../policy/petition.ts'
import type { Approval, Stake } from '../policy/safeguards.ts'

/** What the inbox lists of a proposal, taken from the card of its trial binding. Nothing is approved from it. */
export type Summary = Pick<Card, 'title' | 'rows'>

/** A proposal that passed its trial, or a message or a change of policy that waits for approvers. A hash that is proposed again after it has ended is filed anew. */
export type Filed = Latitude & {
  version: 1
  id: string
  requester: string
  intentId: string
  chainId: number
  account: Address
  hash: Hex
  summary: Summary
  /** As last simulated, to tell whether approvers are wanted. A change of policy has none. */
  stake?: Stake
  approvals: Approval[]
  /** Its own state. Once it is opened, its review's counts: see `progressOf`. */
  state: ProposalState
  /** Milliseconds. */
  createdAt: number
  /** Its deadline, until it is signed or has ended. Only those that have one are read after each change. */
  due?: number
  /** The review that the owner last opened it as. */
  review?: string
  refusal?: RefusalJson
}

/** Stored apart, because it can be large, and only until its proposal is settled. `policy` is a change's, with its secrets. */
export type Enclosure = { version: 1; id: string; petition: Petition; notes: Notes; policy?: Policy }
