import type { Address, Hex } from 'viem'
import type { Action } from '../action/action.ts'
import type { Asset } from '../action/asset.ts'
import type { Message } from '../action/message.ts'
import type { Notes } from '../action/notes.ts'
import type { RefusalJson } from '../action/refusal.ts'
import type { Simulation, Step } from '../action/simulation.ts'
import { type Failure, isOpen, type Kind, type State } from '../action/states.ts'
import type { Mandate } from '../action/within.ts'
import type { Draft } from '../bind/draft.ts'
import type { Term } from '../card/diff.ts'
import type { Card, Diff } from '../card/model.ts'
import type { Payload } from '../decode/payload.ts'
import type { Creates } from '../decode/reading.ts'
import type { Petition } from '../policy/petition.ts'

/** The unmined transaction that a speed-up or a cancellation stands in for. `discards` counts the later calls of its batch. */
export type Replaced = { review: string; title: string; hash: Hex; cancels: boolean; discards: number; maxFee: bigint }

/**
 * What is reviewed. Where the wallet does the binding, `draft` or `payload` is what was asked for, and
 * `action` or `message` is absent until the review is `bound`. `opaque` is a request that is never bound.
 * `proposal` is the filed one that the owner opened, and that it must keep to. `cosigns` is another wallet's request
 * for approval, which `payload` is the typed data of.
 */
export type Subject =
  | {
      kind: 'action'
      action?: Action
      draft?: Draft
      replaces?: Replaced
      proposal?: Mandate & { id: string }
      opaque?: string
    }
  | {
      kind: 'message'
      message?: Message
      payload?: Payload
      proposal?: Mandate & { id: string }
      cosigns?: Petition
      opaque?: string
    }

export type SignedTransaction = {
  hash: Hex
  /** Dropped once it can no longer be sent. */
  raw?: Hex
  /** `offered`: given to an RPC, which may or may not have taken it. */
  progress: 'unsent' | 'offered' | 'accepted' | 'mined'
  /** How often every RPC has turned it down. */
  rejections?: number
  receipt?: { status: boolean; blockNumber: number; blockHash: Hex; fee: bigint }
  /** What it did when mined. Measured for the calls of a batch, to judge the rest. */
  effects?: Step
}

/** How what was mined compares with the bounds. `unclear`: other transactions of the block may explain the difference. */
export type Reconciliation = { verdict: 'within' | 'outside' | 'unclear'; difference?: string }

export type Delivery = {
  transactions: SignedTransaction[]
  /** Whether later actions of the account must wait for this one. */
  holdsNonce: boolean
  /** False once nothing more may be sent or sent again. */
  sendable: boolean
  /** Milliseconds; when the state last became `confirmed` or `failed`. */
  settledAt?: number
}

/**
 * What is still to be done: to reach a signature or an end, to get it mined, or to look out for a change in a
 * settled outcome. Only reviews with a duty are read when the worker starts.
 */
export type Duty = 'review' | 'track' | 'watch'

/** One pass of one subject through the checks. A hash that is asked for again after a refusal gets a new review. */
export type Review = {
  version: 1
  id: string
  requester: string
  intentId: string
  chainId: number
  account: Address
  /** The hash that the requester gave, or that the wallet bound. */
  hash?: Hex
  subject: Subject
  notes: Notes
  state: State
  /** Milliseconds. */
  createdAt: number
  /** Its place in the queue, which a review that is bound again keeps. */
  place: number
  /** The requests that wait on it, so that one repeated after a worker restart is not taken for a new one. */
  requests: string[]

  card?: Card
  terms?: Term[]
  /** What the card was drawn from. The action's `simulation_hash` vouches for it. */
  simulation?: Simulation
  /** The allowances that signing it grants. */
  grants?: { asset: Asset; spender: Address }[]
  /** The contract that each call deploys, if it does. */
  creates?: (Creates | undefined)[]
  /** Everyone whom it calls, pays or grants to. */
  parties?: Address[]
  /** The pinned block's base fee, which decides the type of the transactions. */
  baseFee?: bigint
  /** What a rollup was estimated to charge beyond gas. */
  dataFee?: bigint
  diff?: Diff
  /** The terms from before its changes, kept until the owner acknowledges them by approving, or rejects the card. */
  unanswered?: Term[]
  shownAt?: number

  refusal?: RefusalJson
  /** After an EXPIRE of what the wallet bound: the owner has yet to choose, said no, or had it bound again. */
  retry?: 'offered' | 'declined' | { successor: string }
  /** The entry of the inbox that took its place, to wait for approvers. Its requests wait on that. */
  deferredTo?: string

  signedAt?: number
  signature?: Hex
  delivery?: Delivery
  /** The reviews that were signed to speed it up or cancel it. */
  outbidBy?: string[]
  reconciliation?: Reconciliation
  failure?: { reason: Failure; message: string }

  duty?: Duty
}

export type Bound = Action | Message

export const boundOf = ({ subject }: Review): Bound | undefined =>
  subject.kind === 'action' ? subject.action : subject.message

export const actionOf = ({ subject }: Review) => (subject.kind === 'action' ? subject.action : undefined)

export const mandateOf = ({ subject }: Review) => subject.proposal

export const kindOf = ({ subject }: Review): Kind =>
  subject.kind === 'message' && subject.cosigns ? 'coapproval' : subject.kind

export const isWalletBound = ({ subject }: Review) => subject.kind === 'message' || subject.draft !== undefined

export const isUndecided = ({ state, retry }: Review) => isOpen(state) || retry === 'offered'
