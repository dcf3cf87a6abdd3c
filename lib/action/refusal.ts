import type { Hex } from 'viem'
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
  EXPIRED: 'EXPIRE',
  POLICY_CHANGED: 'EXPIRE',
  STATE_STALE: 'EXPIRE',
  NONCE_CHANGED: 'EXPIRE',
  SUPERSEDED: 'EXPIRE',
  CANCELLED: 'EXPIRE',
  STATE_CHANGED: 'EXPIRE',
} as const

export type Reason = keyof typeof outcomes

/** Shown to the owner and journalled, but not told to the requester: it may name the owner's RPCs. */
export type Detail = { label: string; value: string }

export type RefusalJson = { reason: Reason; message: string; rule?: string; details: Detail[] }

export class Refusal extends Error {
  readonly reason: Reason
  readonly rule: string | undefined
  readonly details: Detail[]

  constructor(reason: Reason, message: string, { rule, details = [] }: { rule?: string; details?: Detail[] } = {}) {
    super(message)
    this.reason = reason
    this.rule = rule
    this.details = details
  }

  toJSON(): RefusalJson {
    return { reason: this.reason, message: this.message, rule: this.rule, details: this.details }
  }
}

export function refusalError({ reason, message, rule }: Omit<RefusalJson, 'details'>, review_hash?: Hex): RpcError {
  return new RpcError(codes.refused, message, { outcome: outcomes[reason], reason, rule, review_hash })
}

/** What a caller is told of a failure. The text of an unexpected error stays in the worker: it may quote a secret. */
export function toErrorJson(error: unknown): ErrorJson {
  const known = error instanceof Refusal ? refusalError(error) : error
  if (known instanceof RpcError) return { code: known.code, message: known.message, data: known.data }
  console.error(error)
  return { code: codes.internal, message: 'Countersign met an unexpected error. Check its activity, then try again.' }
}
