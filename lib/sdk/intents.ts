import { listOf, uint256 } from '../core/action/primitives.ts'
import { z } from '../core/action/zod.ts'

/** An amount in base units, as a bigint or a decimal string. */
export type Amount = bigint | string

/** A name in the directory, or an address that is in it. A token may also be named by its listed symbol. */
export type Name = string

export type Trade = {
  /** `native`, or a token. */
  token_in: Name
  token_out: Name
  amount_in: Amount
  /** A Uniswap V2 or V3 router. By default, the better of "Uniswap V2 Router" and "Uniswap V3 Router". */
  router?: Name
  /** The intermediate tokens. By default, the better of a direct swap and one through the wrapped native token. */
  via?: Name[]
}

export type Intent =
  | { type: 'transfer'; token: Name; to: Name; amount: Amount }
  | { type: 'approve'; token: Name; spender: Name; amount: Amount }
  | { type: 'revoke'; token: Name; spender: Name }
  /** `token` is the wrapped native token, and defaults to "WETH". */
  | { type: 'wrap' | 'unwrap'; amount: Amount; token?: Name }
  /** The minimum is `min_amount_out` or, failing that, `slippage_bps` (50 by default) below the quote. */
  | (Trade & { type: 'swap'; to?: Name; slippage_bps?: number; min_amount_out?: Amount })
  /** `function` is a name or, if that is overloaded, a signature. Each address in `args` is a `Name`. */
  | { type: 'call'; target: Name; abi: readonly unknown[]; function: string; args?: readonly unknown[]; value?: Amount }

export const name = z.string().trim().min(1, 'must not be empty').max(256, 'must be at most 256 characters')
const amount = uint256.refine((value) => value > 0n, 'must be above 0')

export const tradeSchema = z.strictObject({
  token_in: name,
  token_out: name,
  amount_in: amount,
  router: name.optional(),
  via: listOf(name, 0, 3).optional(),
})

const swap = tradeSchema
  .extend({
    type: z.literal('swap'),
    to: name.optional(),
    slippage_bps: z.int().min(0).max(9999).optional(),
    min_amount_out: amount.optional(),
  })
  .refine(
    (each) => each.slippage_bps === undefined || each.min_amount_out === undefined,
    'must not have both slippage_bps and min_amount_out',
  )

export const intentSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('transfer'), token: name, to: name, amount }),
  z.strictObject({ type: z.literal('approve'), token: name, spender: name, amount }),
  z.strictObject({ type: z.literal('revoke'), token: name, spender: name }),
  z.strictObject({ type: z.literal(['wrap', 'unwrap']), amount, token: name.default('WETH') }),
  swap,
  z.strictObject({
    type: z.literal('call'),
    target: name,
    abi: listOf(z.unknown(), 1, 5000),
    function: z.string().trim().max(4096),
    args: listOf(z.unknown(), 0, 256).default([]),
    value: uint256.default(0n),
  }),
])

export type ParsedIntent = z.output<typeof intentSchema>
export type ParsedTrade = z.output<typeof tradeSchema>
export type IntentOf<Type extends ParsedIntent['type']> = Extract<ParsedIntent, { type: Type }>
