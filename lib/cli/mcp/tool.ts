import type { Hex } from 'viem'
import { parse } from '../../core/action/parse.ts'
import { address, bytes32 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import type { Builder, Client, Scope } from '../../sdk/index.ts'

/** Everything that a tool can use: the agent's client, and a way to open a builder on the newest block. */
export type ToolContext = { client: Client; open(scope: Scope): Promise<Builder> }

export type Tool = {
  title: string
  description: string
  /** True if the tool does not change the owner's inbox. */
  isReadOnly: boolean
  input: z.ZodObject
  run(context: ToolContext, args: never, signal: AbortSignal): Promise<object>
}

/** Defines a tool. Unknown arguments are refused, so that a model never assumes that an ignored one took effect. */
export function tool<Shape extends z.ZodRawShape>(
  about: Omit<Tool, 'input' | 'run'>,
  shape: Shape,
  run: (
    context: ToolContext,
    args: z.output<z.ZodObject<Shape, z.core.$strict>>,
    signal: AbortSignal,
  ) => Promise<object>,
): Tool {
  return { ...about, input: z.strictObject(shape), run }
}

// The arguments that several tools share. They use no transforms, because each is also published as JSON Schema.

export const named = (what: string) => z.string().max(256).describe(what)

export const token = named(
  '"native", the chain\'s currency symbol, or a token\'s name, symbol or address in the directory',
)

export const amount = z.string().max(256).describe('In whole tokens, as exact decimal text, such as "1500" or "0.25"')

export const vault = named("An ERC-4626 vault's name or address in the address book")

export const scope = {
  chain_id: z.int().min(1).optional().describe('One of the granted chains. By default, the first'),
  account: z.string().max(256).optional().describe('The address of one of the granted accounts. By default, the first'),
}

export function scopeOf({ chain_id, account }: { chain_id?: number; account?: string }): Scope {
  return { chain_id, account: parse(address.optional(), account?.trim(), 'account') }
}

export const trade = {
  token_in: token,
  token_out: token,
  amount_in: amount,
  router: named('A Uniswap V2 or V3 router in the directory. Leave it out to get the best price').optional(),
  via: z
    .array(named('A token'))
    .max(3)
    .optional()
    .describe('Tokens to pass through. Leave it out to get the best price'),
}

export const proposalHash = z.string().max(256).describe('The proposal_hash that a propose tool returned')
export const hashOf = (text: string): Hex => parse(bytes32, text.trim(), 'proposal_hash')
