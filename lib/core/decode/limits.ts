import type { Address } from 'viem'
import type { AccountRecords } from '../action/account-records.ts'
import type { Bounds, Grant } from '../action/action.ts'
import type { Asset } from '../action/asset.ts'
import type { BalanceCheck } from '../action/guard/checks.ts'
import { changeIn, peakOutflow, type Simulation, smaller, sum } from '../action/simulation.ts'
import { flatten, type Limit, limitsOf, type Reading, withRole } from './reading.ts'

/** An action's calls as decoded and as simulated: one reading and one simulation step for each call. */
export type Evidence = {
  account: Address
  readings: Reading[]
  simulation: Simulation
  /** Absent unless the wallet's own EVM ran the calls. */
  records?: AccountRecords
  /** What the chain will check, if the calls run under the guard. */
  checks?: BalanceCheck[]
  /** For each call, the allowances of the account that fall, and by how much. */
  draws?: Grant[][]
}

/**
 * One call's change to one balance: as simulated, and the worst that its calldata allows, if that sets a limit.
 * `limits` are those that add up to that worst.
 */
export type Leg = { reading: Reading; simulated: bigint; limit?: bigint; limits: Payment[] }

type Payment = Exclude<Limit, { kind: 'grant' }>

export function limitsOfKind<Kind extends Limit['kind']>(readings: Reading[], kind: Kind) {
  return readings.flatMap(limitsOf).filter((limit): limit is Extract<Limit, { kind: Kind }> => limit.kind === kind)
}

/** Whether a call does nothing but move one amount from its sender to one payee. */
export function isPayment({ limits, isBuiltIn, children }: Reading): boolean {
  const [send, receipt] = ['send', 'receive'].map((kind) => limits.find((limit) => limit.kind === kind))
  return (
    isBuiltIn && children.length === 0 && limits.length === 2 && send !== undefined && send.asset === receipt?.asset
  )
}

/** The allowances that inner calls set on the tokens of a contract, such as a Safe. */
export function innerGrantsOf(readings: Reading[]) {
  return readings
    .flatMap(flatten)
    .flatMap(({ sentBy }) => sentBy?.limits ?? [])
    .filter((limit) => limit.kind === 'grant')
}

export function legsOf({ account, readings, simulation }: Evidence, asset: Asset, holder: Address): Leg[] {
  return readings.map((reading, index) => {
    const step = simulation.steps[index]
    const limits = limitsOf(reading)
      .filter((limit) => limit.kind !== 'grant')
      .filter((limit) => limit.asset === asset && holder === (limit.kind === 'send' ? account : limit.recipient))
    const changes = limits.map(({ kind, amount }) => (kind === 'send' ? -amount : amount))
    const limit = changes.length > 0 ? sum(changes) : undefined
    return { reading, simulated: step ? changeIn(step, asset, holder) : 0n, limit, limits }
  })
}

/** Whether the leg's limit is a price limit, and not just the size of a payment. */
export const isPriced = ({ limits }: Leg) => limits.some(({ exact }) => !exact)

/** What the calls with a price limit trade of one balance, all told. */
export function pricedSize(legs: Leg[]): bigint {
  const change = sum(legs.filter(isPriced).map(({ simulated }) => simulated))
  return change < 0n ? -change : change
}

/** The calldata's limit, or the measured change where that is worse or there is no limit. */
export const worstOf = ({ simulated, limit = simulated }: Leg) => smaller(simulated, limit)

/**
 * The largest net outflow that the calldata allows. A gain counts at its simulated amount: a later call is sent only
 * after the earlier ones have been mined and measured, so it cannot spend what did not arrive.
 */
export function worstOutflow(legs: Leg[]): bigint {
  return peakOutflow(legs.map((leg) => (worstOf(leg) >= 0n ? leg.simulated : worstOf(leg))))
}

/** Whether later calls spend at least half of this call's gain. Dust must not be enough to excuse a missing bound. */
export function isSpentLater(legs: Leg[], call: number): boolean {
  const gain = legs[call]?.simulated ?? 0n
  const spent = -sum(legs.slice(call + 1).map(({ simulated }) => smaller(simulated, 0n)))
  return gain > 0n && 2n * spent >= gain
}

export const localPayees = (readings: Reading[]) => withRole(readings, 'recipient').filter(({ isRemote }) => !isRemote)

/** Every asset and party that the calls name, as bounds, so that the simulation measures them even without a log. */
export function namedBy(readings: Reading[]): Bounds {
  const payees = localPayees(readings)
  return {
    send_max: limitsOfKind(readings, 'send'),
    receive_min: [
      ...limitsOfKind(readings, 'receive'),
      ...payees.map(({ address }) => ({ asset: 'native' as const, amount: 0n, recipient: address })),
    ],
    grant_max: limitsOfKind(readings, 'grant'),
  }
}
