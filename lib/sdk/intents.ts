import { referenceText } from '../core/action/notes.ts'
import { listOf, mustBe, uint256 } from '../core/action/primitives.ts'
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

type Purpose =
  | { type: 'transfer'; token: Name; to: Name; amount: Amount }
  | { type: 'approve'; token: Name; spender: Name; amount: Amount }
  /** The spender may be any address, known or not. */
  | { type: 'revoke'; token: Name; spender: Name }
  /** `token` is the wrapped native token, and defaults to "WETH". */
  | { type: 'wrap' | 'unwrap'; amount: Amount; token?: Name }
  /** The minimum is `min_amount_out` or, failing that, `slippage_bps` (50 by default) below the quote. */
  | (Trade & { type: 'swap'; to?: Name; slippage_bps?: number; min_amount_out?: Amount })
  /** In the vault's asset. `received` is the least that the earlier intents of a list bring of it, and do not spend. */
  | { type: 'deposit'; vault: Name; amount: Amount | 'all' | 'received'; slippage_bps?: number }
  /** In the vault's asset. `all` redeems every share. */
  | { type: 'withdraw'; vault: Name; amount: Amount | 'all'; slippage_bps?: number }
  /** `function` is a name or, if that is overloaded, a signature. Each address in `args` is a `Name`. */
  | { type: 'call'; target: Name; abi: readonly unknown[]; function: string; args?: readonly unknown[]; value?: Amount }

/** `reference` says what the intent is for, such as an invoice's number. */
export type Intent = Purpose & { reference?: string }

/** The intents of a list are carried out in order, as one action. */
export type Intents = Intent | readonly Intent[]

export const name = z.string().trim().min(1, 'must not be empty').max(256, 'must be at most 256 characters')
const amount = uint256.refine((value) => value > 0n, 'must be above 0')

/** An amount, or one of these words in any letter case. */
const amountOr = <Word extends string>(...words: [Word, ...Word[]]) =>
  z.union(
    [z.string().trim().toLowerCase().pipe(z.enum(words)), amount],
    mustBe(`a whole number above 0, or ${words.map((word) => `"${word}"`).join(' or ')}`),
  )

export const defaultSlippageBps = 50
const slippage = z.int().min(0).max(9999)

/** A blank reference, as in a row of a spreadsheet, is none. */
const reference = z.preprocess(
  (text) => (typeof text === 'string' && !text.trim() ? undefined : text),
  referenceText.optional(),
)

const intent = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject({ ...shape, reference })
const inVault = { vault: name, slippage_bps: slippage.default(defaultSlippageBps) }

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
    slippage_bps: slippage.optional(),
    min_amount_out: amount.optional(),
    reference,
  })
  .refine(
    (each) => each.slippage_bps === undefined || each.min_amount_out === undefined,
    'must not have both slippage_bps and min_amount_out',
  )

export const intentSchema = z.discriminatedUnion('type', [
  intent({ type: z.literal('transfer'), token: name, to: name, amount }),
  intent({ type: z.literal('approve'), token: name, spender: name, amount }),
  intent({ type: z.literal('revoke'), token: name, spender: name }),
  intent({ type: z.literal(['wrap', 'unwrap']), amount, token: name.default('WETH') }),
  swap,
  intent({ type: z.literal('deposit'), ...inVault, amount: amountOr('all', 'received') }),
  intent({ type: z.literal('withdraw'), ...inVault, amount: amountOr('all') }),
  intent({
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
