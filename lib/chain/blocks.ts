import { type Address, type Hex, numberToHex } from 'viem'
import { bytes32, uint64, uint256 } from '../action/primitives.ts'
import { type Detail, Refusal } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import { type Chain, isLocal } from './chain.ts'
import { familyOf } from './family.ts'
import { checkHeader, type Header } from './header.ts'
import {
  type Answer,
  agree,
  askAll,
  conflict,
  detailsOf,
  mapAnswers,
  type Network,
  unavailable,
  valuesOf,
} from './network.ts'

/** `header` is set if it is known to be the one that `hash` names. */
export type Block = {
  number: number
  hash: Hex
  timestamp: number
  gasLimit: bigint
  baseFee: bigint | undefined
  header?: Header
}

const reportSchema = z
  .looseObject({
    number: uint64,
    hash: bytes32,
    timestamp: uint64,
    gasLimit: uint256,
    baseFeePerGas: uint256.nullish(),
  })
  .transform((report) => {
    const { number, hash, timestamp, gasLimit, baseFeePerGas } = report
    return {
      block: { number, hash, timestamp, gasLimit, baseFee: baseFeePerGas ?? undefined },
      header: checkHeader(report, hash),
    }
  })

type Report = z.output<typeof reportSchema>

/** Another kind of chain may hash its headers in another way. */
const hasKnownHeaders = (chain: Chain) => isLocal(chain) || familyOf(chain.id) !== undefined

function requireTrueHeaders(chain: Chain, answers: Answer<Report>[]): void {
  // A header of an unknown shape gets the benefit of the doubt only while no other RPC shows what that hash stands for.
  const isShown = (hash: Hex) =>
    valuesOf(answers).some(({ block, header }) => block.hash === hash && typeof header === 'object')
  const isForged = ({ block, header }: Report) => header === 'false' || (header === 'unknown' && isShown(block.hash))
  const forged = valuesOf(answers).find(isForged)
  if (!forged || !hasKnownHeaders(chain)) return
  const say = (report: Report) =>
    `Block ${report.block.number} is ${report.block.hash}${isForged(report) ? ', but its header does not have that hash' : ''}.`
  const message = `An RPC of ${chain.name} gave a header for block ${forged.block.number} that does not match its hash.`
  throw conflict(message, mapAnswers(answers, say))
}

function agreedBlock(chain: Chain, number: number, answers: Answer<Report>[]): Block {
  requireTrueHeaders(chain, answers)
  const block = agree(
    chain,
    `block ${number}`,
    mapAnswers(answers, (report) => report.block),
  )
  const [header] = valuesOf(answers).flatMap((report) => (typeof report.header === 'object' ? [report.header] : []))
  return { ...block, header }
}

/** An RPC whose newest block is this far behind another's is left out when the head is chosen. */
export const maxLagSeconds = 60
/** No chain makes so many in that time. Further back, an honest RPC may have pruned the block that would expose a lie. */
const maxLagBlocks = 10_000

export async function requireChainId(network: Network): Promise<void> {
  const { chain } = network
  const served = agree(chain, 'the chain id', await askAll(network, 'eth_chainId', [], uint64))
  if (served !== chain.id) {
    throw new Refusal('CHAIN_MISMATCH', `The RPC set for ${chain.name} (chain ${chain.id}) serves chain ${served}.`)
  }
}

/** The canonical block of this number, or undefined if no RPC has one yet. */
export async function blockAt(network: Network, number: number): Promise<Block | undefined> {
  const answers = await askAll(network, 'eth_getBlockByNumber', [numberToHex(number), false], reportSchema.nullable())
  const having = answers.filter((answer): answer is Answer<Report> => answer.status !== 'ok' || answer.value !== null)
  if (valuesOf(answers).length > 0 && valuesOf(having).length === 0) return undefined
  return agreedBlock(network.chain, number, having)
}

export const latestBlocks = (network: Network) =>
  askAll(network, 'eth_getBlockByNumber', ['latest', false], reportSchema)

/**
 * The newest block that all RPCs in step have. Taking the highest would let one RPC become the only
 * witness by claiming to be ahead. `floor` is a block known to be needed, such as that of our last receipt.
 */
export async function headOf(network: Network, now: number, floor = 0): Promise<Block> {
  const { chain } = network
  const answers = await latestBlocks(network)
  requireTrueHeaders(chain, answers)
  const heads = valuesOf(answers)
    .map(({ block }) => block)
    .sort((a, b) => a.number - b.number)
  const newest = Math.max(...heads.map(({ timestamp }) => timestamp))
  const reference = isLocal(chain) ? 0 : Math.min(newest, now)
  const inStep = heads.filter(({ timestamp }) => timestamp >= reference - maxLagSeconds)
  const head = inStep.find(({ number }) => number >= floor) ?? inStep[0]
  if (!head) throw unavailable(chain, 'the latest block', answers)
  if (!isLocal(chain) && (inStep.at(-1)?.number ?? 0) - (inStep[0]?.number ?? 0) > maxLagBlocks) {
    const said = mapAnswers(answers, ({ block }) => `Its latest block is ${block.number}.`)
    throw conflict(`The RPCs of ${chain.name} are too many blocks apart to be on one chain.`, said)
  }
  const atHead = answers.filter((answer) => answer.status === 'ok' && answer.value.block.number === head.number)
  const block = agreedBlock(chain, head.number, atHead)
  // Those that are ahead must have the same block behind them.
  return heads.some(({ number }) => number > head.number) ? ((await blockAt(network, head.number)) ?? block) : block
}

/** For a refusal: how far behind the clock each RPC is. */
export async function lagsOf(network: Network, now: number): Promise<Detail[]> {
  const say = ({ block }: Report) => `Its latest block is ${block.number}, made ${now - block.timestamp} s ago.`
  return detailsOf(mapAnswers(await latestBlocks(network), say))
}

/** When the next block would be made. A local chain's clock is its own, and is often moved. */
export async function presentTime(network: Network, head: Block, now: number): Promise<number> {
  if (!isLocal(network.chain)) return Math.max(head.timestamp + 1, now)
  const pending = await askAll(network, 'eth_getBlockByNumber', ['pending', false], z.object({ timestamp: uint64 }))
  return Math.max(head.timestamp + 1, ...valuesOf(pending).map(({ timestamp }) => timestamp))
}

export async function minedCount(network: Network, account: Address, block: Block): Promise<number> {
  const answers = await askAll(network, 'eth_getTransactionCount', [account, numberToHex(block.number)], uint64)
  return agree(network.chain, `the account's nonce at block ${block.number}`, answers)
}
