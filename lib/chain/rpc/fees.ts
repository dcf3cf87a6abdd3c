import { parseGwei } from 'viem'
import type { Fees } from '../../core/action/action.ts'
import { uint256 } from '../../core/action/primitives.ts'
import { largest, smaller } from '../../core/action/simulation.ts'
import { z } from '../../core/action/zod.ts'
import type { FeeLevel } from '../../core/card/model.ts'
import type { Block } from './blocks.ts'
import { type Family, familyOf } from './chain.ts'
import { type Answer, askAll, mapAnswers, type Network, unavailable, valuesOf } from './network.ts'

type ByLevel = Record<FeeLevel, bigint>

export type FeeRules = {
  /** The least tip that the chain's usual client puts into a block. */
  floor: bigint
  /** Set if every node refuses a tip under the floor, so that such a transaction can never be mined. */
  isFloorEnforced?: true
  /** The fee cap allows for a base fee this high, as a percentage of the present one. */
  headroom: ByLevel
}

/** Ethereum's base fee can rise by an eighth in each block, so 200% lasts through six full blocks, or 72 s. */
const usualHeadroom = { slow: 125n, normal: 200n, fast: 300n }
/** Base's can double in 35 s, so it takes 400% to last as long. */
const fastBlockHeadroom = { slow: 200n, normal: 400n, fast: 600n }

const rulesByFamily: Record<Family, FeeRules> = {
  ethereum: { floor: parseGwei('0.001'), headroom: usualHeadroom },
  'op-stack': { floor: 1n, headroom: fastBlockHeadroom },
  arbitrum: { floor: 0n, headroom: fastBlockHeadroom },
  polygon: { floor: parseGwei('25'), isFloorEnforced: true, headroom: fastBlockHeadroom },
}

export function feeRulesOf(chainId: number): FeeRules {
  const family = familyOf(chainId)
  return family ? rulesByFamily[family] : { floor: 0n, headroom: usualHeadroom }
}

/** `price` is the current price of gas, including the normal tip. Without a base fee, a tip is the whole price. */
export type Market = FeeRules & { price: bigint; baseFee?: bigint; tips: ByLevel }

/** The lower median, for figures on which honest RPCs differ. One RPC of several cannot raise what the owner pays. */
export const lowerMedian = (figures: bigint[]) => figures.toSorted((a, b) => Number(a - b))[(figures.length - 1) >> 1]

const historyBlocks = '0xa'
/** The share of a block's gas that paid no more than the slow, the normal and the fast tip. */
const percentiles = [20, 50, 80]

/** Each block's tips at those percentiles. It is undefined if the RPC answers with something else, as some do. */
const historySchema = z
  .object({ reward: z.array(z.tuple([uint256, uint256, uint256])).min(1) })
  .transform(({ reward }) => reward.map(([slow, normal, fast]): ByLevel => ({ slow, normal, fast })))
  .optional()
  .catch(undefined)

/** Arbitrum has no mempool, and its sequencer takes a transaction with no tip, so the wallet offers none there. */
const takesTips = ({ chain }: Network) => familyOf(chain.id) !== 'arbitrum'

/** The tips of the latest blocks. It names no block, so it can be sent before one is pinned. */
export const suggestedTips = async (network: Network) =>
  takesTips(network) ? askAll(network, 'eth_feeHistory', [historyBlocks, 'latest', percentiles], historySchema) : []

const flat = (tip: bigint): ByLevel => ({ slow: tip, normal: tip, fast: tip })

/** The usual tips in these blocks. It is undefined if most paid none, since a few bids do not make a going rate. */
function tipsPaidIn(blocks: ByLevel[]): ByLevel | undefined {
  const paidAt = (level: FeeLevel) => blocks.map((tips) => tips[level]).filter((tip) => tip > 0n)
  const normal = lowerMedian(paidAt('normal'))
  if (normal === undefined || paidAt('normal').length * 2 < blocks.length) return undefined
  return { slow: lowerMedian(paidAt('slow')) ?? normal, normal, fast: lowerMedian(paidAt('fast')) ?? normal }
}

/** Asks again, in another way, those RPCs that replied without a figure. An RPC that was silent is not waited for twice. */
async function orElse(
  network: Network,
  answers: Answer<ByLevel | undefined>[],
  ask: (network: Network) => Promise<Answer<bigint>[]>,
): Promise<Answer<ByLevel | undefined>[]> {
  const lacking = answers.filter((each) => each.status === 'error' || (each.status === 'ok' && !each.value))
  if (lacking.length === 0) return answers
  const endpoints = network.endpoints.filter(({ name }) => lacking.some(({ from }) => from === name))
  const others = answers.filter((answer) => !lacking.includes(answer))
  return [...others, ...mapAnswers(await ask({ ...network, endpoints }), flat)]
}

const gasPrices = (network: Network) => askAll(network, 'eth_gasPrice', [], uint256)

/** Every RPC gets its say, by whichever method it has. Otherwise the only one with a fee history would set the price. */
async function tipsByRpc(network: Network, baseFee: bigint): Promise<Answer<ByLevel | undefined>[]> {
  // With nobody to outbid, the floor is enough. Where the floor is not known, the node is asked what it takes.
  const whenQuiet = familyOf(network.chain.id) && flat(0n)
  const paid = mapAnswers(await suggestedTips(network), (blocks) => blocks && (tipsPaidIn(blocks) ?? whenQuiet))
  const suggested = await orElse(network, paid, (rest) => askAll(rest, 'eth_maxPriorityFeePerGas', [], uint256))
  return orElse(network, suggested, async (rest) =>
    mapAnswers(await gasPrices(rest), (price) => largest([price - baseFee])),
  )
}

async function goingTips(network: Network, baseFee: bigint | undefined): Promise<ByLevel> {
  if (baseFee !== undefined && !takesTips(network)) return flat(0n)
  const answers = baseFee === undefined ? mapAnswers(await gasPrices(network), flat) : await tipsByRpc(network, baseFee)
  const figures = valuesOf<ByLevel | undefined>(answers).flatMap((tips) => tips ?? [])
  if (figures.length === 0) throw unavailable(network.chain, 'the price of gas', answers)
  const at = (level: FeeLevel) => lowerMedian(figures.map((tips) => tips[level])) ?? 0n
  return { slow: at('slow'), normal: at('normal'), fast: at('fast') }
}

export async function marketAt(network: Network, { baseFee }: Block): Promise<Market> {
  const rules = feeRulesOf(network.chain.id)
  const going = await goingTips(network, baseFee)
  const normal = largest([going.normal, rules.floor])
  if (baseFee === undefined) {
    return { ...rules, price: normal, tips: { slow: normal, normal: (normal * 11n) / 10n, fast: (normal * 3n) / 2n } }
  }
  const price = baseFee + normal
  const slow = largest([smaller(going.slow, normal), rules.floor])
  // The top of a block is often bots that outbid each other, so Fast pays at most four times the going price.
  const fast = largest([smaller(going.fast, 4n * price - baseFee), 2n * normal])
  return { ...rules, price, baseFee, tips: { slow, normal, fast } }
}

export function feesAt({ baseFee = 0n, tips, headroom }: Market, level: FeeLevel): Fees {
  return { max_fee_per_gas: (baseFee * headroom[level]) / 100n + tips[level], max_priority_fee_per_gas: tips[level] }
}
