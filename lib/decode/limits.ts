import type { Address } from 'viem'
import type { Bounds } from '../action/action.ts'
import type { Asset } from '../action/asset.ts'
import { changeIn, peakOutflow, type Simulation, smaller, sum } from '../action/simulation.ts'
import { flatten, type Limit, limitsOf, type Reading, withRole } from './reading.ts'

/** The calls of an action as they were decoded and as they ran, one of each for each call. */
export type Evidence = { account: Address; readings: Reading[]; simulation: Simulation }

/** One call's effect on one balance: as simulated, and the worst that its calldata allows, where it says. */
export type Leg = { reading: Reading; simulated: bigint; limit?: bigint }

export function limitsOfKind<Kind extends Limit['kind']>(readings: Reading[], kind: Kind) {
  return readings.flatMap(limitsOf).filter((limit): limit is Extract<Limit, { kind: Kind }> => limit.kind === kind)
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
    const changes = limitsOf(reading).flatMap((limit) => {
      if (limit.asset !== asset || limit.kind === 'grant') return []
      if (limit.kind === 'send') return holder === account ? [-limit.amount] : []
      return limit.recipient === holder ? [limit.amount] : []
    })
    const limit = changes.length > 0 ? sum(changes) : undefined
    return { reading, simulated: step ? changeIn(step, asset, holder) : 0n, limit }
  })
}

/** The calldata's limit, or the measured change where that is worse or there is no limit. */
export const worstOf = ({ simulated, limit = simulated }: Leg) => smaller(simulated, limit)

/**
 * The most that the calldata lets leave, net. A gain counts as simulated: a later call is sent only after the
 * earlier ones have been mined and measured, so it cannot spend what did not arrive.
 */
export function worstOutflow(legs: Leg[]): bigint {
  return peakOutflow(legs.map((leg) => (worstOf(leg) >= 0n ? leg.simulated : worstOf(leg))))
}

/** Whether later calls spend what this one gains. A token amount is not enough, or it would excuse any missing bound. */
export function isSpentLater(legs: Leg[], call: number): boolean {
  const gain = legs[call]?.simulated ?? 0n
  const spent = -sum(legs.slice(call + 1).map(({ simulated }) => smaller(simulated, 0n)))
  return gain > 0n && 2n * spent >= gain
}

/** All that the calls name, in the form of bounds, so that it is measured even if nothing logs it. */
export function namedBy(readings: Reading[]): Bounds {
  const payees = withRole(readings, 'recipient')
  return {
    send_max: limitsOfKind(readings, 'send'),
    receive_min: [
      ...limitsOfKind(readings, 'receive'),
      ...payees.map(({ address }) => ({ asset: 'native' as const, amount: 0n, recipient: address })),
    ],
    grant_max: limitsOfKind(readings, 'grant'),
  }
}
