import type { ExternalDataProvider } from '@ethereum-sourcify/clear-signing'
import type { AbiFunction, Address, Hex } from 'viem'
import type { Asset } from '../action/asset.ts'
import { Refusal, type SiteScope, type Unread } from '../action/refusal.ts'
import type { Creation } from './imported/abi.ts'

/** What a contract reports about itself. `standard` is `unchecked` offline, where no contract can be asked. */
export type TokenFacts = {
  standard: 'erc20' | 'erc721' | 'erc1155' | 'none' | 'unchecked'
  hasCode: boolean
  symbol?: string
  decimals?: number
  /** Whether its symbol is that of the chain's wrapped native token, such as WETH. */
  wrapsNative?: boolean
  /** The tokens that the contract names. Absent offline. */
  links?: {
    /** The underlying asset of an ERC-4626 vault. */
    vaultAsset?: Address
    /** What the holder of an Aave-style debt token owes. */
    debtOf?: Address
    /** The wrapped native token of a Uniswap V3 router. */
    wrappedNative?: Address
  }
}

/** A compiled contract that the owner imported. */
export type Artifact = { name: string; source: string; creation: Creation }

/** The contract that a call deploys. `artifact` is its key, and is absent for unknown code on a development chain. */
export type Creates = { address: Address; name: string; artifact?: string }

/**
 * Who gives the name and types of a function whose meaning nothing knows. `selector` is a built-in decoder's signature
 * on a contract of another kind. Nobody vouches for what a `dictionary` or a `selectorLookUp` gives.
 */
export type Voucher = 'owner' | 'verifiedAbi' | 'selector' | 'dictionary' | 'selectorLookUp'

export type NamedFunction = { item: AbiFunction; source: string; voucher: Voucher }

export type DispatchedCall = { account?: Address; target: Address; calldata: Hex }

/** The code that holds a call's function: the contract's own, or its implementation's behind any proxies. */
export type Implementation = { address: Address; codeHash: Hex }

/**
 * `failure` says why the server gave no answer. It is absent if the server answered that it knows nothing.
 * `needsConsent` is set if the server was not asked only because the owner has yet to allow or decline look-ups.
 */
export type LookUpResult = { functions: NamedFunction[]; failure?: string; needsConsent?: true }

/** Look-ups on a server. They contact nothing, and find nothing, unless the owner has allowed them. */
export type OnlineLookUps = {
  /** Whether a look-up could find anything. */
  areOn(): Promise<boolean>
  verified(implementation: Implementation, selector: Hex): Promise<LookUpResult>
  bySelector(selector: Hex): Promise<LookUpResult>
}

export type FoundDescriptor = { descriptor: unknown; source: string; isBundled?: true }

/** The decoders for one chain beyond the built-in ones. None of them comes from a requester. */
export type DecoderLibrary = {
  chainId: number
  /** The chain's wrapped native token, if the bundled list has it. */
  wrappedNative?: Address
  /** A token of any chain in the bundled list, for an amount that a bridge is to pay there. */
  listedToken?(chainId: number, token: Address): Promise<{ symbol: string; decimals: number } | undefined>
  /** On a development chain, code may be deployed without a matching artifact. */
  isDevelopment: boolean
  artifacts(): Promise<Artifact[]>
  /** The ERC-7730 descriptors that may apply to a contract, the owner's first, each with its includes merged in. */
  descriptorsFor(contract: Address | undefined): Promise<FoundDescriptor[]>
  /** `artifact` is given for a contract that an earlier call of the batch deploys: it is the key of its artifact. */
  functionsFor(contract: Address, selector: Hex, artifact?: string): Promise<NamedFunction[]>
  /** The bundled dictionary's functions with this selector. */
  dictionary?(selector: Hex): Promise<NamedFunction[]>
  online?: OnlineLookUps
  /** Whether the owner trusts one typed-data type of a contract. `encodedType` is EIP-712's `encodeType`. */
  trustsType(contract: Address, encodedType: string): Promise<boolean>
  /** Whether the owner trusts it from one site, in a domain that names no contract. */
  trustsTypeFrom?(site: SiteScope, encodedType: string): Promise<boolean>
}

export type ByEffects = 'allowed' | 'needsGuard' | 'needsPolicy'

export type DecodeContext = {
  tokenFacts(contract: Address): Promise<TokenFacts>
  /** What a view function returns, which is empty if it reverts. It is absent offline. */
  view?(contract: Address, calldata: Hex): Promise<Hex>
  /** Gives undefined if the contract has no function with the call's selector. It is absent offline. */
  implementationOf?(call: DispatchedCall): Promise<Implementation | undefined>
  library?: DecoderLibrary
  /** Whether a call of the account's own that nothing names may be read by its effects, or else what could allow that. */
  byEffects?: ByEffects
  /** Token and chain lookups. They are given only if a `Rendering` is wanted, which a card does not need. */
  lookups?: ExternalDataProvider
}

export type FieldValue =
  | { type: 'address'; address: Address }
  | { type: 'amount'; asset: Asset; amount: bigint }
  /** A token or a collection, with no amount. */
  | { type: 'asset'; asset: Asset }
  | { type: 'time'; seconds: bigint }
  | { type: 'bytes'; hex: Hex }
  /** The wallet's own words, or a number. */
  | { type: 'text'; text: string }
  /** Untrusted text, written by the requester or a contract. */
  | { type: 'foreign'; text: string }

export type Field = {
  label: string
  value: FieldValue
  /**
   * A `party` is a plain recipient or spender, and a `zeroPayee` a recipient of zero, which many contracts read as the
   * sender. A `limit` is a price limit. A `message` is the whole text that is signed. A `pair` is one of a pool's
   * assets, and no stop on a route.
   */
  role?: 'deadline' | 'party' | 'zeroPayee' | 'limit' | 'message' | 'pair'
  /** Marks a built-in decoder's field in a summary, which may also hold a descriptor's fields. */
  isBuiltIn?: true
  /** The number behind a value whose unit is unknown, which the simulation may reveal. */
  integer?: bigint
}

/** A sentence that the card must show, and how loudly. */
export type Caution = { text: string; tone: 'caution' | 'danger' }

/**
 * Who says that the contract keeps to a limit. It is absent for a built-in decoder, which knows the contract's code.
 * A `guess` rests on an argument's name or value, so the policy judges it but no card promises it.
 */
export type Basis = 'descriptor' | 'guess'

/**
 * An `exact` amount is the size of a payment, from which a result can differ by rounding, change or tax. Any other is a
 * price limit, such as a swap's minimum output, and its distance from the simulated amount is slippage.
 */
type Amount = { asset: Asset; amount: bigint; exact: boolean; basis?: Basis }

/** A limit that the calldata or the signed message itself sets, whatever the requester claims. */
export type Limit =
  /** At most this leaves the account. */
  | ({ kind: 'send' } & Amount)
  /** The recipient gains at least this. A contract paid in the native asset may pass it on at once. */
  | ({ kind: 'receive'; recipient: Address; forwardable?: boolean } & Amount)
  /** The spender's allowance becomes this; zero revokes it. `until` is absent where it never ends. */
  | { kind: 'grant'; asset: Asset; amount: bigint; spender: Address; until?: bigint }

/** A price limit that counts only once the simulation bears it out. That also supplies what the calldata leaves open. */
export type LooseLimit = { kind: 'send' | 'receive'; amount: bigint; asset?: Asset; recipient?: Address; basis?: Basis }

/** Authority other than an allowance. `agency` is the right to manage the sender's position in a contract. */
export type Power = 'code' | 'ownership' | 'administration' | 'role' | 'credit' | 'votes' | 'agency'

/** Someone who gains from a payload, or who may: nothing says what an address of `unknown` role is for. */
export type Beneficiary = {
  role: 'recipient' | 'spender' | 'unknown'
  address: Address
  /** Replaces "Recipient" or "Spender" on the card, as "New owner" does. */
  label?: string
  power?: Power
  /** Set if the reading's own caution says what the power allows. */
  isExplained?: true
  /** Set on a line of credit that is unlimited. */
  hasNoLimit?: true
  /** Set if the address is measured as a recipient only because it might be one. */
  isGuess?: true
  /** Set on a recipient that is paid on another chain, whose balance here says nothing. */
  isRemote?: true
}

/** A descriptor's output as ERC-7730 specifies it, with nothing added by a built-in decoder. */
export type Rendering = {
  intent: string
  /** If a field holds a call, `child` is the index of that call in the reading's `children`. */
  lines: { label: string; text: string; child?: number }[]
  /** The signed values that the lines do not show in full. */
  omitted: Field[]
}

/** A decoded call or message. The checks, the policy and the card read this tree, and never the raw bytes. */
export type Reading = {
  /** A short title, such as "Swap". */
  intent: string
  /** The contract or account that is called, or that verifies a signature. */
  target?: Address
  /** A call's canonical signature or else its selector, a typed message's primary type, or "" if there is none. */
  method: string
  /** Every argument, so that no byte can change unseen. */
  fields: Field[]
  /** What the card shows first, besides the limits and beneficiaries. */
  summary?: Field[]
  limits: Limit[]
  looseLimits?: LooseLimit[]
  beneficiaries: Beneficiary[]
  /** Bytes that are signed but that nothing explains. */
  unexplained: Field[]
  trailingBytes: number
  cautions: Caution[]
  /** Where the reading came from, such as "Built-in ERC-20 decoder". */
  source: string
  /** Whether the wallet's own code chose every label, with no descriptor, ABI or requester involved. */
  isBuiltIn: boolean
  /** Set if the call is read by its function's name and types alone. */
  voucher?: Voucher
  /** Set if nothing reads the call, and it is judged by its effects alone. */
  isUnknown?: true
  /** What the owner could teach or trust, where that would make the reading count for more. */
  unread?: Unread
  /** Set if a descriptor or a built-in decoder names the target by its address, and so says what contract it is. */
  isIdentified?: true
  /** Set if the call pays for something that is due on another chain. */
  isBridge?: true
  /** Set if the money may reach someone whom the reading cannot name by an address. */
  hidesRecipient?: true
  /** Whether the payload only takes an allowance away. */
  revokes?: boolean
  /** Set on a call that signs an order, whose filling comes later and shows in no simulation. */
  placesOrder?: boolean
  /** Set where the payment buys the sender a record in the contract, such as a name's term, and no token. */
  paysForRecord?: boolean
  children: Reading[]
  /** The next source's reading, which takes over if the simulation shows that the contract does something else. */
  fallback?: Reading
  rendering?: Rendering
  creates?: Creates
  /** Set on an inner call that a contract sends: its limits concern that contract's assets, and not the account's. */
  sentBy?: { sender: Address; limits: Limit[] }
  /** Set on an inner call whose code runs as its sender. */
  delegated?: boolean
  /** Set on an inner call whose failure does not undo the rest. */
  mayFail?: boolean
}

export type Source = Pick<Reading, 'source' | 'isBuiltIn' | 'voucher'>
export const builtInSource = (protocol: string): Source => ({ source: `Built-in ${protocol} decoder`, isBuiltIn: true })

export const caution = (text: string): Caution => ({ text, tone: 'caution' })
export const danger = (text: string): Caution => ({ text, tone: 'danger' })
export const distinct = (cautions: Caution[]) => [...new Map(cautions.map((one) => [one.text, one])).values()]

export function flatten(reading: Reading): Reading[] {
  return [reading, ...reading.children.flatMap(flatten)]
}

export const isUnverified = ({ voucher }: Pick<Reading, 'voucher'>) =>
  voucher === 'dictionary' || voucher === 'selectorLookUp'

export const isUnknownCall = ({ isUnknown }: Reading) => isUnknown === true

/** An order that a call signs is filled later, so what it spends is in no simulation. */
export const placeOrders = (readings: Reading[]) => readings.flatMap(flatten).some(({ placesOrder }) => placesOrder)

export const limitsOf = (reading: Reading): Limit[] => flatten(reading).flatMap(({ limits }) => limits)

export function beneficiariesOf(reading: Reading): Beneficiary[] {
  return flatten(reading).flatMap(({ beneficiaries }) => beneficiaries)
}

export const withRole = (readings: Reading[], role: Beneficiary['role']) =>
  readings.flatMap(beneficiariesOf).filter((beneficiary) => beneficiary.role === role && !beneficiary.power)

export const opaque = (message: string, unread?: Unread) => new Refusal('OPAQUE_PAYLOAD', message, { unread })

export const notCanonical = (target: Address, method: string) =>
  opaque(`The calldata for ${target} is not the canonical encoding of the arguments of ${method}.`)

export const noCode = (target: Address, method: string, claim: 'name' | 'descriptor') =>
  opaque(`${target} has no code on this chain, so ${method} would not do what its ${claim} says.`)

/** A built-in selector matched, but the contract or the arguments are of another kind. A descriptor or an ABI may still read the call. */
export class OtherContract extends Refusal {
  constructor(message: string) {
    super('OPAQUE_PAYLOAD', message)
  }
}

/** The contract is not of the kind that the selector suggests, so even a dictionary may read the call. */
export class OtherKind extends OtherContract {}

/** The times after which the calls revert, in Unix seconds. */
export const deadlinesOf = (readings: Reading[]): bigint[] =>
  readings
    .flatMap(flatten)
    .flatMap(({ fields }) => fields)
    .flatMap(({ role, value }) => (role === 'deadline' && value.type === 'time' ? [value.seconds] : []))
