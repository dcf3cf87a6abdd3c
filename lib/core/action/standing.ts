import type { Hex } from 'viem'
import type { Fate } from './fate.ts'

/** Whether a request or one of its payments was made. `waiting`: it is not signed, and still can be. */
export type Standing = Fate | 'waiting'

/** What became of one call. `made` are the transactions that made calls, in order: one for each, or one for all. */
export function fateOfCall(call: number, { fate, made }: { fate: Fate; made: Hex[] }): { fate: Fate; hash?: Hex } {
  if (fate === 'yes' || call < made.length) return { fate: 'yes', hash: made[call] ?? made[0] }
  return { fate: fate === 'partly' ? 'no' : fate }
}
