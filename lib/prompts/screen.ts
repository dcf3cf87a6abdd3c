import type { Address, Hex } from 'viem'
import type { Unread } from '../action/refusal.ts'
import type { Card, Diff, RefusalCard, Row } from '../card/model.ts'
import type { Choice, Offer } from './offer.ts'

/** A question that needs no signature. The worker words it; `rows` are its facts. */
export type Prompt = { title: string; text: string; rows: Row[]; warnings: Card['warnings']; confirm: string } & (
  | { kind: 'connect'; accounts: { address: Address; name: string }[]; suggested: Address[] }
  | { kind: 'pair'; offer: Offer; suggested: Choice }
  | { kind: 'chain' }
  | { kind: 'asset' }
)

/** What the review window draws for the request at the front of the queue. */
export type Screen =
  /** There are no keys yet, or they cannot be read. */
  | { kind: 'no-wallet' }
  | { kind: 'unlock' }
  /** The checks are still running. */
  | { kind: 'checking' }
  /** An earlier transaction of the account is unmined. `review` is its id, for speeding up or cancelling. */
  | { kind: 'waiting'; review: string; title: string; rows: Row[]; hash?: Hex }
  | { kind: 'prompt'; prompt: Prompt }
  | {
      kind: 'review'
      card: Card
      diff: Diff
      /** `signing`: approved, and being checked again. `stale`: void, with "Review again" on offer. */
      status: 'open' | 'signing' | 'stale'
      /** The ids of those that could approve it, if it needs one. */
      passkeys?: Hex[]
      /** Why it is stale. */
      stale?: { reason: string; cause: string }
    }

export type QueueView = {
  /** Names the request in `queue.reject`, `prompt.accept`, `review.again` and `review.edit`. */
  id: string
  requester: string
  screen: Screen
  /** The ids of all that wait, in order, this one included. */
  waiting: string[]
  /** How many of them are this requester's. */
  fromRequester: number
}

export type RefusalNotice = {
  id: string
  card: RefusalCard
  unread?: Unread & { chainId: number }
  /** A recipient whom the policy did not know. */
  payee?: { chainId: number; address: Address; warnings: Card['warnings'] }
}
