import type { Address, Hex } from 'viem'
import type { Draft } from '../../chain/bind/draft.ts'
import type { WitnessReport } from '../../chain/simulate/consensus.ts'
import type { Transfer } from '../../chain/simulate/logs.ts'
import type { AccountRecords } from '../../core/action/account-records.ts'
import type { Action, Send } from '../../core/action/action.ts'
import type { SignerKind } from '../../core/action/device.ts'
import type { GuardTerms } from '../../core/action/guard/terms.ts'
import type { Json } from '../../core/action/json.ts'
import type { Message } from '../../core/action/message.ts'
import type { Notes } from '../../core/action/notes.ts'
import type { Assertion, Passkey } from '../../core/action/passkey.ts'
import type { Proposal } from '../../core/action/proposal.ts'
import type { Detail } from '../../core/action/refusal.ts'
import type { Simulation, Step } from '../../core/action/simulation.ts'
import type { Kind, ProposalState, State } from '../../core/action/states.ts'
import type { Card, Diff } from '../../core/card/model.ts'
import type { TokenFacts } from '../../core/decode/reading.ts'
import type { Policy } from '../../core/policy/document.ts'
import type { Approval, ApproverQuorum } from '../../core/policy/safeguards.ts'
import type { Summary } from '../proposal.ts'
import type { Reconciliation, SignedTransaction, Subject } from '../review.ts'
import type { RecordName } from '../schema.ts'

export type BlockSeen = { number: number; hash: Hex; base_fee?: bigint }
export type DecoderUsed = { source: string; method: string; target?: Address; children: DecoderUsed[] }

/** What the checks had read about a request by the time that its state changed or it was refused. */
export type Trace = {
  block?: BlockSeen
  head?: BlockSeen
  decoders?: DecoderUsed[]
  witnesses?: WitnessReport[]
  /** What each unlisted token's contract reported about itself. */
  tokens?: Record<Address, TokenFacts>
  /** What the wallet bound. If that is refused before the state `bound`, no other entry has it. */
  binding?: { review_hash: Hex }
}

type EntryHeader = { seq: number; at: string; event: string; wallet_version: string }

type EntryFields = Trace & {
  review: string
  /** `phrase` and `key` are the kinds of a secret that was shown. */
  kind: Kind | 'proposal' | 'phrase' | 'key'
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
  /** The requester's own text, which the wallet has not verified. */
  claimed_reason: string
  notes: Notes
  action: Action
  /** The message to sign when a message review enters `bound`, and otherwise a sentence that explains the entry. */
  message: string | Message
  simulation: Simulation
  records: AccountRecords
  guard: GuardTerms
  caps: Send[]
  policy_version: string
  card: Card
  diff: Diff
  /** Of an account that was added without a key, or of one whose device was handed a request. */
  signer: SignerKind
  path: string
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
  /** Another wallet's pending transaction, which the owner chose to replace. */
  displaces: { nonce: number; hash?: Hex }
  call: number
  transaction_hash: Hex
  transaction_hashes: Hex[]
  signature_hash: Hex
  answers: Detail[]
  receipt: SignedTransaction['receipt']
  /** The time of the receipt's block in Unix seconds, and what its logs say left or reached the account. */
  block_time: number
  transfers: Transfer[]
  effects: Step
  actual: Simulation
  accounts: Address[]
  chain_ids: number[]
  chains: { id: number; name: string; change: 'added' | 'edited' | 'removed' }[]
  /** `was` is the name that the address had in the book before. */
  entries: { chain_id: number; address: Address; name?: string; was?: string; payments_only?: true }[]
  /** Whom an agent asked to have as a payee, under the agent's own name for them. */
  payee: { chain_id: number; address: Address; name: string }
  /** The decoders that were imported or removed, and the ids of those removed. */
  lessons: { id: string; name: string; digest?: Hex }[]
  ids: string[]
  policy: Policy
  demands: ApproverQuorum[]
  record: RecordName
  look_ups: { allowed: boolean; server: string }
  by_ms: number
  /** The last entry of an archive, and its hash. */
  through: number
  through_hash: Hex
  created_at: string
} & Reconciliation

/** A parsed line of the wallet's own journal. Its `event` decides which of the optional fields it has. */
export type JournalEntry = EntryHeader & Partial<Json<EntryFields>>

/** The action, draft or proposal in this entry that holds the requested calls, if there is one. */
export function requestedCallsIn({ subject, draft, proposal }: JournalEntry) {
  if (subject?.kind === 'action') return subject.action ?? subject.draft
  return subject?.cosigns && 'proposal' in subject.cosigns ? subject.cosigns.proposal : (draft ?? proposal)
}
