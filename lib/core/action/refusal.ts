import type { Address, Hex } from 'viem'
import { codes, type ErrorJson, RpcError } from './rpc-error.ts'

export const outcomes = {
  HASH_MISMATCH: 'BLOCK',
  REQUESTER_MISMATCH: 'BLOCK',
  CHAIN_MISMATCH: 'BLOCK',
  INTENT_ALREADY_SIGNED: 'BLOCK',
  POLICY_UNAVAILABLE: 'BLOCK',
  OPAQUE_PAYLOAD: 'BLOCK',
  SIMULATION_UNAVAILABLE: 'BLOCK',
  PROVIDER_CONFLICT: 'BLOCK',
  SIMULATION_FAILED: 'BLOCK',
  CLAIM_MISMATCH: 'BLOCK',
  SIMULATION_MISMATCH: 'BLOCK',
  POLICY_DENIED: 'BLOCK',
  APPROVAL_MISMATCH: 'BLOCK',
  DOMAIN_MISMATCH: 'BLOCK',
  JOURNAL_UNAVAILABLE: 'BLOCK',
  GUARD_UNAVAILABLE: 'BLOCK',
  AGENT_PAUSED: 'BLOCK',
  EXPIRED: 'EXPIRE',
  POLICY_CHANGED: 'EXPIRE',
  STATE_STALE: 'EXPIRE',
  NONCE_CHANGED: 'EXPIRE',
  SUPERSEDED: 'EXPIRE',
  CANCELLED: 'EXPIRE',
  STATE_CHANGED: 'EXPIRE',
  LIMIT_REACHED: 'EXPIRE',
} as const

export type Reason = keyof typeof outcomes

/** A detail is shown to the owner and journalled. The requester never gets it, as it may name the owner's RPCs. */
export type Detail = { label: string; value: string }

/** Why a look-up that might have read a call did not: the owner has yet to allow them, or the server gave no answer. */
export type MissedLookUp = 'needsConsent' | 'failed'

/** The rules under which a site's denied request would pass, and the settings under which that was worked out. */
export type OfferedException = { rules: Record<string, unknown>; policyVersion: string }

/** An address that the policy did not know, and what it is to the request. */
export type UnknownAddress = { address: Address; role: 'recipient' | 'spender' | 'contract' | 'unknown' }

/** What typed data can hold in place of saying what it does. */
export type Concealed = 'hash' | 'call'

/** One site, and one EIP-712 domain that names no contract. `domain` lists its values, for display. */
export type SiteScope = { origin: string; domainSeparator: Hex; domain: string }

/** An EIP-712 type that the owner could trust: for its contract, or else for the site that asked. */
export type UnreadType = { primaryType: string; encodedType: string } & (
  | { contract: Address; conceals?: Concealed }
  | { site: SiteScope }
)

/** A call or an EIP-712 type that the wallet cannot decode, and for which the owner could import a decoder. */
export type Unread = { contract: Address; calldata: Hex; lookUp?: MissedLookUp } | UnreadType

/** The owner could add `unknownAddresses` to the address book. `revert` is what a failed call returned. */
type RefusalExtras = {
  rule?: string
  details?: Detail[]
  unread?: Unread
  unknownAddresses?: UnknownAddress[]
  revert?: Hex
  exception?: OfferedException
  /** When a proposal would fit its agent's daily limit, in Unix seconds. */
  fitsAt?: number
}

export type RefusalJson = { reason: Reason; message: string; details: Detail[] } & RefusalExtras

export class Refusal extends Error {
  readonly reason: Reason
  readonly rule: string | undefined
  readonly details: Detail[]
  readonly unread: Unread | undefined
  readonly unknownAddresses: UnknownAddress[] | undefined
  readonly revert: Hex | undefined
  readonly exception: OfferedException | undefined
  readonly fitsAt: number | undefined

  constructor(
    reason: Reason,
    message: string,
    { rule, details = [], unread, unknownAddresses, revert, exception, fitsAt }: RefusalExtras = {},
  ) {
    super(message)
    this.reason = reason
    this.rule = rule
    this.details = details
    this.unread = unread
    this.unknownAddresses = unknownAddresses
    this.revert = revert
    this.exception = exception
    this.fitsAt = fitsAt
  }

  toJSON(): RefusalJson {
    const { reason, message, rule, details, unread, unknownAddresses, revert, exception, fitsAt } = this
    return { reason, message, rule, details, unread, unknownAddresses, revert, exception, fitsAt }
  }
}

/** Libraries look for revert data in `data.data`. */
export function refusalError(refusal: Omit<RefusalJson, 'details'>, review_hash?: Hex): RpcError {
  const { reason, message, rule, revert: data, fitsAt: fits_at } = refusal
  return new RpcError(codes.refused, message, { outcome: outcomes[reason], reason, rule, review_hash, data, fits_at })
}

/** The error that a caller receives. An unexpected error's text is withheld, because it may quote a secret. */
export function toErrorJson(error: unknown): ErrorJson {
  const known = error instanceof Refusal ? refusalError(error) : error
  if (known instanceof RpcError) return { code: known.code, message: known.message, data: known.data }
  console.error(error)
  return { code: codes.internal, message: 'Countersign met an unexpected error. Check its activity, then try again.' }
}

/** For an answer that can be done without: a refusal gives undefined, and any other error is thrown. */
export const unlessRefused = <Value>(work: Promise<Value>): Promise<Value | undefined> =>
  work.catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)))
