import type { Hex } from 'viem'
import { describeSignedIntent, type SignedIntent } from '../core/action/fate.ts'
import { type Detail, outcomes, type Reason, Refusal } from '../core/action/refusal.ts'
import { codes, RpcError } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'

/** Reasons that only a builder gives, and the wallet never does. */
export type BuilderReason = 'UNKNOWN_ADDRESS' | 'AMBIGUOUS_NAME' | 'NO_ROUTE'

type RefusalInfo = {
  by: 'wallet' | 'builder'
  rule?: string
  review_hash?: Hex
  details?: Detail[]
  signed?: SignedIntent
  fits_at?: number
}

/** The wallet or the builder refused, and nothing was signed. `code` and `data` match the protocol's JSON-RPC error. */
export abstract class RefusalError extends RpcError {
  readonly outcome: 'BLOCK' | 'EXPIRE'
  readonly reason: Reason | BuilderReason
  readonly by: RefusalInfo['by']
  readonly rule: string | undefined
  readonly review_hash: Hex | undefined
  /** Each RPC's answer, if the builder's RPCs disagreed or failed to answer. */
  readonly details: Detail[]
  /** For `INTENT_ALREADY_SIGNED`: whether the intent was carried out, and by which transactions. */
  readonly signed: SignedIntent | undefined
  /** If a builder refused one intent of a list, its place in the list, counted from 1. */
  line: number | undefined = undefined
  /** If a proposal's deadline comes before its daily limit frees up: when it would fit, in Unix seconds. */
  readonly fits_at: number | undefined
  /** Whether a builder's refusal reached the wallet's journal. */
  reported = false

  constructor(outcome: 'BLOCK' | 'EXPIRE', reason: Reason | BuilderReason, message: string, info: RefusalInfo) {
    const { by, rule, review_hash, details = [], signed, fits_at } = info
    super(codes.refused, message, { outcome, reason, rule, review_hash, signed, fits_at })
    this.outcome = outcome
    this.reason = reason
    this.by = by
    this.rule = rule
    this.review_hash = review_hash
    this.details = details
    this.signed = signed
    this.fits_at = fits_at
  }
}

/** The request is wrong or cannot be checked. Stop, and tell a person. */
export class BlockError extends RefusalError {
  override readonly name = 'BlockError'

  constructor(reason: Reason | BuilderReason, message: string, info: RefusalInfo = { by: 'builder' }) {
    super('BLOCK', reason, message, info)
  }
}

/** The request is out of date. If it is still wanted, build it anew. */
export class ExpireError extends RefusalError {
  override readonly name = 'ExpireError'

  constructor(reason: Reason, message: string, info: RefusalInfo = { by: 'builder' }) {
    super('EXPIRE', reason, message, info)
  }
}

export const alreadySigned = (intentId: string, signed: SignedIntent) =>
  new BlockError('INTENT_ALREADY_SIGNED', describeSignedIntent(intentId, signed), { by: 'wallet', signed })

const walletRefusal = z.object({
  code: z.literal(codes.refused),
  message: z.string(),
  data: z.object({
    outcome: z.enum(['BLOCK', 'EXPIRE']),
    // A later wallet may have reasons that this version does not list.
    reason: z.custom<Reason>((reason) => typeof reason === 'string'),
    rule: z.string().optional(),
    review_hash: z.custom<Hex>((hash) => typeof hash === 'string').optional(),
    fits_at: z.number().optional(),
    signed: z.custom<SignedIntent>((signed) => typeof signed === 'object').optional(),
  }),
})

const errorClasses = { BLOCK: BlockError, EXPIRE: ExpireError }

/** Converts a refusal to a `BlockError` or an `ExpireError`, and returns any other error unchanged. */
export function withRefusalType(error: unknown): unknown {
  if (error instanceof RefusalError) return error
  if (error instanceof Refusal) {
    const { reason, message, rule, details } = error
    return new errorClasses[outcomes[reason]](reason, message, { by: 'builder', rule, details })
  }
  const refusal = walletRefusal.safeParse(error).data
  if (!refusal) return error
  const { outcome, reason, ...info } = refusal.data
  return new errorClasses[outcome](reason, refusal.message, { by: 'wallet', ...info })
}
