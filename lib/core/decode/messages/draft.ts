import type { Address } from 'viem'
import type { Asset } from '../../action/asset.ts'
import type { TypedData } from '../../action/hash.ts'
import type { DecodeContext, Field, Reading } from '../reading.ts'
import type { Domain } from './domain.ts'

/** `origin` is the requester's origin. It and `account` are absent offline. `now` is in Unix seconds. */
export type SigningContext = { account?: Address; origin?: string; now?: number }

export type Units = Partial<Record<Asset, { symbol: string; decimals: number }>>

export type MessageReading = Reading & {
  /** False where no decoder knows the typed data, or the witness in it, and the owner does not trust its type. */
  described: boolean
  /** Unknown for undescribed data, and also for a type that the owner trusts: trust explains nothing. */
  effects: 'known' | 'unknown'
  /**
   * What the message gives that the policy has no means to judge: `spending` that no limit holds, such as a balance
   * outside the chain, or power for a `party` that the reading cannot name by an address.
   */
  unjudged?: 'spending' | 'party'
  /** What the policy judges in the verifier's place, where the verifier can only pay the recipient in this token. */
  paidToken?: Address
  /** Where the signature counts, if that is a service and not a chain. */
  service?: string
  /** When the signature itself stops being valid, in Unix seconds. */
  deadline?: bigint
  /** Set on a payment or an order, which anyone who holds it can use until its deadline. */
  shouldExpire?: true
  /** The most that an order pays before fees that are not signed. It is no limit, because those come on top. */
  beforeFees?: { asset: Asset; amount: bigint }
  /** How the protocol counts assets that no token list has. */
  units?: Units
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

type Known = { name: string; primaryType: string; structs: Protocol['structs'] }

/** It has no `fields`, because every signed value is listed as it is. */
export type TypeDraft = Omit<MessageDraft, 'source' | 'fields'>

/** A type that is read only in its own domains. In any other it is unknown, since its verifier could do anything. */
export type MessageType = Known & {
  /** Absent for a standard's type, which any contract may verify. */
  domains?: Domain[]
  /** Gives undefined for a message that it cannot explain. */
  read(message: never, signing: TypeContext): TypeDraft | undefined | Promise<TypeDraft | undefined>
}

export type TypeContext = Omit<ProtocolContext, 'verifier'> & { verifier?: Address }

/** Declares the types of one protocol. `held` has the structs that the primary type uses. */
export const typesOf =
  (name: string, domains?: Domain[]) =>
  (primaryType: string, members: string | RegExp, read: MessageType['read'], held = {}): MessageType => ({
    name,
    domains,
    primaryType,
    structs: { [primaryType]: members, ...held },
    read,
  })

/** A Permit2 transfer whose witness is of this type. */
export type Witnessed<Value> = {
  permitted: { token: Address; amount: bigint }
  spender: Address
  deadline: bigint
  witness: Value
}

/** What a spender adds to a Permit2 transfer. Only the spender enforces it, so it is read for known spenders alone. */
export type WitnessType = Known & {
  isSpender(spender: Address, chainId: number): boolean
  read(permit: never, account: Address | undefined): TypeDraft
}

export function witnessStructs(type: string, held: Record<string, string>): Omit<Known, 'name'> {
  const PermitWitnessTransferFrom = `TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline,${type} witness`
  return { primaryType: 'PermitWitnessTransferFrom', structs: { PermitWitnessTransferFrom, ...held } }
}
