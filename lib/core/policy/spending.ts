import type { Action, Grant, Send } from '../action/action.ts'
import { amountOf } from '../action/amount-notation.ts'
import { type Asset, collectionOf, isUnlimited } from '../action/asset.ts'
import { assetsMoved, changeIn, largest, smaller, sum } from '../action/simulation.ts'
import { type Evidence, legsOf, limitsOfKind, worstOf } from '../decode/limits.ts'
import { type Field, flatten, type Reading } from '../decode/reading.ts'
import { isAt } from './comparison.ts'
import type { Rules } from './document.ts'

// What a signature counts against `limits`: all that it lets leave the account, now or later.

/** The asset whose limit applies: the collection for an NFT, and the token for a Permit2 allowance. */
export const limitedAs = (asset: Asset) => collectionOf(asset).replace(/^permit2:/, 'erc20:') as Asset

/** Adds up the amounts by the asset whose limit applies, and drops totals of zero. */
export function totalled(amounts: Send[]): Send[] {
  const totals = new Map<Asset, bigint>()
  for (const { asset, amount } of amounts) totals.set(limitedAs(asset), (totals.get(limitedAs(asset)) ?? 0n) + amount)
  return [...totals].filter(([, amount]) => amount > 0n).map(([asset, amount]) => ({ asset, amount }))
}

export const less = (amounts: Send[], taken: Send[]) =>
  totalled([...amounts, ...taken.map(({ asset, amount }) => ({ asset, amount: -amount }))])

export const isSameAllowance = (a: Grant) => (b: Grant) => a.asset === b.asset && a.spender === b.spender

/** Adds up each call's outflow, so funds that return and leave again count twice. `send_max` counts if larger. */
function outflows({ account, send_max }: Action, evidence: Evidence): Send[] {
  const named = [...send_max, ...limitsOfKind(evidence.readings, 'send')].map(({ asset }) => asset)
  return [...new Set([...named, ...assetsMoved(evidence.simulation, account)])].map((asset) => {
    const stepwise = sum(legsOf(evidence, asset, account).map((leg) => largest([-worstOf(leg)])))
    return { asset, amount: largest([stepwise, send_max.find((send) => send.asset === asset)?.amount ?? 0n]) }
  })
}

function grants({ grant_max }: Action, { readings, simulation }: Evidence): Send[] {
  const steps = readings.map((reading, call) => ({
    decoded: limitsOfKind([reading], 'grant'),
    raised: simulation.steps[call]?.grants ?? [],
  }))
  const all = [...grant_max, ...steps.flatMap(({ decoded, raised }) => [...decoded, ...raised])]
  return [...new Map(all.map((grant) => [grant.asset + grant.spender, grant])).values()].map(({ asset, spender }) => {
    const amountIn = (list: typeof all) =>
      sum(list.filter((each) => each.asset === asset && each.spender === spender).map(({ amount }) => amount))
    const stepwise = sum(steps.map(({ decoded, raised }) => largest([amountIn(decoded), amountIn(raised)])))
    return { asset, amount: largest([stepwise, amountIn(grant_max)]) }
  })
}

/**
 * `reused`: what the calls spend of allowances that they set themselves. `unused`: what they leave of those.
 * `draws`: what they spend of allowances from before.
 */
export type AllowanceUse = { reused: Grant[]; unused: Grant[]; draws: Grant[] }

/** An allowance is spent only as far as it is measured to fall, in a call in which as much of its token leaves. */
export function allowanceUse({ account, readings, simulation, draws: falls = [] }: Evidence): AllowanceUse {
  const [reused, draws]: [Grant[], Grant[]] = [[], []]
  let own: Grant[] = []
  for (const [call, step] of simulation.steps.entries()) {
    for (const fall of falls[call] ?? []) {
      const amount = smaller(fall.amount, largest([-changeIn(step, limitedAs(fall.asset), account)]))
      const set = own.find(isSameAllowance(fall))
      if (!set) draws.push({ ...fall, amount })
      else {
        reused.push({ ...fall, amount: smaller(amount, set.amount) })
        set.amount = largest([set.amount - fall.amount])
      }
    }
    const decoded = limitsOfKind(readings.slice(call, call + 1), 'grant')
    for (const { asset, spender, amount } of [...decoded, ...step.grants]) {
      const grant = { asset, spender, amount }
      own = [...own.filter((each) => !isSameAllowance(grant)(each)), grant]
    }
  }
  const positive = (list: Grant[]) => list.filter(({ amount }) => amount > 0n)
  return { reused: positive(reused), unused: positive(own), draws: positive(draws) }
}

/** What the signature moves out of other accounts: a Safe's funds, or another holder's tokens under an allowance. */
function onBehalf(readings: Reading[]): Send[] {
  return readings.flatMap(flatten).flatMap(({ limits, sentBy }) => {
    const all = sentBy?.limits ?? limits
    const isPulled =
      !all.some(({ kind }) => kind === 'send') && all.every((limit) => limit.kind !== 'receive' || limit.exact)
    return all.filter(({ kind }) => (kind === 'receive' ? isPulled : sentBy !== undefined))
  })
}

export function actionSpending(action: Action, evidence: Evidence, fee: bigint): Send[] {
  return totalled([
    ...outflows(action, evidence),
    ...less(grants(action, evidence), allowanceUse(evidence).reused),
    ...onBehalf(evidence.readings).filter((limit) => !('recipient' in limit) || limit.recipient !== action.account),
    { asset: 'native', amount: fee },
  ])
}

/** A descriptor does not say which way its amounts go, so without decoded limits every amount counts as spent. */
export function messageSpending(reading: Reading): Send[] {
  const known = [...limitsOfKind([reading], 'send'), ...limitsOfKind([reading], 'grant')]
  if (known.length > 0) return totalled(known)
  const amountsIn = (fields: Field[]) => fields.map(({ value }) => value).filter((value) => value.type === 'amount')
  // A Safe's gas refund is in its summary, as a total.
  const refund = reading.children.length > 0 ? amountsIn(reading.summary ?? []) : []
  const amounts = flatten(reading).flatMap(({ fields, sentBy }) => (sentBy?.limits.length ? [] : amountsIn(fields)))
  return totalled([...refund, ...amounts, ...onBehalf(reading.children)])
}

/** `spending` is what this request counts. `spent` is what the requester counted on this chain in the past 24 hours. */
export type Spending = { chainId: number; spending: Send[]; spent: Send[] }

/** Describes the first limit that the spending would break, in base units. */
export function limitBroken({ chainId, spending, spent }: Spending, { limits }: Rules): string | undefined {
  if (!limits) return undefined
  for (const { asset, amount } of spending) {
    const limit = limits.find(isAt({ chain_id: chainId, asset }))
    const total = isUnlimited(amount) ? `an unlimited amount of ${asset}` : amountOf(amount, asset)
    const spends = `This spends or grants ${total}${asset === 'native' ? ', fees included' : ''}`
    if (!limit) return `${spends}, and the policy's limits do not list that asset on chain ${chainId}.`
    if (limit.per_action !== undefined && amount > BigInt(limit.per_action)) {
      return `${spends}, and the policy allows ${amountOf(limit.per_action, asset)} at once.`
    }
    const before = spent.find((each) => each.asset === asset)?.amount ?? 0n
    if (limit.per_day !== undefined && before + amount > BigInt(limit.per_day)) {
      return `${spends}, after ${amountOf(before, asset)} in the past 24 hours, and the policy allows ${amountOf(limit.per_day, asset)} a day.`
    }
  }
  return undefined
}
