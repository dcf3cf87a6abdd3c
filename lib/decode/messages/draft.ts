import type { Address } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import type { Unread } from '../../action/refusal.ts'
import type { DecodeContext, Field, Reading } from '../reading.ts'

/** `origin` is the requester's, and is absent offline, as `account` is. `now` is in Unix seconds. */
export type Signer = { account?: Address; origin?: string; now?: number }

export type MessageReading = Reading & {
  /** False where no decoder knows the typed data, or the witness in it: its effects are unknown. */
  described: boolean
  /** Set where the owner could make it described, by trusting its type. */
  unread?: Unread
  /** When the signature itself stops being valid, in Unix seconds. */
  deadline?: bigint
  /** True when nothing that is signed names a chain. */
  anyChain: boolean
  /** What the card shows first, besides the limits and beneficiaries. */
  summary: Field[]
}

/** What a reader knows. `readMessage` fills in the rest. */
export type MessageDraft = Pick<Reading, 'intent' | 'fields' | 'source'> & Partial<MessageReading>

/** The typed data of one protocol. */
export type Protocol = {
  name: string
  primaryType: string
  /** Each struct's members, as the type hash has them. */
  structs: Record<string, string | RegExp>
  domainName?: string
  /** Absent where each user has a contract of their own. */
  verifiers?: Address[]
  /** The types have been matched, so each reader declares the message that it gets. */
  read(message: never, signing: Signing): Omit<MessageDraft, 'source'> | Promise<Omit<MessageDraft, 'source'>>
}

export type Signing = { typedData: TypedData; verifier: Address; account?: Address; context: DecodeContext }
