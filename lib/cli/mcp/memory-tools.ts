import { memoize } from '../../chain/rpc/memoize.ts'
import { type Asset, assetParts } from '../../core/action/asset.ts'
import { maxListedProposals, stateFilters } from '../../core/action/listing.ts'
import { z } from '../../core/action/zod.ts'
import type { Limit, ListedProposal, ProposalFilter } from '../../sdk/index.ts'
import { cautionFields, isoTime } from './cautions.ts'
import { nextStepFor } from './status-tools.ts'
import { named, type ToolContext, tool } from './tool.ts'
import { currencyOf, inTokens, type Unit, unitOf } from './units.ts'

// The tools with which a model that remembers nothing finds its limits and its earlier work.

/** Finds units and names once for each chain. The lists are of use even while an RPC is down, in base units. */
function lookUpsOf({ client, open }: ToolContext) {
  const builderOn = memoize((chain_id: number) => open({ chain_id }))
  const contextOn = memoize((chain_id: number) => client.getContext({ chain_id }).catch(() => undefined))
  const unitOn = memoize(async (chainId: number, asset: Asset): Promise<Unit> => {
    const parts = assetParts(asset)
    const inBaseUnits = { name: asset, decimals: 0, about: { asset, note: 'Its amounts are in base units.' } }
    if (parts.standard === 'native') {
      const { decimals, symbol } = await currencyOf(chainId)
      return { name: asset, decimals, about: { token: 'native', symbol } }
    }
    if (parts.standard !== 'erc20') return inBaseUnits
    return builderOn(chainId)
      .then((builder) => unitOf(builder, parts.contract))
      .catch(() => inBaseUnits)
  })
  const nameOn = async (chainId: number, wanted: string) =>
    (await contextOn(chainId))?.directory?.find(({ address }) => address === wanted)?.name
  return { unitOn, nameOn }
}

type LookUps = ReturnType<typeof lookUpsOf>

async function limitInTokens({ unitOn }: LookUps, { chain_id, asset, frees_at, ...amounts }: Limit) {
  const unit = await unitOn(chain_id, asset)
  const figures = Object.entries(amounts).map(([name, amount]) => [name, inTokens(unit, amount).amount])
  return { chain_id, ...unit.about, ...Object.fromEntries(figures), frees_at: isoTime(frees_at) }
}

const getLimits = tool(
  {
    title: 'Read the limits',
    description:
      "The owner's limits on what you may spend, for each asset: per_action in one proposal, and per_day in any 24 hours. left is per_day less what is spent and what your waiting proposals would spend. Read it before a large run of payments.",
    isReadOnly: true,
  },
  { chain_id: z.int().min(1).optional().describe('One of the granted chains. By default, all of them') },
  async (context, { chain_id }) => {
    // This refuses a chain that is not granted, which an empty list would not.
    if (chain_id !== undefined) await context.client.getContext({ chain_id })
    const [{ limited, limits }, lookUps] = [await context.client.getLimits(), lookUpsOf(context)]
    const chosen = limits.filter((each) => each.chain_id === (chain_id ?? each.chain_id))
    return {
      limited,
      limits: await Promise.all(chosen.map((each) => limitInTokens(lookUps, each))),
      note: limited
        ? 'An asset with neither per_action nor per_day is denied. Allowances count, and network fees count as native. A proposal for more than is left waits for the limit to free up, within its lifetime.'
        : 'The policy sets no limit on amounts. Its other rules still apply.',
    }
  },
)

function nextStepOfListed(proposal: ListedProposal): string {
  const { carried_out, intent_carried_out, duplicates } = proposal
  if (intent_carried_out && intent_carried_out !== 'no')
    return `This one ended unsigned, but another request under its intent_id ${intent_carried_out === 'waiting' ? 'is waiting' : 'was signed'}. Go by that one, and do not propose it again.`
  if (carried_out === 'waiting') return nextStepFor({ ...proposal, carried_out: undefined })
  const step =
    carried_out === 'partly'
      ? 'Only the payments with paid "yes" were made. Tell the person. If they want the rest, propose only those with paid "no", under a new intent_id and with their references.'
      : nextStepFor({ ...proposal, carried_out: proposal.state === 'failed' ? carried_out : undefined })
  return duplicates ? `Some of it may be paid or waiting in another request: see duplicates. ${step}` : step
}

async function proposalInTokens({ unitOn, nameOn }: LookUps, proposal: ListedProposal) {
  const { chain_id, proposed_at, deadline, payments } = proposal
  const lines = payments?.map(async ({ asset, amount, ...payment }) => ({
    ...payment,
    payee_name: await nameOn(chain_id, payment.payee),
    ...inTokens(await unitOn(chain_id, asset), amount),
  }))
  return {
    ...proposal,
    max_fee: undefined,
    proposed_at: isoTime(proposed_at),
    deadline: isoTime(deadline),
    payments: lines && (await Promise.all(lines)),
    ...cautionFields(proposal),
    next_step: nextStepOfListed(proposal),
  }
}

const listProposals = tool(
  {
    title: 'List your proposals',
    description:
      'Your own proposals, newest first, from this session and earlier ones. carried_out says whether each is waiting, pending (signed, and not mined yet), done (yes), done partly, or not done (no), and paid says the same of each payment. Call it before you pay anything that you may have proposed before.',
    isReadOnly: true,
  },
  {
    state: named(
      `"waiting" (can still be approved), "signed" (approved, whatever came of it), "unsigned" (ended with nothing sent), or one exact state: ${stateFilters.filter((each) => !['waiting', 'signed', 'unsigned'].includes(each)).join(', ')}`,
    ).optional(),
    intent_id: named('Letter case and spacing are ignored').optional(),
    reference: named(
      "A payment's reference, such as an invoice number. Letter case and spacing are ignored",
    ).optional(),
    limit: z.int().min(1).max(maxListedProposals).optional().describe('By default, 20'),
    cursor: named('The next_cursor of the page before').optional(),
  },
  async (context, { state, intent_id, reference, limit, cursor }) => {
    // A model often fills in an argument that it does not need with an empty string.
    const given = (text?: string) => text?.trim() || undefined
    const { proposals, next_cursor } = await context.client.listProposals({
      state: given(state) as ProposalFilter['state'],
      intent_id: given(intent_id),
      reference: given(reference),
      cursor: given(cursor),
      limit,
    })
    const lookUps = lookUpsOf(context)
    return { proposals: await Promise.all(proposals.map((each) => proposalInTokens(lookUps, each))), next_cursor }
  },
)

export const memoryTools = { get_limits: getLimits, list_proposals: listProposals }
