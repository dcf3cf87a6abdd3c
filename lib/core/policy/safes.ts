import type { Address } from 'viem'
import type { Send } from '../action/action.ts'
import { assetsMoved, changesOf, largest, type Movement, type Step, sum } from '../action/simulation.ts'
import { evidenceFrom } from '../decode/fit.ts'
import { namedBy } from '../decode/limits.ts'
import { flatten, type Limit, limitsOf, type Reading } from '../decode/reading.ts'
import { type SafeEffects, safeGrantsOf } from '../decode/safe-effects.ts'
import { priceSlippage } from './slippage.ts'
import { totalled } from './spending.ts'
import type { RuleInputs } from './verdict.ts'

// What the policy makes of the simulated effects of a Safe's transaction.

const isPayment = (limit: Limit) => limit.kind !== 'grant' && limit.exact

const withoutPayments = (reading: Reading): Reading => ({
  ...reading,
  limits: reading.limits.filter((limit) => !isPayment(limit)),
  children: reading.children.map(withoutPayments),
})

/** The step as it would be without the payments of fixed size that the reading names. */
function beforePayments(step: Step, safe: Address, reading: Reading | undefined): Step {
  const undone = (reading ? limitsOf(reading) : [])
    .filter(isPayment)
    .map(
      (limit): Movement =>
        limit.kind === 'receive'
          ? { asset: limit.asset, holder: limit.recipient, change: -limit.amount }
          : { asset: limit.asset, holder: safe, change: limit.amount },
    )
  const totals = new Map<string, Movement>()
  for (const moved of [...step.movements, ...undone]) {
    const key = moved.asset + moved.holder
    totals.set(key, { ...moved, change: moved.change + (totals.get(key)?.change ?? 0n) })
  }
  return { ...step, movements: [...totals.values()].filter(({ change }) => change !== 0n) }
}

/** A Safe's batch is measured whole, so a payment out of a swap's proceeds must not be taken for the swap's result. */
export function safeSlippage({ safe, readings, simulation }: SafeEffects): number {
  if (!simulation) return 0
  const steps = simulation.steps.map((step, call) => beforePayments(step, safe, readings[call]))
  return priceSlippage(evidenceFrom(safe, readings.map(withoutPayments), { steps }, namedBy(readings).receive_min))
}

/** A call's value is inexact wherever the contract may give change, which is no price limit. */
const isPriceLimit = (limit: Limit) =>
  limit.kind !== 'grant' && !limit.exact && (limit.kind === 'receive' || limit.asset !== 'native')

/** Why the slippage or the spending is unknown, where it rests on a Safe's transaction that fails in the simulation. */
export function unmeasuredIn(safes: SafeEffects[]) {
  const failureWith = (isHidden: (call: Reading) => boolean) =>
    safes.find(
      ({ failure, readings }) =>
        failure && readings.flatMap(({ children }) => children.flatMap(flatten)).some(isHidden),
    )?.failure
  return {
    slippage: failureWith(({ limits, looseLimits = [] }) => limits.some(isPriceLimit) || looseLimits.length > 0),
    spending: failureWith(({ isBuiltIn, limits, children }) => !isBuiltIn && limits.length + children.length === 0),
  }
}

/** What leaves the Safes or is granted in the simulation, beyond what is `counted` from the calldata. */
export function uncountedSpending(safes: SafeEffects[], counted: Send[]): Send[] {
  const outflows = safes.flatMap(({ safe, simulation }) =>
    simulation
      ? assetsMoved(simulation, safe).map((asset) => ({
          asset,
          amount: sum(changesOf(simulation, asset, safe).map((change) => largest([-change]))),
        }))
      : [],
  )
  const less = counted.map(({ asset, amount }) => ({ asset, amount: -amount }))
  return totalled([...outflows, ...safeGrantsOf(safes), ...less])
}

/** Adds what the Safes' simulations show to what the calldata says. */
export function withSafes(inputs: RuleInputs, safes: SafeEffects[]): RuleInputs {
  const grants = safeGrantsOf(safes)
  return {
    ...inputs,
    parties: [...inputs.parties, ...grants.map(({ spender }) => ({ role: 'spender' as const, address: spender }))],
    grants: [...inputs.grants, ...grants],
    slippageBps: Math.max(inputs.slippageBps, ...safes.map(safeSlippage)),
    unmeasured: unmeasuredIn(safes),
  }
}
