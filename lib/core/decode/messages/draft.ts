import type { Address } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import type { DecodeContext, Field, Reading } from '../reading.ts'

/** `origin` is the requester's origin. It and `account` are absent offline. `now` is in Unix seconds. */
export type SigningContext = { account?: Address; origin?: string; now?: number }

export type MessageReading = Reading & {
  /** False where no decoder knows the typed data, or the witness in it, and the owner does not trust its type. */
  described: boolean
  /** Unknown for undescribed data, and also for a type that the owner trusts: trust explains nothing. */
  effects: 'known' | 'unknown'
  /** When the signature itself stops being valid, in Unix seconds. */
  deadline?: bigint
  /** True when nothing that is signed names a chain. */
  anyChain: boolean
  /** What the card shows first, besides the limits and beneficiaries. */
  summary: Field[]
}

/** The part of a reading that a message decoder supplies. `readMessage` adds the rest. */
export type MessageDraft = Pick<Reading, 'intent' | 'fields' | 'source'> & Partial<MessageReading>

/** The typed data of one protocol. */
export type Protocol = {
  name: string
  primaryType: string
  /** Each struct's members, as EIP-712's `encodeType` writes them. */
  structs: Record<string, string | RegExp>
  domainName?: string
  /** The protocol's known contracts. Absent if each user has their own, as with a Safe. */
  verifiers?: Address[]
  /** `message` is typed `never` so that each reader can declare its own shape, which `structs` has already matched. */
  read(message: never, signing: ProtocolContext): Omit<MessageDraft, 'source'> | Promise<Omit<MessageDraft, 'source'>>
}

export type ProtocolContext = { typedData: TypedData; verifier: Address; account?: Address; context: DecodeContext }
