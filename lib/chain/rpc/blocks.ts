import { type Address, type Hex, numberToHex } from 'viem'
import { bytes32, uint64, uint256 } from '../../core/action/primitives.ts'
import { type Detail, Refusal } from '../../core/action/refusal.ts'
import { z } from '../../core/action/zod.ts'
import { type Chain, type Family, familyOf, maxLagSeconds } from './chain.ts'
import { isDevelopmentNode } from './development.ts'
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

/** The block in which calls are simulated. What is left out is as in the run that `simulation_hash` covers. */
export type NextBlock = {
  time: number
  /** `balance` is given for an address that is made up. */
  coinbase?: { address: Address; balance?: bigint }
  prevRandao?: Hex
  probe?: { address: Address; sender: Address }
}

/** `header` is set only if it has been verified to hash to `hash`. */
export type Block = {
  number: number
  hash: Hex
  timestamp: number
  gasLimit: bigint
  baseFee: bigint | undefined
  header?: Header
  /** Set if the block is a development node's, whose age and state root say nothing. */
  isDevelopment?: true
  next?: NextBlock
}

/** The time at which calls on this block's state are simulated. */
export const timeAfter = ({ next, timestamp }: Block) => next?.time ?? timestamp + 1

const replySchema = z
  .looseObject({
    number: uint64,
    hash: bytes32,
    timestamp: uint64,
    gasLimit: uint256,
    baseFeePerGas: uint256.nullish(),
  })
  .transform((reply) => {
    const { number, hash, timestamp, gasLimit, baseFeePerGas } = reply
    return {
      block: { number, hash, timestamp, gasLimit, baseFee: baseFeePerGas ?? undefined },
      header: checkHeader(reply, hash),
    }
  })

type BlockReply = z.output<typeof replySchema>

function requireTrueHeaders(chain: Chain, answers: Answer<BlockReply>[], isDevelopment: boolean): void {
  // A header of an unknown format counts as forged only if another RPC gave a verified header for the same hash.
  const isVerified = (hash: Hex) =>
    valuesOf(answers).some(({ block, header }) => block.hash === hash && typeof header === 'object')
  const isForged = ({ block, header }: BlockReply) =>
    header === 'false' || (header === 'unknown' && isVerified(block.hash))
  const forged = valuesOf(answers).find(isForged)
  // A chain of an unknown family may hash its headers differently, so a mismatch there does not show forgery.
  if (!forged || !(isDevelopment || familyOf(chain.id))) return
  const describe = (reply: BlockReply) =>
    `Block ${reply.block.number} is ${reply.block.hash}${isForged(reply) ? ', but its header does not have that hash' : ''}.`
  const message = `An RPC of ${chain.name} gave a header for block ${forged.block.number} that does not match its hash.`
  throw conflict(message, mapAnswers(answers, describe))
}

function agreedBlock(chain: Chain, number: number, answers: Answer<BlockReply>[], isDevelopment: boolean): Block {
  requireTrueHeaders(chain, answers, isDevelopment)
  const blocks = mapAnswers(answers, (reply) => reply.block)
  const [header] = valuesOf(answers).flatMap((reply) => (typeof reply.header === 'object' ? [reply.header] : []))
  return { ...agree(chain, `block ${number}`, blocks), header, ...(isDevelopment && { isDevelopment }) }
}

/** No chain makes this many blocks in `maxLagSeconds`. With a wider gap, honest RPCs may have pruned the lower head. */
const maxLagBlocks = 10_000

export async function requireChainId(network: Network): Promise<void> {
  const { chain } = network
  const served = agree(chain, 'the chain id', await askAll(network, 'eth_chainId', [], uint64))
  if (served !== chain.id) {
    throw new Refusal('CHAIN_MISMATCH', `The RPC set for ${chain.name} (chain ${chain.id}) serves chain ${served}.`)
  }
}

const askBlock = (network: Network, number: number) =>
  askAll(network, 'eth_getBlockByNumber', [numberToHex(number), false], replySchema.nullable(), { mustExist: true })

/** The canonical block of this number, or undefined if no RPC has one, even after a few seconds. */
export async function blockAt(network: Network, number: number): Promise<Block | undefined> {
  const [answers, isDevelopment] = await Promise.all([askBlock(network, number), isDevelopmentNode(network)])
  const withBlock = answers.filter(
    (answer): answer is Answer<BlockReply> => answer.status !== 'ok' || answer.value !== null,
  )
  if (valuesOf(answers).length > 0 && valuesOf(withBlock).length === 0) return undefined
  return agreedBlock(network.chain, number, withBlock, isDevelopment)
}

/** The block, if every up-to-date RPC has it. Such a block is as well witnessed as the head. */
export async function sharedBlock(network: Network, number: number): Promise<Block | undefined> {
  const [heads, answers] = await Promise.all([latestBlocks(network), askBlock(network, number)])
  const newest = Math.min(Date.now() / 1000, Math.max(...valuesOf(heads).map(({ block }) => block.timestamp)))
  const isMissed = heads.some((head, index) => {
    const isUpToDate = head.status === 'ok' && head.value.block.timestamp >= newest - maxLagSeconds
    return isUpToDate && !(answers[index]?.status === 'ok' && answers[index].value)
  })
  return isMissed || !valuesOf(answers).some(Boolean) ? undefined : blockAt(network, number)
}

export const latestBlocks = (network: Network) =>
  askAll(network, 'eth_getBlockByNumber', ['latest', false], replySchema)

/**
 * The newest block that every up-to-date RPC has. If the highest were taken, one RPC could become the only witness by
 * claiming to be ahead. Heads below `floor`, such as the block of the last receipt, are skipped where possible.
 */
export async function headOf(network: Network, now: number, floor = 0): Promise<Block> {
  const { chain } = network
  const [answers, isDevelopment] = await Promise.all([latestBlocks(network), isDevelopmentNode(network)])
  requireTrueHeaders(chain, answers, isDevelopment)
  const heads = valuesOf(answers)
    .map(({ block }) => block)
    .sort((a, b) => a.number - b.number)
  const newest = Math.max(...heads.map(({ timestamp }) => timestamp))
  const reference = isDevelopment ? 0 : Math.min(newest, now)
  const upToDate = heads.filter(({ timestamp }) => timestamp >= reference - maxLagSeconds)
  const head = upToDate.find(({ number }) => number >= floor) ?? upToDate[0]
  if (!head) throw unavailable(chain, 'the latest block', answers)
  if (!isDevelopment && (upToDate.at(-1)?.number ?? 0) - (upToDate[0]?.number ?? 0) > maxLagBlocks) {
    const said = mapAnswers(answers, ({ block }) => `Its latest block is ${block.number}.`)
    throw conflict(`The RPCs of ${chain.name} are too many blocks apart to be on one chain.`, said)
  }
  // Every RPC may have answered from a backend that is behind, since one of them has given a receipt from `floor`.
  const atFloor = head.number < floor && !isDevelopment && (await blockAt(network, floor))
  if (atFloor) return atFloor
  const atHead = answers.filter((answer) => answer.status === 'ok' && answer.value.block.number === head.number)
  const block = agreedBlock(chain, head.number, atHead, isDevelopment)
  // An RPC that is further ahead must have the same block at this height.
  return heads.some(({ number }) => number > head.number) ? ((await blockAt(network, head.number)) ?? block) : block
}

/** The age of each RPC's latest block, for the details of a refusal. */
export async function describeLag(network: Network, now: number): Promise<Detail[]> {
  const describe = ({ block }: BlockReply) =>
    `Its latest block is ${block.number}, made ${now - block.timestamp} s ago.`
  return detailsOf(mapAnswers(await latestBlocks(network), describe))
}

export const pendingBlocks = (network: Network) =>
  askAll(network, 'eth_getBlockByNumber', ['pending', false], z.object({ timestamp: uint64 }))

/** These chains make blocks at fixed intervals, so any other timestamp would give a simulation away. */
const slotSeconds: Partial<Record<Family, number>> = { ethereum: 12, 'op-stack': 2 }

/** The expected timestamp of the next block. A development node is asked for it, because its clock is often moved. */
export async function nextBlockTime(network: Network, head: Block, now: number): Promise<number> {
  if (!head.isDevelopment) {
    const family = familyOf(network.chain.id)
    const slot = (family && slotSeconds[family]) ?? 1
    return head.timestamp + slot * Math.max(1, Math.ceil((now - head.timestamp) / slot))
  }
  const pending = await pendingBlocks(network)
  return Math.max(head.timestamp + 1, ...valuesOf(pending).map(({ timestamp }) => timestamp))
}

export async function nonceAt(network: Network, account: Address, block: Block): Promise<number> {
  const answers = await askAll(network, 'eth_getTransactionCount', [account, numberToHex(block.number)], uint64)
  return agree(network.chain, `the account's nonce at block ${block.number}`, answers)
}
