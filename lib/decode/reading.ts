import type { ExternalDataProvider } from '@ethereum-sourcify/clear-signing'
import type { AbiFunction, Address, Hex } from 'viem'
import type { Asset } from '../action/asset.ts'
import { Refusal, type Unread } from '../action/refusal.ts'
import type { Creation } from './lessons/artifact.ts'

/** What a contract says of itself. `standard` is `unchecked` offline, where nothing can be asked. */
export type TokenFacts = {
  standard: 'erc20' | 'erc721' | 'erc1155' | 'none' | 'unchecked'
  hasCode: boolean
  symbol?: string
  decimals?: number
  /** The tokens that the contract names. Absent offline. */
  links?: {
    /** What an ERC-4626 vault takes and pays at once. */
    vaultAsset?: Address
    /** What the holder of an Aave-style debt token owes. */
    debtOf?: Address
    /** The wrapped native token of a Uniswap V3 router. */
    wrappedNative?: Address
  }
}

/** A contract's build, which the owner imported. `key` finds it again. */
export type Artifact = { key: string; name: string; source: string; creation: Creation }

/** The contract that a call deploys. `artifact` is its key, and is absent for unknown code on a development chain. */
export type Creates = { address: Address; name: string; artifact?: string }

/** What is known on one chain beyond the built-in decoders. Only the owner and the bundled registry add to it. */
export type Knowledge = {
  chainId: number
  /** A development chain takes a deployment of any code. */
  isDevelopment: boolean
  artifacts(): Promise<Artifact[]>
  /** The ERC-7730 descriptors that may apply to a contract, the owner's first, each with its includes merged in. */
  descriptorsFor(contract: Address | undefined): Promise<{ descriptor: unknown; source: string }[]>
  /** `artifact` is the key of the one that the contract is about to be deployed from. */
  functionsFor(contract: Address, selector: Hex, artifact?: string): Promise<{ item: AbiFunction; source: string }[]>
  /** Whether the owner trusts one typed-data type of a contract. `encodedType` is EIP-712's `encodeType`. */
  trustsType(contract: Address, encodedType: string): Promise<boolean>
}

export type DecodeContext = {
  tokenFacts(contract: Address): Promise<TokenFacts>
  knowledge?: Knowledge
  /** Names and units, given where a `Rendering` is wanted. The wallet's card names typed values by itself. */
  lookups?: ExternalDataProvider
}

export type FieldValue =
  | { type: 'address'; address: Address }
  | { type: 'amount'; asset: Asset; amount: bigint }
  /** A token or a collection, with no amount. */
  | { type: 'asset'; asset: Asset }
  | { type: 'time'; seconds: bigint }
  | { type: 'bytes'; hex: Hex }
  /** Our own words, or a number. */
  | { type: 'text'; text: string }
  /** Words that the requester or a contract wrote. */
  | { type: 'foreign'; text: string }

/** `isOwn` marks a built-in decoder's line in a summary, where a descriptor's may stand beside it. */
export type Field = { label: string; value: FieldValue; isOwn?: true }

/** What the payload itself holds a contract to, whatever the requester claims. */
export type Limit =
  /** At most this leaves the account. */
  | { kind: 'send'; asset: Asset; amount: bigint; exact: boolean }
  /** The recipient gains at least this. A contract paid in the native asset may pass it on at once. */
  | { kind: 'receive'; asset: Asset; amount: bigint; recipient: Address; exact: boolean; forwardable?: boolean }
  /** The spender's allowance becomes this; zero revokes it. `until` is absent where it never ends. */
  | { kind: 'grant'; asset: Asset; amount: bigint; spender: Address; until?: bigint }

/** `label` is our own name for a party that its role would misname, such as "New owner". */
export type Beneficiary = { role: 'recipient' | 'spender'; address: Address; label?: string }

/** A descriptor's own words, as ERC-7730 has them, with nothing from a built-in decoder. */
export type Rendering = {
  intent: string
  /** `child` is the place, among the reading's children, of the call that a field holds. */
  lines: { label: string; text: string; child?: number }[]
  /** Whatever is signed but cannot be told from the lines. */
  omitted: Field[]
}

/** What a payload means. Check 14, the policy and the card walk this tree, and never the bytes. */
export type Reading = {
  /** A short title in our own words, such as "Swap". */
  intent: string
  /** The contract or account that is called, or that verifies a signature. */
  target?: Address
  /** A call's canonical signature, or "". A typed message's primary type. */
  method: string
  /** Every argument, so that no byte can change unseen. */
  fields: Field[]
  /** What the card shows first, besides the limits and beneficiaries. */
  summary?: Field[]
  limits: Limit[]
  beneficiaries: Beneficiary[]
  /** Bytes that are signed but that nothing explains. */
  unexplained: Field[]
  trailingBytes: number
  /** Sentences that the card must show. Those made with `danger` are loud. */
  cautions: string[]
  /** Where the reading came from, such as "Built-in ERC-20 decoder". */
  source: string
  children: Reading[]
  rendering?: Rendering
  creates?: Creates
  /** Set on an inner call that a contract sends: its limits concern that contract's assets, and not the account's. */
  sentBy?: { sender: Address; limits: Limit[] }
  /** Set on an inner call whose code runs as its sender. */
  delegated?: boolean
  /** Set on an inner call whose failure does not undo the rest. */
  mayFail?: boolean
}

export const dangerMark = 'Danger: '
export const danger = (sentence: string) => dangerMark + sentence

export function flatten(reading: Reading): Reading[] {
  return [reading, ...reading.children.flatMap(flatten)]
}

export const limitsOf = (reading: Reading): Limit[] => flatten(reading).flatMap(({ limits }) => limits)

export function beneficiariesOf(reading: Reading): Beneficiary[] {
  return flatten(reading).flatMap(({ beneficiaries }) => beneficiaries)
}

export const withRole = (readings: Reading[], role: Beneficiary['role']) =>
  readings.flatMap(beneficiariesOf).filter((beneficiary) => beneficiary.role === role)

export const opaque = (message: string, unread?: Unread) => new Refusal('OPAQUE_PAYLOAD', message, { unread })

export const notCanonical = (target: Address, method: string) =>
  opaque(`The calldata for ${target} is not the canonical encoding of the arguments of ${method}.`)

/** A built-in decoder's selector matched, but the contract is not of its kind. A descriptor or an ABI may still read it. */
export class OtherContract extends Refusal {
  constructor(message: string) {
    super('OPAQUE_PAYLOAD', message)
  }
}
