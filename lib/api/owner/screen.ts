import type { Address, Hex } from 'viem'
import type { Json } from '../../core/action/json.ts'
import type { Card, Diff, Row } from '../../core/card/model.ts'
import type { DeviceRequest } from '../../signing/handover.ts'
import type { Choice, Offer, OfferedAccount } from './agent-offer.ts'

/** A request that the owner accepts or rejects without signing anything. The worker supplies all of its text. */
export type Prompt = { title: string; text: string; rows: Row[]; warnings: Card['warnings']; confirm: string } & (
  | { kind: 'connect'; accounts: OfferedAccount[]; suggested: Address[] }
  | { kind: 'pair'; offer: Offer; suggested: Choice }
  | { kind: 'chain' }
  | { kind: 'asset' }
)

export type Outline = Pick<Card, 'title' | 'rows'>

/** What the review window draws for the request at the front of the queue. */
export type Screen =
  /** There are no keys yet, or they cannot be read. */
  | { kind: 'no-wallet' }
  | { kind: 'unlock' }
  /** The checks are still running. */
  | { kind: 'checking' }
  /**
   * An earlier request of the account comes first. `review` is its id, and it has a `hash` once it has been sent.
   * `next` is the request that waits, where the wallet already knows what that is.
   */
  | ({ kind: 'waiting'; review: string; isUnanswered: boolean; isWatched?: true; hash?: Hex; next?: Outline } & Outline)
  /** A transaction that another wallet sent is pending at the account's next nonce. */
  | { kind: 'pooled'; nonce: number; isWatched?: true; next?: Outline }
  | { kind: 'prompt'; prompt: Prompt }
  | {
      kind: 'review'
      card: Card
      diff: Diff
      /** `signing`: approved, and being checked again. `device`: waiting for `device` to sign. `stale`: void, with "Review again" on offer. */
      status: 'open' | 'signing' | 'device' | 'stale'
      device?: Json<DeviceRequest>
      /** The ids of the enrolled passkeys, if the card needs a passkey. */
      passkeys?: Hex[]
      /** Why it is stale. */
      stale?: { reason: string; cause: string }
    }

export type QueueView = {
  /** Names the request in `queue.reject`, `prompt.accept`, `review.again` and `review.edit`. */
  id: string
  requester: string
  screen: Screen
  /** The ids of all queued requests, in order, including this one. */
  waiting: string[]
  /** How many of them are this requester's. */
  fromRequester: number
  /** How many are questions that other sites asked from the same tab. */
  fromSameTab: number
  /** How many are proposals, which `queue.pause` would put back in the inbox. */
  proposals: number
}
