import type { Address, Hex } from 'viem'
import type { Action } from '../action/action.ts'
import type { Json } from '../action/json.ts'
import type { Message } from '../action/message.ts'
import type { Notes } from '../action/notes.ts'
import type { Assertion, Passkey } from '../action/passkey.ts'
import type { Proposal } from '../action/proposal.ts'
import type { Detail } from '../action/refusal.ts'
import type { Simulation, Step } from '../action/simulation.ts'
import type { Kind, ProposalState, State } from '../action/states.ts'
import type { Draft } from '../bind/draft.ts'
import type { Card, Diff } from '../card/model.ts'
import type { TokenFacts } from '../decode/reading.ts'
import type { Approval } from '../policy/safeguards.ts'
import type { Statement } from '../simulate/panel.ts'
import type { Summary } from '../store/filed.ts'
import type { Reconciliation, SignedTransaction, Subject } from '../store/review.ts'

export type BlockSeen = { number: number; hash: Hex; base_fee?: bigint }
export type DecoderUsed = { source: string; method: string; target?: Address; children: DecoderUsed[] }

/** What the checks of one request had learnt when it moved on, or was refused. */
export type Trace = {
  block?: BlockSeen
  head?: BlockSeen
  decoders?: DecoderUsed[]
  witnesses?: Statement[]
  /** What the tokens that no list knows said of themselves. */
  tokens?: Record<Address, TokenFacts>
}

type Particulars = Trace & {
  review: string
  kind: Kind | 'proposal'
  requester: string
  intent_id: string
  review_hash: Hex
  proposal_hash: Hex
  state: State | ProposalState
  from: State | ProposalState
  chain_id: number
  account: Address
  subject: Subject
  draft: Draft
  proposal: Proposal
  summary: Summary
  /** A requester's own words. */
  claimed_reason: string
  notes: Notes
  action: Action
  /** A sentence, except on entering `bound`. */
  message: string | Message
  binding: { review_hash: Hex }
  simulation: Simulation
  policy_version: string
  card: Card
  diff: Diff
  approver: string
  proofs: Assertion[]
  approvals: Approval[]
  passkeys: Passkey[]
  under_passkey: Address[]
  reason: string
  rule: string
  details: Detail[]
  cause: string
  successor: string
  by: string
  call: number
  transaction_hash: Hex
  transaction_hashes: Hex[]
  signature_hash: Hex
  answers: Detail[]
  receipt: SignedTransaction['receipt']
  effects: Step
  actual: Simulation
  accounts: Address[]
  chain_ids: number[]
  entries: { address: Address; name: string }[]
} & Reconciliation

/** A line of the wallet's own database, parsed. Which particulars it has depends on its event. */
export type Written = { seq: number; at: string; event: string; wallet_version: string } & Partial<Json<Particulars>>

/** The calls that an entry says were asked for. */
export const askedIn = ({ subject, draft, proposal }: Written) =>
  subject?.kind === 'action' ? (subject.action ?? subject.draft) : (draft ?? proposal)
