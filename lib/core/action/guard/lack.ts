import type { Action } from '../action.ts'
import { isWrapped } from '../execution.ts'
import { changesOf, type Simulation, sum } from '../simulation.ts'
import { checkOn, checksOf } from './checks.ts'
import type { GuardTerms } from './terms.ts'

// Compares the terms that a requester chose with those that the wallet would have chosen for the same calls.

const checksUnder = (action: Action, terms: GuardTerms) =>
  isWrapped(action, terms) ? checksOf(action, { terms, caps: [] }) : []

/** What the `given` terms get wrong: a check that they leave out, or one that an honest call could not pass. */
export function lackIn(action: Action, given: GuardTerms, needed: GuardTerms): string | undefined {
  const [actual, wanted] = [checksUnder(action, given), checksUnder(action, needed)]
  const open = wanted.find(({ asset, holder }) => !checkOn(actual, asset, holder))
  if (open && isWrapped(action, { ...given, plain: [] }) !== isWrapped(action, given))
    return 'the guard would not check this call, which only countersign_prepare can bind'
  const exposure = needed.exposed.find(({ asset }) => asset === open?.asset)
  const taker = exposure?.via ?? exposure?.target
  if (open) return `the guard would not check ${open.asset}${taker ? `, which ${taker} is able to take` : ''}`
  const unfit = [...needed.whole, ...(needed.unreadable ?? [])]
  const doomed = actual.find(({ asset, holder }) => unfit.includes(asset) && !checkOn(wanted, asset, holder))
  return doomed && `the guard would revert on ${doomed.asset}, whose balance no fixed check fits`
}

/** A bound that leaves a token less room than it rounds by would revert at random. */
export function roundingLackIn(action: Action, given: GuardTerms, needed: GuardTerms, simulation: Simulation) {
  const wanted = checksUnder(action, needed)
  const tight = checksUnder(action, given).find(({ asset, holder, least }) => {
    const room = least - (checkOn(wanted, asset, holder)?.least ?? least)
    return room > 0n && sum(changesOf(simulation, asset, holder)) - least < room
  })
  return tight && `the guard would check ${tight.asset} to the last unit, although that token rounds`
}
