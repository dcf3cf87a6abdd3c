import {
  isBehind,
  isMissingMethod,
  isProviderFault,
  isThrottled,
  isTransient,
  type Reply,
} from '../../chain/rpc/reply.ts'

// Why an RPC turned an eth_getLogs down. No standard gives these refusals codes, so they are told by their words.

export type Failure = Exclude<Reply, { status: 'ok' }>

export type Limit =
  /** It takes fewer blocks at once. `blocks` is how many, as it said or as a guess. */
  | { kind: 'range'; blocks: number }
  /**
   * `crowded`: the answer would be too large. `addresses`: it wants a list of contracts, or a shorter one.
   * `pruned`: it has no logs that old. `slow`: it gave up on the search. `passing`: the same call may work in a moment.
   */
  | { kind: 'crowded' | 'addresses' | 'pruned' | 'slow' | 'behind' | 'throttled' | 'passing' | 'unusable' | 'unknown' }

/** Ranges that providers commonly allow. Halving would take too many calls to come down from a whole chain. */
const commonRanges = [100_000, 10_000, 2000, 500, 100, 10]

export const narrower = (blocks: number) => commonRanges.find((range) => range < blocks) ?? Math.ceil(blocks / 2)

/** A message may repeat the blocks that were asked for, and a limit is told from those by being a round number. */
function statedRange(words: string, asked: number): number | undefined {
  const numbers = [...words.matchAll(/\b(\d[\d,]*)(k?)\b/gi)]
    .map(([, digits = '', thousands]) => Number(digits.replaceAll(',', '')) * (thousands ? 1000 : 1))
    .filter((number) => number >= 5 && number < asked && (number % 5 === 0 || Number.isInteger(Math.log2(number))))
  return numbers.length > 0 ? Math.min(...numbers) : undefined
}

const crowdedWords = /result|logs matched|too many (logs|events)|max\w* (number of )?logs|response/i
const prunedWords = /prun|archive|histor|too old|earliest|data before|(recent|last) [\d,]+ blocks/i

export function limitIn(reply: Failure, asked: number): Limit {
  if (isThrottled(reply, 'eth_getLogs')) return { kind: 'throttled' }
  if (reply.status === 'silent') {
    const kinds = { size: 'crowded', timeout: 'slow', refused: 'unknown' } as const
    return { kind: kinds[reply.cause as keyof typeof kinds] ?? 'passing' }
  }
  // Some providers say only "invalid params", and give the reason as data. A link to their plans says nothing.
  const words = `${reply.message} ${typeof reply.data === 'string' ? reply.data : ''}`.replace(/https?:\S+/g, '')
  if (isMissingMethod(reply)) return { kind: 'unusable' }
  if (isBehind(reply)) return { kind: 'behind' }
  if (crowdedWords.test(words) && !/blocks is \d/.test(words)) return { kind: 'crowded' }
  if (reply.code === 4444 || prunedWords.test(words)) return { kind: 'pruned' }
  if (/range|blocks/i.test(words)) return { kind: 'range', blocks: statedRange(words, asked) ?? narrower(asked) }
  if (/address/i.test(words)) return { kind: 'addresses' }
  if (/time.?out|timed out|deadline/i.test(words)) return { kind: 'slow' }
  if (isTransient(reply)) return { kind: 'passing' }
  return { kind: isProviderFault(reply) ? 'unusable' : 'unknown' }
}
