import { maxProposalSeconds } from '../../core/action/proposal.ts'
import { z } from '../../core/action/zod.ts'
import { alreadySigned } from '../../sdk/errors.ts'
import type { Builder, BuiltProposal, Intent } from '../../sdk/index.ts'
import { watchOnlyStep } from './results.ts'
import { amount, named, scope, scopeOf, type Tool, token, tool, trade } from './tool.ts'
import { inTokens, toBaseUnits, unitOf } from './units.ts'

const common = z.object({
  ...scope,
  intent_id: z
    .string()
    .regex(/^[\w.:-]{1,128}$/)
    .describe(
      'Your name for this one intention, such as "rent-2026-03". It is carried out once at most. Use it again to retry or revise, and a new one for anything else',
    ),
  instruction: z.string().max(2000).optional().describe('What the person asked for, in their words. The owner sees it'),
  explanation: z.string().max(2000).optional().describe('Why you propose this. The owner sees it'),
  lifetime_seconds: z
    .int()
    .min(1)
    .max(maxProposalSeconds)
    .optional()
    .describe('How long it may wait for the owner. By default, a day'),
})

/** `resultFields` adds figures to the tool's result that are known only once the proposal is built. */
type DraftedIntent = { intent: Intent; resultFields?(built: BuiltProposal): object }

function proposingTool<Shape extends z.ZodRawShape>(
  title: string,
  summary: string,
  shape: Shape,
  draft: (builder: Builder, args: z.output<z.ZodObject<Shape>>) => Promise<DraftedIntent>,
): Tool {
  const description = `${summary} This only puts a proposal in the owner's inbox, and returns its hash at once. Nothing happens unless the owner approves it.`
  return tool(
    { title, description, isReadOnly: false },
    { ...shape, ...common.shape },
    async ({ client, open }, args) => {
      const { chain_id, account, ...options } = common.parse(args)
      const builder = await open(scopeOf({ chain_id, account }))
      const { intent, resultFields } = await draft(builder, z.object(shape).parse(args))
      const built = await builder.buildProposal(intent, options)
      const { proposal_hash } = await client.propose(built)
      // The wallet accepts an exact repeat of a proposal that it has signed, and does nothing with it.
      const signed = await client.getIntent(options.intent_id).catch(() => null)
      if (signed) throw alreadySigned(options.intent_id, signed)
      return {
        proposal_hash,
        state: 'queued',
        chain_id: built.proposal.chain_id,
        account: built.proposal.account,
        ...resultFields?.(built),
        deadline: new Date(built.proposal.deadline * 1000).toISOString(),
        next_step: builder.context.watch_only_accounts?.includes(built.proposal.account)
          ? watchOnlyStep
          : 'Nothing has been sent. Tell the person that it waits for approval in the wallet. wait_for_status follows it.',
      }
    },
  )
}

async function quantityOf(builder: Builder, name: string, typed: string) {
  const unit = await unitOf(builder, name)
  return { token: unit.name, amount: toBaseUnits(unit, typed, 'amount') }
}

const party = named('A name or address in the directory')

const proposeSwap = proposingTool(
  'Propose a swap',
  'Swaps an exact amount on Uniswap V2 or V3, with an exact approval. The minimum is fixed now: if the price moves past it before the owner approves, as a large swap proposed earlier can make it, the proposal is blocked.',
  {
    ...trade,
    to: named('Who in the directory gets the output. By default, the account').optional(),
    slippage_bps: z
      .int()
      .min(0)
      .max(9999)
      .optional()
      .describe('How far below the quote the minimum is: 50 (0.5%) by default. The policy sets a ceiling, usually 100'),
    min_amount_out: amount.optional().describe('The minimum itself, in whole tokens, in place of slippage_bps'),
  },
  async (builder, { token_in, token_out, amount_in: typed, min_amount_out: least, ...rest }) => {
    const [sold, bought] = [await unitOf(builder, token_in), await unitOf(builder, token_out)]
    const amount_in = toBaseUnits(sold, typed, 'amount_in')
    const min_amount_out = least === undefined ? undefined : toBaseUnits(bought, least, 'min_amount_out')
    return {
      intent: { type: 'swap', token_in: sold.name, token_out: bought.name, amount_in, min_amount_out, ...rest },
      resultFields({ proposal, expected_amount_out = '0' }) {
        const receipt = proposal.receive_min.find(({ asset }) => asset.endsWith(bought.name.toLowerCase()))
        return {
          send: inTokens(sold, amount_in),
          expected: inTokens(bought, expected_amount_out),
          receive_at_least: receipt && inTokens(bought, receipt.amount),
        }
      },
    }
  },
)

const wrapping = (type: 'wrap' | 'unwrap', summary: string) =>
  proposingTool(
    `Propose to ${type}`,
    summary,
    { amount, token: named('The wrapped token. By default, WETH').optional() },
    async (builder, args) => ({ intent: { type, ...(await quantityOf(builder, args.token ?? 'WETH', args.amount)) } }),
  )

export const proposingTools = {
  propose_transfer: proposingTool(
    'Propose a payment',
    'Pays a token or the native asset.',
    { token, to: party, amount },
    async (builder, args) => ({
      intent: { type: 'transfer', to: args.to, ...(await quantityOf(builder, args.token, args.amount)) },
    }),
  ),
  propose_swap: proposeSwap,
  propose_allowance: proposingTool(
    'Propose an allowance',
    'Lets a spender take up to an exact amount of a token. A swap needs none: it has its own.',
    { token, spender: party, amount },
    async (builder, args) => ({
      intent: { type: 'approve', spender: args.spender, ...(await quantityOf(builder, args.token, args.amount)) },
    }),
  ),
  propose_revocation: proposingTool(
    'Propose a revocation',
    "Sets a spender's allowance to zero.",
    { token, spender: party },
    async (builder, args) => ({
      intent: { type: 'revoke', spender: args.spender, token: (await unitOf(builder, args.token)).name },
    }),
  ),
  propose_wrap: wrapping('wrap', 'Turns the native asset into its wrapped token.'),
  propose_unwrap: wrapping('unwrap', 'Turns a wrapped token back into the native asset.'),
}
