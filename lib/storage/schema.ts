import type { DBSchema, IDBPTransaction, StoreNames } from 'idb'
import type { Address, Hex } from 'viem'
import type { Grant, Send } from '../core/action/action.ts'
import type { Asset } from '../core/action/asset.ts'
import type { Fate, NonceWinner } from '../core/action/fate.ts'
import type { PayeeRequestState } from '../core/action/payee-request.ts'
import type { State } from '../core/action/states.ts'
import type { Tone } from '../core/card/model.ts'
import type { Creates } from '../core/decode/reading.ts'
import type { PayingRequest } from '../core/policy/likeness.ts'
import type { Books } from './bookings.ts'
import type { Deflated } from './deflate.ts'
import type { ProposalBody, StoredProposal } from './proposal.ts'
import type { Duty, Review } from './review.ts'

/** An entry that is `payments_only` makes its address known as a payee, and as nothing else. `asked_by` is an agent. */
export type BookEntry = { chain_id: number; address: Address; name: string; payments_only?: true; asked_by?: string }
/** The first of `accounts` is the site's current one. With none, the site has only chosen a chain. */
export type Site = { origin: string; accounts: Address[]; chainId: number; connectedAt?: number }
/** The first of `accounts`, and of `chainIds`, is the agent's default. */
export type AgentRow = {
  version: 1
  name: string
  credentialHash: Hex
  accounts: Address[]
  chainIds: number[]
  pairedAt: number
  /** To within a minute. It is absent if the agent has made no request since 0.7.0. */
  lastUsedAt?: number
  pausedAt?: number
}
/** An agent's request to add a payee to the address book. `name` and `note` are the agent's word. */
export type PayeeRequestRow = {
  version: 1
  id: string
  requester: string
  chainId: number
  address: Address
  name: string
  note?: string
  state: PayeeRequestState
  askedAt: number
  endedAt?: number
}
/** An entry's place in the journal's hash chain. */
export type Link = { seq: number; at: number; hash: Hex }
export type JournalRow = Link & { review?: string; line: string }

/** The compressed rows of a review or a proposal that has ended. `seqs` are their numbers, and `seq` is the first. */
export type JournalPack = { version: 1; seq: number; review: string; seqs: number[]; last: Link; rows: Deflated }
/** Takes the place of a row that is in a pack. */
export type PackedRow = { seq: number; pack: number }

/** The owner archived the journal through one entry, which has this `hash`. So many of those entries were `kept` here too. */
export type ArchiveRow = { version: 1; through: number; hash: Hex; kept: number; at: number }

/**
 * All that stays of a review that was archived with the journal, if it was signed or its hash had expired. Neither can
 * be undone, so these rows are never removed.
 */
export type ArchivedReview = {
  version: 1
  id: string
  requester: string
  intentId: string
  chainId: number
  hash: Hex
  proposalHash?: Hex
  state: State
  reason?: string
  /** What its requester was told, if it expired. */
  expiry?: string
  /** What became of a signed action. `sent` are its own transactions, and `made` those that made its calls. */
  outcome?: { fate: Fate; sent: Hex[]; made: Hex[]; winner?: NonceWinner }
  isAtomic?: boolean
  /** Its rows of the payments export. A release before 0.7.0 kept none. */
  books?: Books
}

/** What a signed request pays, under its review's `id`. `keys` are its marks of likeness, each with the time `at`. */
export type SignedRequest = PayingRequest & {
  version: 1
  id: string
  account?: Address
  proposalHash?: Hex
  at: number
  keys: [string, number][]
}

/** A review, or an entry that belongs to none, as the journal page lists it. `seq` and `at` are its first entry's. */
export type JournalGroup = {
  seq: number
  at: string
  review?: string
  requester?: string
  title: string
  amount?: string
  /** Whom a refused request would have paid or granted to, such as "to Bob". */
  party?: string
  /** Set once a refused request has been decoded for its amount and its party. */
  isDecoded?: true
  standing?: { title: string; tone: Tone }
  reason?: string
  /** What a search looks through. */
  words: string
  bytes: number
}

/** A requester's refusals of the last minute, and the bytes that it has added to the journal in the day that began at `since`. */
export type Tally = { requester: string; refusedAt: number[]; since: number; bytes: number; cutOffBy: string[] }

export type GrantRow = {
  chainId: number
  account: Address
  asset: Asset
  spender: Address
  grantedAt: number
  /** Until this Unix time a signed permit may still set the allowance. It is unknown for a row that lacks it. */
  permitUntil?: number
}

/** What one signature counts against its requester's limits. `unused` is the part that is still an allowance of `account`. */
export type SpendingRow = {
  review: string
  requester: string
  at: number
  chainId: number
  spending: Send[]
  account?: Address
  unused?: Grant[]
}

/** `lesson` is the stored name of the decoder, which is parsed whenever it is read. */
export type ImportedDecoderRow = {
  version: 1
  id: string
  group: string
  taughtAt: number
  keys: string[]
  lesson: unknown
}

/** A policy that was once saved. `document` is parsed whenever it is read. */
export type PolicyRow = { version: 1; number: number; savedAt: number; document: unknown }

/** Single documents. Each carries its own `version`, and is parsed whenever it is read. */
export type RecordName =
  | 'vault'
  | 'policy'
  | 'revisions'
  | 'chains'
  | 'preferences'
  | 'tokens'
  | 'nfts'
  | 'bridge'
  | 'confirmed'
  | 'used approvals'
  | 'coapprovals'
  | 'guards'

/** The stores keep the names under which they were released, such as `lessons`, `topics` and `enclosures`. */
export interface Schema extends DBSchema {
  records: { key: RecordName | `damaged ${RecordName} ${string}`; value: unknown }
  policies: { key: number; value: PolicyRow }
  book: { key: [number, Address]; value: BookEntry }
  sites: { key: string; value: Site }
  agents: { key: string; value: AgentRow }
  payeeRequests: { key: string; value: PayeeRequestRow; indexes: { requester: string; state: PayeeRequestState } }
  /** Everyone whom a signed action or message called, paid or granted to. */
  familiar: { key: Address; value: { address: Address } }
  grants: { key: [number, Address, Asset, Address]; value: GrantRow }
  deployments: { key: [number, Address]; value: Creates & { chainId: number } }
  lessons: { key: string; value: ImportedDecoderRow; indexes: { key: string } }
  spending: { key: string; value: SpendingRow; indexes: { requester: [string, number] } }
  journal: { key: number; value: JournalRow | PackedRow; indexes: { review: string } }
  packs: { key: number; value: JournalPack; indexes: { review: string } }
  archives: { key: number; value: ArchiveRow }
  archivedReviews: {
    key: string
    value: ArchivedReview
    indexes: Record<'intent' | 'hash' | 'proposal', [string, string]>
  }
  signedRequests: { key: string; value: SignedRequest; indexes: { mark: [string, number] } }
  topics: { key: number; value: JournalGroup; indexes: { review: string } }
  tallies: { key: string; value: Tally }
  proposals: { key: string; value: StoredProposal; indexes: { due: number; hash: [string, Hex] } }
  enclosures: { key: string; value: ProposalBody }
  /** The key pair that signs a journal's exports, stored under the version of the journal's format. */
  checkpointKey: { key: 1; value: CryptoKeyPair }
  reviews: {
    key: string
    value: Review
    indexes: {
      duty: Duty
      request: string
      intent: [string, string]
      hash: [string, Hex]
      shown: [string, string, number]
      signed: [Address, number]
    }
  }
}

type Stores = StoreNames<Schema>[]
export type Writer = IDBPTransaction<Schema, Stores, 'readwrite'>
export type Reader = IDBPTransaction<Schema, Stores, 'readonly' | 'readwrite'>
export type Upgrade = IDBPTransaction<Schema, Stores, 'versionchange'>
