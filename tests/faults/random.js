import { createHash } from 'node:crypto'

/** The same seed gives the same choices. */
export function seeded(seed) {
  let draws = 0
  const fraction = () => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32
  const below = (limit) => Math.floor(fraction() * limit)
  return { below, chance: (odds) => fraction() < odds, pick: (list) => list[below(list.length)] }
}
