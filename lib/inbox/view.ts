import type { Address, Hex } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import { isAgent } from '../core/action/agent.ts'
import type { RefusalJson } from '../core/action/refusal.ts'
import { type Duplicate, duplicateWarnings } from '../core/card/duplicates.ts'
import type { AddressValue, Warning } from '../core/card/model.ts'
import { addressValue, type DisplayContext } from '../core/card/values.ts'
import { shortfall } from '../core/policy/safeguards.ts'
import { duplicateFinder } from '../signing/duplicates.ts'
import { reviewPaused } from '../signing/queue/window.ts'
import { inOwnersWords } from '../signing/units.ts'
import { allLimitWaits } from '../storage/budget.ts'
import { type Reader, read } from '../storage/database.ts'
import type { StoredProposal, Summary } from '../storage/proposal.ts'
import { listLive, type Progress, quorumsFor } from '../storage/proposal-progress.ts'
import { isUndecided, owner } from '../storage/review.ts'
import { isPausedAgent } from '../storage/settings/agents.ts'
import { chainName } from '../storage/settings/chains.ts'
import { loadDirectory } from '../storage/settings/directory.ts'
import { connectionOf } from '../storage/settings/sites.ts'
import { type Outline, openDisplays, outlineOf } from './outline.ts'

export type InboxItem = Summary &
  Outline & {
    id: string
    hash: Hex
    requester: string
    chain: string
    account: Address
    /** Unix seconds. */
    deadline: number
    /** Its review is in the queue. */
    isOpen: boolean
    /** The chain that its site has moved to since. */
    siteIsOn?: string
    /** Why it was not signed when it was last opened. */
    setback?: string
    isPolicyChange: boolean
    /** Whether its agent is paused. */
    isPaused: boolean
    /** Unix seconds. Until then it would exceed its agent's daily limit, and "Review all" passes it over. */
    waitsForLimitUntil?: number
    /** Set if it looks like a repeat. `danger`: it shares a reference or an intent with the other. */
    duplicate?: Warning
    /** Set where the policy wants approvers. `missing` more must sign. */
    quorum?: { missing: number; approvers: (AddressValue & { hasSigned: boolean })[] }
  }

/** The chain that a proposal's site is on now, if that is not the proposal's chain. */
export async function otherChainOf(reader: Reader, proposal: StoredProposal): Promise<Chain | undefined> {
  const chain =
    isAgent(proposal.requester) || proposal.requester === owner
      ? undefined
      : (await connectionOf(reader, proposal.requester)).chain
  return chain?.id === proposal.chainId ? undefined : chain
}

async function quorumStatus(proposal: StoredProposal): Promise<InboxItem['quorum']> {
  // A policy that cannot be read is reported when the proposal is opened.
  const quorums = await read((reader) => quorumsFor(reader, proposal)).catch(() => [])
  if (quorums.length === 0) return undefined
  const directory = await loadDirectory(proposal.chainId)
  const approvers = [...new Set(quorums.flatMap(({ addresses }) => addresses))].map((address) => ({
    ...addressValue({ directory }, address),
    hasSigned: proposal.approvals.some(({ approver }) => approver === address),
  }))
  return { missing: shortfall(quorums, proposal.approvals), approvers }
}

/** What depends on the other proposals too, by each one's id. */
type Cautions = { limitWaits: Map<string, number>; duplicates: Map<string, Duplicate[]> }

async function cautionsAmong(reader: Reader, live: Progress[]): Promise<Cautions> {
  const duplicates = new Map<string, Duplicate[]>()
  const find = await duplicateFinder(reader)
  for (const { proposal } of live)
    duplicates.set(proposal.id, await find({ ...proposal, payments: proposal.payments ?? [] }))
  return { limitWaits: await allLimitWaits(reader), duplicates }
}

/** The inbox says in its own words that a limit or a pause holds a proposal back, and only for as long as it does. */
const isOnlyPutOff = ({ reason, message }: RefusalJson) =>
  reason === 'LIMIT_REACHED' || reason === 'AGENT_PAUSED' || message === reviewPaused

async function itemOf(
  { proposal, review }: Progress,
  { limitWaits, duplicates }: Cautions,
  display?: DisplayContext,
): Promise<InboxItem> {
  const { id, hash, requester, chainId, account, deadline, summary } = proposal
  const [chain, elsewhere, isPaused] = await read((reader) =>
    Promise.all([chainName(reader, chainId), otherChainOf(reader, proposal), isPausedAgent(reader, requester)]),
  )
  const isOpen = review !== undefined && isUndecided(review)
  const refusal = isOpen || !review?.refusal || isOnlyPutOff(review.refusal) ? undefined : review.refusal
  const setback = refusal && (await inOwnersWords(chainId, refusal.message))
  const status = {
    isOpen,
    isPaused,
    siteIsOn: elsewhere?.name,
    setback,
    isPolicyChange: !proposal.stake,
    waitsForLimitUntil: limitWaits.get(id),
    duplicate: display && duplicateWarnings({ ...proposal, ...display }, duplicates.get(id) ?? [])[0],
    quorum: await quorumStatus(proposal),
  }
  return {
    ...summary,
    ...(await outlineOf(proposal, display)),
    id,
    hash,
    requester,
    chain,
    account,
    deadline,
    ...status,
  }
}

/** The proposals of every account and chain, oldest first. */
export async function inboxView(): Promise<InboxItem[]> {
  const { live, cautions } = await read(async (reader) => {
    const live = await listLive(reader)
    return { live, cautions: await cautionsAmong(reader, live) }
  })
  const displayOf = openDisplays()
  return Promise.all(
    live.map(async (each) => itemOf(each, cautions, await displayOf(each.proposal.chainId, [each.proposal]))),
  )
}
