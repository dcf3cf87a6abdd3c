import { maxCalls } from '../../core/action/action.ts'
import { maxProposalSeconds } from '../../core/action/proposal.ts'
import { z } from '../../core/action/zod.ts'
import { alreadySigned } from '../../sdk/errors.ts'
import type { Builder, BuiltProposal, Intents } from '../../sdk/index.ts'
import { onLine, requireListLength } from '../../sdk/lines.ts'
import { cautionFields, isoTime, withCautions } from './cautions.ts'
import { mayWaitForLimit } from './lifetime.ts'
import { type DraftedLine, draftLine, type LineArgs, type LineType, lineSchema, lineShapes } from './lines.ts'
import { waitingTwinOf } from './repeats.ts'
import { watchOnlyStep } from './results.ts'
import { awaitingApprovers } from './status-tools.ts'
import { scope, scopeOf, type Tool, tool } from './tool.ts'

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
    .describe(
      'How long it may wait for the owner. By default a day, or seven days if it may have to wait for a daily limit',
    ),
})

const awaitsApproval =
  'Nothing has been sent. Tell the person that it waits for approval in the wallet. wait_for_status follows it.'

/** `resultFields` adds figures to the tool's result that are known only once the proposal is built. */
type DraftedIntent = { intent: Intents; resultFields?(built: BuiltProposal): object }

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
      const asAsked = await builder.buildProposal(intent, options)
      // A limit can take a whole day to free up, which would leave the owner no time to approve.
      const needsLonger = options.lifetime_seconds === undefined && (await mayWaitForLimit(client, asAsked))
      const built = needsLonger
        ? await builder.buildProposal(intent, { ...options, lifetime_seconds: maxProposalSeconds })
        : asAsked
      const twin = await waitingTwinOf(client, built, options.lifetime_seconds)
      const proposed = twin ?? (await client.propose(built))
      // The wallet accepts an exact repeat of a proposal that it has signed, and does nothing with it.
      const signed = await client.getIntent(options.intent_id).catch(() => null)
      if (signed) throw alreadySigned(options.intent_id, signed)
      // The proposal is stored by now, and an error would be taken to mean that it is not.
      const { state = 'queued' } = twin ?? (await client.getStatus(proposed.proposal_hash).catch(() => undefined)) ?? {}
      return {
        proposal_hash: proposed.proposal_hash,
        state,
        already_proposed: twin && true,
        chain_id: built.proposal.chain_id,
        account: built.proposal.account,
        ...resultFields?.(built),
        deadline: isoTime(twin?.deadline ?? built.proposal.deadline),
        ...cautionFields(proposed),
        next_step: builder.context.watch_only_accounts?.includes(built.proposal.account)
          ? watchOnlyStep
          : withCautions(state === 'awaiting_approvers' ? awaitingApprovers : awaitsApproval, proposed),
      }
    },
  )
}

const toolFor = (type: LineType, title: string, summary: string) =>
  proposingTool(title, summary, lineShapes[type], async (builder, args) => {
    const { intent, figures } = await draftLine(builder, { ...args, type } as LineArgs)
    return { intent, resultFields: (built) => figures(built, 0) }
  })

const proposeBatch = proposingTool(
  'Propose a batch',
  `Carries out a list of intents in order, as one proposal that the owner reviews once: a run of invoice payments, say, or a swap and then a deposit. Prefer it to several proposals. A later line can spend what an earlier one brings. Give each payment its invoice number as its reference. A swap or a deposit adds its own exact approval, unless an earlier approve line covers it. With those, the list can make up to ${maxCalls} calls. If any line is refused, nothing is proposed, and the refusal names the line.`,
  { intents: z.array(lineSchema).describe(`1 to ${maxCalls} lines, in the order in which they are to be carried out`) },
  async (builder, { intents }) => {
    requireListLength(intents)
    const drafts: DraftedLine[] = []
    for (const [index, line] of intents.entries())
      drafts.push(await onLine({ index, reference: line.reference?.trim() }, () => draftLine(builder, line)))
    return {
      intent: drafts.map(({ intent }) => intent),
      resultFields: (built) => ({
        calls: built.proposal.calls.length,
        atomic: builder.context.guarded === true || built.proposal.calls.length === 1,
        lines: drafts.map(({ intent: { type, reference }, figures }, index) => ({
          line: index + 1,
          type,
          reference,
          ...figures(built, index),
        })),
      }),
    }
  },
)

export const proposingTools = {
  propose_transfer: toolFor(
    'transfer',
    'Propose a payment',
    'Pays a token or the native asset. For several payments, use propose_batch.',
  ),
  propose_swap: toolFor(
    'swap',
    'Propose a swap',
    'Swaps an exact amount on Uniswap V2 or V3, with an exact approval. The minimum is fixed now: if the price moves past it before the owner approves, as a large swap proposed earlier can make it, the proposal is blocked.',
  ),
  propose_allowance: toolFor(
    'approve',
    'Propose an allowance',
    'Lets a spender take up to an exact amount of a token. A swap or a deposit needs none: it has its own.',
  ),
  propose_revocation: toolFor(
    'revoke',
    'Propose a revocation',
    "Sets a spender's allowance to zero. The spender need not be in the directory.",
  ),
  propose_wrap: toolFor('wrap', 'Propose to wrap', 'Turns the native asset into its wrapped token.'),
  propose_unwrap: toolFor('unwrap', 'Propose to unwrap', 'Turns a wrapped token back into the native asset.'),
  propose_deposit: toolFor(
    'deposit',
    'Propose a deposit',
    "Deposits an ERC-4626 vault's asset in it, with an exact approval. The account gets the vault's shares.",
  ),
  propose_withdrawal: toolFor(
    'withdraw',
    'Propose a withdrawal',
    "Takes an ERC-4626 vault's asset out of it, into the account, for the account's shares. get_vault says how much there is.",
  ),
  propose_batch: proposeBatch,
}
