import { headOf, nextBlockTime } from '../chain/rpc/blocks.ts'
import { isDevelopmentNode } from '../chain/rpc/development.ts'
import { Refusal } from '../core/action/refusal.ts'
import { formatTime } from '../core/card/values.ts'
import { readMessage } from '../core/decode/message.ts'
import type { Payload } from '../core/decode/payload.ts'
import { deadlinesOf, type Reading, type TokenFacts } from '../core/decode/reading.ts'
import { nowSeconds } from '../platform/clock.ts'
import type { ReviewContext } from './context.ts'
import { unwrap } from './facts.ts'

// A card ends no later than what it signs. Each function gives that end by this computer's clock, or infinity.

/** A node on this computer keeps its own time, which is far from the clock's if it is a fork of an old block. */
async function chainAheadBy(context: ReviewContext): Promise<number> {
  const [{ network }, now] = [unwrap(context.chain), nowSeconds()]
  if (!(await isDevelopmentNode(network))) return 0
  return (await nextBlockTime(network, await headOf(network, now), now)) - now
}

const nextOf = (ends: number[]) => Math.min(...ends.filter((end) => end > nowSeconds()))

/** A deadline that has passed is left to the simulation, which shows whether the contract minds. */
export async function endOfCalls(context: ReviewContext, readings: Reading[]): Promise<number> {
  const deadlines = deadlinesOf(readings)
  const ahead = deadlines.length > 0 ? await chainAheadBy(context) : 0
  return nextOf(deadlines.map((deadline) => Number(deadline) - ahead))
}

/** A message whose own deadline has passed, which no new binding can cure. */
export class Lapsed extends Refusal {
  constructor(deadline: number) {
    super('EXPIRED', `Its own deadline passed at ${formatTime(deadline)}, so a signature would be void.`)
  }
}

const tokenFacts = async (): Promise<TokenFacts> => ({ standard: 'unchecked', hasCode: true })

/** Throws if the signature would be void already. A message that cannot be read is left to the checks. */
export async function endOfMessage(context: ReviewContext, payload: Payload): Promise<number> {
  const { account, requester: origin } = context.wallet.scope
  const { library } = unwrap(context.chain)
  const reading = await readMessage(payload, { account, origin }, { tokenFacts, library }).catch(() => undefined)
  if (!reading) return Number.POSITIVE_INFINITY
  const own = Number(reading.deadline ?? Number.POSITIVE_INFINITY)
  // A sign-in is judged by a server's clock, and typed data by the chain's.
  const isLate = own <= nowSeconds() && payload.scheme === 'eip712'
  const end = isLate ? own - (await chainAheadBy(context)) : own
  if (end <= nowSeconds()) throw new Lapsed(own)
  return Math.min(end, nextOf(deadlinesOf([reading]).map(Number)))
}
