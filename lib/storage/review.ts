import type { Address, Hex } from 'viem'
import type { Draft } from '../chain/bind/draft.ts'
import type { AccountRecords } from '../core/action/account-records.ts'
import type { Action, Send } from '../core/action/action.ts'
import { isAgent } from '../core/action/agent.ts'
import type { Asset } from '../core/action/asset.ts'
import { executionOf } from '../core/action/execution.ts'
import type { NonceWinner } from '../core/action/fate.ts'
import type { GuardTerms } from '../core/action/guard/terms.ts'
import { hashAction, hashMessage } from '../core/action/hash.ts'
import type { Message } from '../core/action/message.ts'
import type { Notes } from '../core/action/notes.ts'
import type { ProposalTerms } from '../core/action/proposal-terms.ts'
import type { RefusalJson } from '../core/action/refusal.ts'
import type { Simulation, Step } from '../core/action/simulation.ts'
import { type Failure, isOpen, type Kind, type State } from '../core/action/states.ts'
import type { Card, Diff, Term } from '../core/card/model.ts'
import { type Payload, payloadDigest } from '../core/decode/payload.ts'
import type { Payment } from '../core/decode/payments.ts'
import type { Creates, Implementation, NamedFunction } from '../core/decode/reading.ts'
import type { ApprovalRequest } from '../core/policy/approval-request.ts'
import type { Deflated } from './deflate.ts'

export type RequestScope = { requester: string; intentId: string; chainId: number; account: Address }

/** The requester of what the owner asks for in the popup. A site's is its origin, and an agent's is `agent:NAME`. */
export const owner = 'owner'

export const isSite = (requester: string) => requester !== owner && !isAgent(requester)

/** One of this wallet's unmined transactions. `discards` counts the later calls of its batch. */
type Unmined = { review: string; title: string; hash: Hex; discards: number }

/**
 * What a speed-up or a cancellation replaces. A speed-up of a whole balance sends less, by `lowersBy`, to pay its fee.
 * `isDropped`: the wallet had given it up, so other actions have not waited for it. `leavesAuthorization`: it is a
 * delegation, and its cancellation does not use up the authorisation's nonce.
 */
export type Replaced = Unmined & {
  cancels: boolean
  isDropped?: boolean
  maxFee: bigint
  lowersBy?: bigint
  leavesAuthorization?: boolean
}

/**
 * The unmined transaction whose nonce a different call takes. It has a `review` unless another wallet sent it.
 * Unlike a speed-up, the new call is spared none of the policy.
 */
export type Displaced = Partial<Unmined> & { nonce: number }

type SubjectFields = {
  /** The proposal that the owner opened from the inbox, whose terms the subject must keep to. */
  proposal?: ProposalTerms & { id: string }
  /** Why the request cannot be read. It is journalled and refused, and never bound. */
  opaque?: string
  /** The deadline that the signed thing itself carries, if the wallet's binding ends there. Unix seconds. */
  lapsesAt?: number
}

/** A requester gives either a whole `action`, or a `draft` of calls that the wallet binds into one. */
type ActionSubject = SubjectFields & {
  kind: 'action'
  action?: Action
  draft?: Draft
  /** The terms that the action's policy version names, if the account is guarded or the action delegates it. */
  guard?: GuardTerms
  /** When its card ends, if that is before `expires_at`: a guarded transaction must also be mined by then. */
  approveBy?: number
  replaces?: Replaced
  displaces?: Displaced
  /** What the owner entered in the popup, to show while it waits for its card. Nothing is approved from it. */
  preview?: Pick<Card, 'title' | 'rows'>
}

/** The wallet binds `payload` into `message`. `cosigns` is another wallet's request, if `payload` approves one. */
type MessageSubject = SubjectFields & {
  kind: 'message'
  message?: Message
  payload?: Payload
  cosigns?: ApprovalRequest
}

/** What is reviewed. */
export type Subject = ActionSubject | MessageSubject

export type BoundAction = ActionSubject & { action: Action }
export type BoundMessage = MessageSubject & { message: Message; payload: Payload }
export type BoundSubject = BoundAction | BoundMessage

export type SignedTransaction = {
  hash: Hex
  /** The signed bytes, which are dropped once they may not be sent, unless an RPC has accepted them. */
  raw?: Hex
  /** `offered`: given to an RPC, which may or may not have taken it. */
  progress: 'unsent' | 'offered' | 'accepted' | 'mined'
  /** How many times every RPC has rejected it. */
  rejections?: number
  receipt?: { status: boolean; blockNumber: number; blockHash: Hex; fee: bigint }
  /** The block in which it was found, if no RPC gave its receipt by its hash. */
  minedIn?: number
  /** What it did when mined. This is measured for each call of a batch, to decide whether to send the rest. */
  effects?: Step
}

export type Delivery = {
  transactions: SignedTransaction[]
  /** Whether later actions of the account must wait for this one. */
  holdsNonce: boolean
  /** False once nothing more may be sent or sent again. */
  sendable: boolean
  /** Milliseconds; when a call was last mined, or the action last became pending again. */
  movedAt?: number
  /** Milliseconds; when the state last became `confirmed` or `failed`. */
  settledAt?: number
  /** What took its nonce, as found on the chain. This wallet's own replacements are found through their reviews. */
  lostTo?: NonceWinner
  /** For a delegation: whether the guard was on before it was first mined, which a reorg goes back to. */
  wasGuarded?: boolean
}

/** How what was mined compares with the bounds. `unclear`: other transactions of the block may explain the difference. */
export type Reconciliation = { verdict: 'within' | 'outside' | 'unclear'; difference?: string }

/**
 * The work that is left: `review` until there is a signature or a refusal, `track` until it is mined, and `watch`
 * while a reorg could change the outcome. It is `paused` while its chain is removed. A worker that starts reads only
 * the reviews that have a duty.
 */
export type Duty = 'review' | 'track' | 'watch' | 'paused'

type Received<Of = Subject> = RequestScope & {
  version: 1
  id: string
  subject: Of
  /** The review hash that the requester gave, or that the wallet computed when it bound the subject. */
  hash?: Hex
  notes: Notes
  /** Milliseconds. */
  createdAt: number
  /** Its place in the queue, which passes to its successor if it is bound again. */
  place: number
  /** The ids of the calls that wait on it, so that a call repeated after a worker restart is not taken for a new one. */
  requests: string[]
  /** The browser's windows when a site asked for it. They outlast a reload of the extension, but not a restart. */
  windowIds?: number[]
  duty?: Duty
  /** Its card's `terms`, once it has ended unsigned and was compacted. ended-review.ts says what else is left out. */
  deflatedTerms?: Deflated
}

type Bound<Of = BoundSubject> = Received<Of> & { hash: Hex }

/** What a look-up gave for a selector: from the verified ABI of `implementation`, or else from the signature database. */
export type LookedUp = { selector: Hex; implementation?: Implementation; functions: NamedFunction[] }

export type CardFields = {
  card: Card
  /** What the diff compares between two cards. */
  terms: Term[]
  /** The simulation that the card shows. The action's `simulation_hash` vouches for it. */
  simulation?: Simulation
  /** The account's other records that the card shows, if the wallet's own EVM ran for it. */
  records?: AccountRecords
  /** What each Safe did in the simulation that the card shows. */
  safeSimulations?: Record<Address, Simulation>
  /** The most that each of the account's debts may rise by. */
  debt_max?: Send[]
  /** The allowances that signing grants. */
  grants?: { asset: Asset; spender: Address }[]
  /** What it pays to others. A card of a release before 0.7.0 has none. */
  payments?: Payment[]
  /** The contract that each call deploys, if it does. */
  creates?: (Creates | undefined)[]
  /** Everyone whom it calls, pays or grants to. */
  parties?: Address[]
  /** What a rollup was estimated to charge beyond gas. */
  dataFee?: bigint
  /** The balances that cap the guard's checks. */
  caps?: Send[]
  /** The look-ups that its calls were read by. */
  lookedUp?: LookedUp[]
}

/** `unanswered` holds the terms from before the diff's changes, until the owner approves or rejects them. */
type ShownFields = CardFields & { diff: Diff; shownAt: number; unanswered?: Term[] }

type Signed<Of> = Bound<Of> & ShownFields & { signedAt: number }
/** `byGuard`: one of the guard's checks reverted the transaction. */
type Failed = { failure: { reason: Failure; message: string; byGuard?: true } }

/** `outbidBy` lists the reviews that were signed to speed it up or cancel it. */
type SignedAction = Signed<BoundAction> & { delivery: Delivery; outbidBy?: string[] }

/** The signature itself is never stored here. `failure` or `refusal` says why one was withheld. */
type SignedMessage = Signed<BoundMessage> & Partial<Failed & { refusal: RefusalJson }>

/** It keeps as much of its card as it had when it ended. */
export type Unsigned = Received & Partial<ShownFields>

type Expired = Unsigned & {
  refusal: RefusalJson
  /** "Review again" is on offer, was declined, or made this successor. */
  retry?: 'offered' | 'declined' | { successor: string }
  /** The proposal that took its place in order to wait for approvers. */
  deferredTo?: string
}

type FieldsByState = {
  received: Received
  bound: Bound
  simulated: Bound
  allowed: Bound & CardFields
  in_review: Bound & ShownFields
  approved: Bound & ShownFields
  signed: SignedAction | SignedMessage
  submitted: SignedAction
  confirmed: SignedAction
  reconciled: SignedAction & { reconciliation: Reconciliation }
  failed: SignedAction & Failed & { reconciliation?: Reconciliation }
  blocked: Unsigned & { refusal: RefusalJson }
  expired: Expired
  rejected: Unsigned
}

type KeysOf<Union> = Union extends unknown ? keyof Union : never

/** A field of another state cannot be written, and reads as undefined. */
type Only<Fields> = Fields extends unknown
  ? Fields & { [Key in Exclude<KeysOf<FieldsByState[State]>, keyof Fields>]?: undefined }
  : never

export type ReviewIn<States extends State> = { [Each in States]: { state: Each } & Only<FieldsByState[Each]> }[States]

/** One pass of one subject through the checks. A hash that is asked for again after a refusal gets a new review. */
export type Review = ReviewIn<State>

export const isIn = <States extends State>(review: Review, ...states: States[]): review is Review & ReviewIn<States> =>
  states.some((state) => state === review.state)

export const isBound = (subject: Subject): subject is BoundSubject =>
  subject.kind === 'action' ? Boolean(subject.action) : Boolean(subject.message && subject.payload)

/** The object that the review hash covers. */
export const hashedObjectOf = (subject: BoundSubject) => (subject.kind === 'action' ? subject.action : subject.message)

/** The second from which the subject can no longer be signed. */
export const cardEndOf = (subject: BoundSubject) =>
  Math.min(
    hashedObjectOf(subject).expires_at,
    (subject.kind === 'action' && subject.approveBy) || Number.POSITIVE_INFINITY,
  )

export const hashOf = (subject: BoundSubject) =>
  subject.kind === 'action' ? hashAction(subject.action) : hashMessage(subject.message)

/** A message's hash covers its payload through the digest. */
export const matchesHash = (subject: BoundSubject, hash: Hex) =>
  hashOf(subject) === hash && (subject.kind === 'action' || payloadDigest(subject.payload) === subject.message.digest)

export const actionOf = ({ subject }: Review) => (subject.kind === 'action' ? subject.action : undefined)

/** How the review's action is carried out. Until it has a card, the amounts of its checks are not yet capped. */
export const executionIn = ({ subject: { action, guard }, caps = [] }: { subject: BoundAction; caps?: Send[] }) =>
  executionOf(action, guard && { terms: guard, caps })

/** The account's nonce once so many of the action's transactions are mined. An authorisation uses one of its own. */
export const nonceAfter = ({ action, guard }: BoundAction, mined: number) =>
  action.nonce + mined + (guard?.delegate && mined > 0 ? 1 : 0)

/** The review of this wallet whose unmined transaction this one competes with. */
export const replacedReviewOf = ({ subject }: { subject: Subject }) =>
  subject.kind === 'action' ? (subject.replaces ?? subject.displaces)?.review : undefined

export const kindOf = ({ subject }: Review): Kind =>
  subject.kind === 'message' && subject.cosigns ? 'coapproval' : subject.kind

export const isWalletBound = ({ subject }: Review) => subject.kind === 'message' || subject.draft !== undefined

export const isUndecided = ({ state, retry }: Review) => isOpen(state) || retry === 'offered'

/** The reason code that its requester is told. */
export const reasonOf = ({ failure, refusal, reconciliation }: Review) =>
  (failure ?? refusal)?.reason ?? (reconciliation?.verdict === 'outside' ? 'OUTSIDE_BOUNDS' : undefined)
