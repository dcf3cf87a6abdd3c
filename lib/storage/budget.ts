import type { Send } from '../core/action/action.ts'
import { isAgent } from '../core/action/agent.ts'
import type { Asset } from '../core/action/asset.ts'
import { largest } from '../core/action/simulation.ts'
import { isAt } from '../core/policy/comparison.ts'
import { type Counted, dayMs, earliestFit } from '../core/policy/day-limits.ts'
import { rulesFor } from '../core/policy/document.ts'
import type { Stake } from '../core/policy/safeguards.ts'
import { totalled } from '../core/policy/spending.ts'
import { now } from '../platform/clock.ts'
import type { Reader } from './database.ts'
import type { StoredProposal } from './proposal.ts'
import { deadlinePassed, listLive } from './proposal-progress.ts'
import type { RequestScope } from './review.ts'
import { loadPolicy, policyIfReadable } from './settings/policy.ts'
import { afterDrawing, spendingOfDay } from './spending.ts'
import { signerKindOf } from './vault.ts'

// A requester's limits, set against what it has signed and what it has waiting in the inbox.

type Staked = StoredProposal & { stake: Stake }

/** Those that may yet be signed, in their order of claim on a limit: the opened ones, and then the oldest. */
async function waitingOf(reader: Reader, requester: string): Promise<Staked[]> {
  const own = (await listLive(reader)).filter(({ proposal }) => proposal.requester === requester)
  own.sort((a, b) => Number(b.stage === 'reviewing') - Number(a.stage === 'reviewing'))
  const waiting: Staked[] = []
  for (const { proposal } of own) {
    const { stake, account } = proposal
    if (stake && !deadlinePassed(proposal) && (await signerKindOf(reader, account)) !== 'watch')
      waiting.push({ ...proposal, stake })
  }
  return waiting
}

type Claim = RequestScope & { stake: Stake; deadline: number }

/** For each claim in turn, the second at which it fits. It is 0 if it fits at once, and undefined if it never will. */
async function timetableOf(reader: Reader, requester: string, claims: Claim[]): Promise<(number | undefined)[]> {
  const policy = await policyIfReadable(reader)
  const rules = policy && rulesFor(policy, requester)
  if (!rules?.limits || claims.length === 0) return claims.map(() => 0)
  const [start, planned] = [now(), [] as (Counted & { chainId: number })[]]
  const times = []
  let signed = await spendingOfDay(reader, requester)
  for (const claim of claims) {
    const { chainId, stake, deadline } = claim
    const rest = await afterDrawing(reader, claim, signed, stake.draws)
    const counted = [...rest, ...planned].filter((each) => each.chainId === chainId)
    const at = earliestFit(stake, counted, rules, start)
    times.push(at && (at === start ? 0 : Math.ceil(at / 1000)))
    if (at === undefined || at >= deadline * 1000) continue
    planned.push({ chainId, at, spending: stake.spending, isPlanned: true })
    signed = rest
  }
  return times
}

/** Until when, in Unix seconds, each of an agent's proposals must wait for a daily limit. Those that fit are left out. */
export async function limitWaitsOf(reader: Reader, requester: string): Promise<Map<string, number>> {
  const waiting = isAgent(requester) ? await waitingOf(reader, requester) : []
  const times = await timetableOf(reader, requester, waiting)
  return new Map(waiting.flatMap(({ id }, index) => (times[index] ? [[id, times[index]]] : [])))
}

export async function allLimitWaits(reader: Reader): Promise<Map<string, number>> {
  const requesters = new Set((await listLive(reader)).map(({ proposal }) => proposal.requester))
  const waits = await Promise.all([...requesters].map((requester) => limitWaitsOf(reader, requester)))
  return new Map(waits.flatMap((each) => [...each]))
}

/** Until when a further proposal would have to wait, behind those that are in the inbox. */
export async function limitWaitFor(reader: Reader, claim: Claim): Promise<number | undefined> {
  const claims = [...(await waitingOf(reader, claim.requester)), claim]
  return (await timetableOf(reader, claim.requester, claims)).at(-1) || undefined
}

/** One asset on one chain, in base units. */
export type BudgetLine = {
  chainId: number
  asset: Asset
  perAction?: bigint
  perDay?: bigint
  /** What was signed in the past 24 hours. */
  spent: bigint
  /** What the proposals in the inbox would add to that. */
  waiting: bigint
  /** `perDay` less both of those, and never below zero. */
  left?: bigint
  /** When the oldest part of `spent` stops counting, in Unix seconds. */
  freesAt?: number
}

/** If it `isLimited`, an asset with neither `perAction` nor `perDay` is denied. Otherwise there is no cap on any. */
export type Budget = { isLimited: boolean; lines: BudgetLine[] }

/** A line for each limit, and then for each other asset that is spent or waits. It throws if the policy is damaged. */
export async function budgetOf(reader: Reader, requester: string): Promise<Budget> {
  const { limits } = rulesFor(await loadPolicy(reader), requester)
  const [signed, proposals] = await Promise.all([spendingOfDay(reader, requester), waitingOf(reader, requester)])
  let rest = signed
  for (const proposal of proposals) rest = await afterDrawing(reader, proposal, rest, proposal.stake.draws)
  const stakes = proposals.map(({ stake }) => stake)

  const used = [...signed, ...stakes].flatMap(({ chainId, spending }) =>
    spending.map(({ asset }) => ({ chain_id: chainId, asset })),
  )
  const places = new Map([...(limits ?? []), ...used].map((place) => [`${place.chain_id} ${place.asset}`, place]))
  const lines = [...places.values()].map(({ chain_id: chainId, asset }): BudgetLine => {
    const amountIn = (rows: { chainId: number; spending: Send[] }[]) =>
      totalled(rows.flatMap((row) => (row.chainId === chainId ? row.spending : []))).find(
        (each) => each.asset === asset,
      )?.amount ?? 0n
    const { per_action, per_day } = limits?.find(isAt({ chain_id: chainId, asset })) ?? {}
    const [perAction, perDay] = [per_action, per_day].map((cap) => (cap === undefined ? undefined : BigInt(cap)))
    const spent = amountIn(signed)
    const waiting = largest([amountIn([...rest, ...stakes]) - spent])
    const left = perDay === undefined ? undefined : largest([perDay - spent - waiting])
    const oldest = signed.find((row) => amountIn([row]) > 0n)
    const freesAt = oldest && Math.ceil((oldest.at + dayMs) / 1000)
    return { chainId, asset, perAction, perDay, spent, waiting, left, freesAt }
  })
  return { isLimited: limits !== null, lines }
}
