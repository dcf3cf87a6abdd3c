import type { Hex } from 'viem'
import { type Detail, outcomes, type Reason, Refusal } from '../action/refusal.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'

/** What only a builder refuses for. */
export type BuilderReason = 'UNKNOWN_ADDRESS' | 'AMBIGUOUS_NAME' | 'NO_ROUTE'

type Particulars = { by: 'wallet' | 'builder'; rule?: string; review_hash?: Hex; details?: Detail[] }

/** Nothing was signed. `code` and `data` are those of the protocol's error. */
export abstract class RefusalError extends RpcError {
  readonly outcome: 'BLOCK' | 'EXPIRE'
  readonly reason: Reason | BuilderReason
  readonly by: Particulars['by']
  readonly rule: string | undefined
  readonly review_hash: Hex | undefined
  /** What each of the builder's sources said, where they conflict or are silent. */
  readonly details: Detail[]
  /** Whether a builder's refusal reached the wallet's journal. */
  reported = false

  constructor(outcome: 'BLOCK' | 'EXPIRE', reason: Reason | BuilderReason, message: string, particulars: Particulars) {
    const { by, rule, review_hash, details = [] } = particulars
    super(codes.refused, message, { outcome, reason, rule, review_hash })
    this.outcome = outcome
    this.reason = reason
    this.by = by
    this.rule = rule
    this.review_hash = review_hash
    this.details = details
  }
}

/** The request is wrong or cannot be checked. Stop, and tell a person. */
export class BlockError extends RefusalError {
  override readonly name = 'BlockError'

  constructor(reason: Reason | BuilderReason, message: string, particulars: Particulars = { by: 'builder' }) {
    super('BLOCK', reason, message, particulars)
  }
}

/** The request is out of date. If it is still wanted, build it anew. */
export class ExpireError extends RefusalError {
  override readonly name = 'ExpireError'

  constructor(reason: Reason, message: string, particulars: Particulars = { by: 'builder' }) {
    super('EXPIRE', reason, message, particulars)
  }
}

const walletRefusal = z.object({
  code: z.literal(codes.refused),
  message: z.string(),
  data: z.object({
    outcome: z.enum(['BLOCK', 'EXPIRE']),
    // A later wallet may have reasons that this version does not list.
    reason: z.custom<Reason>((reason) => typeof reason === 'string'),
    rule: z.string().optional(),
    review_hash: z.custom<Hex>((hash) => typeof hash === 'string').optional(),
  }),
})

const kinds = { BLOCK: BlockError, EXPIRE: ExpireError }

/** Gives a refusal its type, and leaves any other error as it is. */
export function withRefusalType(error: unknown): unknown {
  if (error instanceof RefusalError) return error
  if (error instanceof Refusal) {
    const { reason, message, rule, details } = error
    return new kinds[outcomes[reason]](reason, message, { by: 'builder', rule, details })
  }
  const refusal = walletRefusal.safeParse(error).data
  if (!refusal) return error
  const { outcome, reason, ...particulars } = refusal.data
  return new kinds[outcome](reason, refusal.message, { by: 'wallet', ...particulars })
}
