import { type Address, numberToHex } from 'viem'
import { maxTransactionGas, plainTransferGas, selfTransferGas } from '../../core/action/plan.ts'
import { uint256 } from '../../core/action/primitives.ts'
import { largest, smaller } from '../../core/action/simulation.ts'
import type { ErrorLibrary } from '../../core/decode/revert.ts'
import { isAmsterdam, isAmsterdamDue, stateGas } from '../rpc/amsterdam.ts'
import type { Block } from '../rpc/blocks.ts'
import { familyOf } from '../rpc/chain.ts'
import { lowerMedian } from '../rpc/fees.ts'
import { askAll, type Network, valuesOf } from '../rpc/network.ts'
import { l1GasOf } from '../rpc/nitro.ts'
import { consensusOf, measureGas, outcomesOf, requireSuccess } from '../simulate/consensus.ts'
import { transferTopic } from '../simulate/logs.ts'
import { type Outcome, withErrorNamed } from '../simulate/outcome.ts'
import type { CallResult, WitnessCall } from '../simulate/witness.ts'
import type { ChainContext } from './context.ts'
import { type DraftCall, witnessCalls } from './draft.ts'
import { roundUp } from './fees.ts'
import { searchGas } from './gas-search.ts'

// A limit is first worked out from a run with unlimited gas. The simulation for the card then tests it, so a search for
// a higher one, which takes many runs, is needed only for a call that fails that test.

type GasContext = Pick<ChainContext, 'network' | 'panel'> & { library?: ErrorLibrary; block: Block; account: Address }

/** What one call did with unlimited gas. `estimate` is zero unless an RPC was asked for one. */
type Measured = Pick<CallResult, 'gasUsed' | 'logs'> & { call: WitnessCall; l1Gas: bigint; estimate: bigint }

/** What a call costs if it has no calldata and runs no code. Under Amsterdam, its payee may be a new account. */
function plainCosts(block: Block, { from, to, value }: WitnessCall): bigint[] {
  if (!isAmsterdam(block)) return [plainTransferGas]
  if (to === from) return [selfTransferGas]
  return value === 0n ? [15_000n] : [plainTransferGas, plainTransferGas + stateGas.account]
}

/** A plain payment needs no room. Its payee cannot become a new account again, since spending raises its nonce. */
const isPlain = (block: Block, { call, gasUsed }: Measured) =>
  call.data === '0x' && plainCosts(block, call).includes(gasUsed)

const maxSpareSlots = 8

/**
 * Room for a new slot for each balance that the call adds to. The balance may be empty by the time that the call is
 * mined, or the call may fill it and empty it again, which gas used does not show.
 */
function stateRoom(block: Block, { logs }: Measured): bigint {
  if (!isAmsterdam(block)) return 0n
  const credits = logs.filter(({ topics }) => topics[0] === transferTopic)
  const balances = new Set(credits.map(({ address, topics }) => address + topics[2]))
  return stateGas.slot * BigInt(Math.min(Math.max(balances.size, 1), maxSpareSlots))
}

/** Gas used can rise, and it omits refunds (up to a fifth) and the 64th that each call withholds. */
const withMargin = (gas: bigint) => gas + smaller(gas, maxTransactionGas) / 2n

/** The price of L1 gas moves between the card and the block. */
const l1Room = (l1Gas: bigint) => (l1Gas * 3n) / 2n

/** A transaction that is signed this long before Amsterdam may be mined under it, at up to ten times the gas. */
const forkNotice = { seconds: 3600, factor: 10n }

/** No room is added above this. Under Amsterdam, the cap of 2^24 leaves out the gas for new state. */
function ceilingOf(block: Block): bigint {
  if (isAmsterdam(block)) return (block.gasLimit * 9n) / 10n
  return smaller(block.gasLimit / 2n, maxTransactionGas)
}

/** The limit for a call that is known to need `needed`. */
function limitFor({ network, block }: GasContext, measured: Measured, needed: bigint): bigint {
  const isExact = isPlain(block, measured) && needed === measured.gasUsed
  const running = isExact ? needed : roundUp(withMargin(needed) + stateRoom(block, measured))
  const isForkNear = isAmsterdamDue(network.chain.id, block, block.timestamp + forkNotice.seconds)
  const padded = smaller(largest([running, isForkNear ? needed * forkNotice.factor : 0n]), ceilingOf(block))
  const wanted = largest([largest([needed, padded]) + l1Room(measured.l1Gas), measured.estimate])
  // The limit is capped, or an RPC could make the wallet's own EVM abstain by reporting more gas than it runs.
  return block.isDevelopment ? wanted : smaller(wanted, isAmsterdam(block) ? block.gasLimit : maxTransactionGas)
}

/** A node cannot estimate a call that depends on an earlier call, so a missing estimate is not an error. */
async function estimateOf({ network, block }: GasContext, call: WitnessCall): Promise<bigint> {
  const params = [{ ...call, value: numberToHex(call.value) }, numberToHex(block.number)]
  return lowerMedian(valuesOf(await askAll(network, 'eth_estimateGas', params, uint256))) ?? 0n
}

/** The own EVM has Ethereum's prices. Hardhat has Amsterdam's header without them, and two families have their own. */
const hasOwnPrices = ({ network, block }: GasContext) =>
  block.isDevelopment || ['arbitrum', 'polygon'].includes(familyOf(network.chain.id) ?? '')

async function measure(context: GasContext, calls: WitnessCall[]): Promise<Measured[]> {
  const { network, panel, library, block } = context
  const [answers, l1Gas] = await Promise.all([
    measureGas(panel, { block, calls }),
    Promise.all(calls.map((call) => l1GasOf(network, block, call))),
  ])
  const consensus = consensusOf(network.chain, answers)
  const { results } = requireSuccess({ ...consensus, outcome: await withErrorNamed(consensus.outcome, library) })
  const runs = outcomesOf(answers).flatMap((outcome) => (outcome.ok ? [outcome.results] : []))
  const needsEstimate = hasOwnPrices(context) && outcomesOf(answers.filter(({ isOwn }) => !isOwn)).length === 0
  return Promise.all(
    calls.map(async (call, index) => ({
      call,
      logs: results[index]?.logs ?? [],
      gasUsed: lowerMedian(runs.flatMap((run) => run[index]?.gasUsed ?? [])) ?? 0n,
      l1Gas: l1Gas[index] ?? 0n,
      estimate: needsEstimate ? await estimateOf(context, call) : 0n,
    })),
  )
}

export type GasPlan = {
  /** The wallet's own limit for each call. */
  limits: number[]
  /** A requester's limit below this fails for want of L1 gas, which the wallet's own EVM does not charge. */
  floors: number[]
  /** Given the simulation at `limits`, finds higher ones if a call lacks gas or has too little to spare. */
  raise(simulated: Outcome): Promise<number[] | undefined>
}

export async function planGas(context: GasContext, drafts: DraftCall[]): Promise<GasPlan> {
  const { panel, block, account } = context
  const measured = await measure(context, witnessCalls(account, drafts))
  const limitOf = (each: Measured) => limitFor(context, each, each.gasUsed)
  const spareOf = (each: Measured) => (isAmsterdam(block) && !isPlain(block, each) ? stateGas.slot : 0n)

  async function raise(simulated: Outcome) {
    // A contract may catch an inner call that ran out of gas, and then only the missing logs show it.
    const isWhole = simulated.ok && simulated.results.every(({ logs }, at) => logs.length === measured[at]?.logs.length)
    if (isWhole && measured.every((each) => spareOf(each) === 0n)) return undefined
    const trials = measured.map((each) => ({
      call: each.call,
      logCount: each.logs.length,
      gas: largest([each.gasUsed, limitOf(each) - l1Room(each.l1Gas) - spareOf(each)]),
    }))
    // Limits that work are checked for room only by the wallet's own EVM, which costs no call to an RPC.
    const needs = await searchGas(panel, block, trials, { ceiling: ceilingOf(block), mayAskRpcs: !isWhole })
    if (needs.every((need) => need === undefined)) return undefined
    return measured.map((each, at) => Number(limitFor(context, each, needs[at] ?? each.gasUsed)))
  }

  return {
    limits: measured.map((each) => Number(limitOf(each))),
    floors: measured.map(({ gasUsed, l1Gas }) => (l1Gas > 0n ? Number(gasUsed + l1Gas) : 0)),
    raise,
  }
}

/** The limits that the wallet tries first, for working out a fee before there is a card. */
export const chooseGas = async (context: GasContext, drafts: DraftCall[]) => (await planGas(context, drafts)).limits

/** The limit of an empty call from an account without code to itself, which is how a transaction is cancelled. */
export async function cancellationGas(network: Network, block: Block, account: Address): Promise<bigint> {
  const l1Gas = await l1GasOf(network, block, { to: account, data: '0x' })
  return (isAmsterdam(block) ? selfTransferGas : plainTransferGas) + l1Room(l1Gas)
}
