import type { Address } from 'viem'
import type { Simulation } from '../action/simulation.ts'
import { flatten, type Reading } from './reading.ts'

/** One Safe's part in a request. It has one reading, and if it could be run one step, for each call or message. */
export type SafeEffects = { safe: Address; readings: Reading[] } & (
  | { simulation: Simulation; failure?: undefined }
  | { simulation?: undefined; failure: string }
)

/** The Safes whose transactions these readings sign or execute, at any depth. */
export function safesIn(readings: Reading[]): Address[] {
  const safes = readings.flatMap(flatten).flatMap(({ method, target, children }) => {
    const isSafe =
      /^(SafeTx$|execTransaction\()/.test(method) && children.some(({ sentBy }) => sentBy?.sender === target)
    return isSafe && target ? [target] : []
  })
  return [...new Set(safes)]
}

function asOwn(reading: Reading, safe: Address): Reading {
  if (reading.sentBy?.sender !== safe) return reading
  const children = reading.children.map((child) => asOwn(child, safe))
  return { ...reading, limits: reading.sentBy.limits, sentBy: undefined, children }
}

const callsOf = (reading: Reading, safe: Address): Reading[] =>
  reading.sentBy?.sender === safe ? [asOwn(reading, safe)] : reading.children.flatMap((child) => callsOf(child, safe))

/** The reading with nothing in it but the calls that the Safe sends, as if the Safe were the account. */
export function seenBySafe(reading: Reading, safe: Address): Reading {
  const nothing = { limits: [], looseLimits: [], fields: [], beneficiaries: [], fallback: undefined }
  return { ...reading, ...nothing, children: callsOf(reading, safe) }
}

export const safeGrantsOf = (safes: SafeEffects[]) =>
  safes.flatMap(({ simulation }) => simulation?.steps ?? []).flatMap(({ grants }) => grants)
