import type { Action, Send } from '../action/action.ts'
import { type Asset, collectionOf } from '../action/asset.ts'
import { assetsMoved, largest, sum } from '../action/simulation.ts'
import { type Evidence, legsOf, limitsOfKind, worstOf } from '../decode/limits.ts'
import { type Field, flatten, type Reading } from '../decode/reading.ts'

// What a signature counts against `limits`: all that it lets leave the account, now or later.

/** The asset that a limit names. */
const limitedAs = (asset: Asset) => collectionOf(asset).replace(/^permit2:/, 'erc20:') as Asset

/** One entry for each asset that a limit could name, with none of zero. */
export function totalled(amounts: Send[]): Send[] {
  const totals = new Map<Asset, bigint>()
  for (const { asset, amount } of amounts) totals.set(limitedAs(asset), (totals.get(limitedAs(asset)) ?? 0n) + amount)
  return [...totals].filter(([, amount]) => amount > 0n).map(([asset, amount]) => ({ asset, amount }))
}

/** Each step counts, so money that comes back and leaves again is no way round. The bound counts where it allows more. */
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

/** What the signature moves that is not the account's own: a Safe's funds, or another holder's under an allowance. */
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
    ...grants(action, evidence),
    ...onBehalf(evidence.readings).filter((limit) => !('recipient' in limit) || limit.recipient !== action.account),
    { asset: 'native', amount: fee },
  ])
}

/** A descriptor does not say which way its amounts go, so where no decoder knows, every one counts. */
export function messageSpending(reading: Reading): Send[] {
  const known = [...limitsOfKind([reading], 'send'), ...limitsOfKind([reading], 'grant')]
  if (known.length > 0) return totalled(known)
  const amountsIn = (fields: Field[]) => fields.map(({ value }) => value).filter((value) => value.type === 'amount')
  // A Safe's gas refund is in its summary, as a total.
  const refund = reading.children.length > 0 ? amountsIn(reading.summary ?? []) : []
  const amounts = flatten(reading).flatMap(({ fields, sentBy }) => (sentBy?.limits.length ? [] : amountsIn(fields)))
  return totalled([...refund, ...amounts, ...onBehalf(reading.children)])
}
