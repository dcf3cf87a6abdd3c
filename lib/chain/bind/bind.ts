import type { Address, Hex } from 'viem'
import { type Action, type Bounds, type Fees, maxFeeOf } from '../../core/action/action.ts'
import { amountOf } from '../../core/action/amount-notation.ts'
import { describeBreach, findBreach, maxLeewayBps, slippageOf } from '../../core/action/bounds.ts'
import { hashSimulation } from '../../core/action/hash.ts'
import { planSequential, type Sendable } from '../../core/action/plan.ts'
import type { Proposal } from '../../core/action/proposal.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { largest, smaller, sum } from '../../core/action/simulation.ts'
import { evidenceFrom } from '../../core/decode/fit.ts'
import { type Evidence, namedBy } from '../../core/decode/limits.ts'
import { type Block, nonceAt } from '../rpc/blocks.ts'
import { type Market, marketAt } from '../rpc/fees.ts'
import { dataFeeOf } from '../rpc/rollup-fees.ts'
import { type Consensus, requireSuccess } from '../simulate/consensus.ts'
import type { Watchlist } from '../simulate/measure.ts'
import { deriveBounds } from './bounds.ts'
import { type ChainContext, decodeCalls, simulate, watchlistOf } from './context.ts'
import { findDebts } from './debts.ts'
import type { Draft, DraftCall } from './draft.ts'
import { chooseFees, type GasTerms, gasChoices } from './fees.ts'
import { type GasPlan, planGas } from './gas.ts'
import { tightened } from './tighten.ts'

type BindOptions = Pick<Action, 'intent_id' | 'requester' | 'account' | 'policy_version' | 'expires_at'> & {
  maxSlippageBps: number
  /** Set if the guard will enforce the bounds. */
  mayTighten?: boolean
  /** The bounds of the guarded transaction that this speeds up, which it keeps. */
  kept?: Bounds
  /** Lets a builder, which knows what each call is for, revise the bounds that the simulation suggests. */
  adjust?(bounds: Bounds, evidence: Evidence): Bounds
}

/** Decodes the calls and reads the nonce, gas price and gas limits, all of which a simulation needs. */
async function readBindingInputs(context: ChainContext, block: Block, account: Address, draft: Draft) {
  const { network } = context
  const decoding = decodeCalls(context, block, account, draft.calls, draft.nonce)
  // Decoding may look a contract up, and only then are the names of its errors known.
  const errorsFor = (selector: Hex) => decoding.then(() => context.library?.errorsFor?.(selector) ?? [])
  const estimating = Promise.all([
    nonceAt(network, account, block),
    marketAt(network, block),
    planGas({ ...context, library: { errorsFor }, block, account }, draft.calls),
  ])
  // Both run at once, but a decoding error is thrown first, because check 10 (opaque call) precedes check 13 (revert).
  await Promise.allSettled([decoding, estimating])
  const readings = await decoding
  const [mined, market, gas] = await estimating
  return { readings, nonce: draft.nonce ?? mined, market, gas }
}

/** Simulates each choice until one succeeds. If none does, the result is the last one's, which has the wallet's gas. */
async function firstThatWorks(context: ChainContext, block: Block, watchlist: Watchlist, choices: Sendable[]) {
  for (const sendable of choices) {
    // The review needs the L1 data fee later. Requesting it here lets it share the simulation's round trip.
    dataFeeOf(context.network, planSequential(sendable, block).transactions, block).catch(() => undefined)
    const consensus = await simulate(context, { sendable, watchlist, block, minWitnesses: 1 })
    if (consensus.outcome.ok || sendable === choices.at(-1)) return { sendable, consensus }
  }
  throw new Error('There is no gas limit or fee to try.')
}

/** Makes an attempt with the wallet's gas limits, and one more with higher limits if those fall short. */
async function withEnoughGas(
  gas: GasPlan,
  attempt: (limits: number[]) => Promise<{ sendable: Sendable; consensus: Consensus }>,
) {
  const first = await attempt(gas.limits)
  const hasOwnLimit = first.sendable.calls.some(({ gas_limit }, index) => gas_limit === gas.limits[index])
  const raised = hasOwnLimit ? await gas.raise(first.consensus.outcome) : undefined
  const { sendable, consensus } = raised ? await attempt(raised) : first
  return { sendable, outcome: requireSuccess(consensus) }
}

function withoutLimitsBelow(floors: number[], draft: Draft): Draft {
  const isTooLow = ({ gas_limit = 0 }: DraftCall, index: number) => gas_limit < (floors[index] ?? 0)
  return {
    ...draft,
    calls: draft.calls.map((call, at) => (isTooLow(call, at) ? { ...call, gas_limit: undefined } : call)),
  }
}

/** Turns calls into an action by adding a nonce, gas, fees and bounds. The action must still pass every check. */
export async function bind(context: ChainContext, block: Block, draft: Draft, options: BindOptions): Promise<Action> {
  const { network } = context
  const { maxSlippageBps, mayTighten, kept, adjust, account, ...identity } = options
  const { readings, nonce, market, gas } = await readBindingInputs(context, block, account, draft)

  const sendableWith = ({ gasLimits: limits, ...fees }: GasTerms): Sendable => ({
    chain_id: network.chain.id,
    nonce,
    calls: draft.calls.map(({ target, value, calldata }, index) => ({
      target,
      value,
      method: readings[index]?.method ?? '',
      calldata,
      gas_limit: limits[index] ?? 0,
    })),
    ...fees,
  })
  const named = namedBy(readings)
  const choicesWith = (limits: number[]) =>
    gasChoices(block, market, withoutLimitsBelow(gas.floors, draft), limits).map(sendableWith)
  const { sendable, outcome: firstRun } = await withEnoughGas(gas, (limits) =>
    firstThatWorks(context, block, watchlistOf({ account, ...named }, readings), choicesWith(limits)),
  )
  const run = async (watchlist: Watchlist) =>
    requireSuccess(await simulate(context, { sendable, watchlist, block, minWitnesses: 1 }))

  const evidence = evidenceFrom(account, readings, firstRun.simulation, named.receive_min)
  const debts = await findDebts(context.decodeContextAt(block), account, readings, [firstRun.simulation])
  const derived = deriveBounds(
    evidence,
    [account, ...named.receive_min.map(({ recipient }) => recipient)],
    firstRun.results.flatMap(({ logs }) => logs),
    Math.min(maxLeewayBps, maxSlippageBps),
  )
  // A debt is a cost, so it gets a cap and no minimum.
  const loose = { ...derived, receive_min: derived.receive_min.filter(({ asset }) => !debts.includes(asset)) }
  const bounds = kept ?? adjust?.(loose, evidence) ?? (mayTighten ? tightened(loose, evidence, maxSlippageBps) : loose)
  // The simulation hash covers only recipients that have a bound, so the calls are measured again with the final
  // bounds.
  const { simulation } = await run(watchlistOf({ account, ...bounds }, readings))
  const breach = kept && findBreach({ account, ...kept }, simulation, () => 0n)
  if (breach) {
    const message = `It would no longer keep its bounds: ${describeBreach(breach)}. Cancel it, and ask for it again.`
    throw new Refusal('SIMULATION_FAILED', message)
  }
  return {
    ...identity,
    account,
    ...sendable,
    ...bounds,
    quote_id: draft.quote_id ?? '',
    slippage_bps: slippageOf({ account, ...bounds }, simulation),
    state_block: block.number,
    state_block_hash: block.hash,
    simulation_hash: hashSimulation(simulation),
  }
}

/** Thrown when a proposal's `max_fee` does not cover its gas at the current price. */
export class FeesTooHigh extends Refusal {
  constructor(maxFee: bigint, needed: bigint) {
    super(
      'SIMULATION_FAILED',
      `The fees now come to ${amountOf(needed, 'native')}, and max_fee is ${amountOf(maxFee, 'native')}.`,
    )
  }
}

/** Keeps the market fees, or lowers them to fit `maxFee`. `reserved` is set aside for the L1 data fee. */
function feesWithin(maxFee: bigint, priced: Omit<Sendable, 'chain_id' | 'nonce'>, market: Market, reserved = 0n): Fees {
  if (maxFeeOf(priced) + reserved <= maxFee) {
    return { max_fee_per_gas: priced.max_fee_per_gas, max_priority_fee_per_gas: priced.max_priority_fee_per_gas }
  }
  const gas = sum(priced.calls.map(({ gas_limit }) => BigInt(gas_limit)))
  // Below the market price the transaction would stay pending, and block the account's later transactions.
  if (market.price * gas + reserved > maxFee) throw new FeesTooHigh(maxFee, market.price * gas + reserved)
  const cap = (maxFee - reserved) / largest([gas, 1n])
  return { max_fee_per_gas: cap, max_priority_fee_per_gas: smaller(priced.max_priority_fee_per_gas, cap) }
}

/** Fees at which these calls, and what a rollup charges for their data, cost no more than `maxFee`. */
export async function feesToFit(
  { network }: ChainContext,
  block: Block,
  priced: Sendable,
  maxFee: bigint,
): Promise<Fees> {
  const [market, dataFee] = await Promise.all([
    marketAt(network, block),
    dataFeeOf(network, planSequential(priced, block).transactions, block),
  ])
  // Changing the fees changes the transaction's bytes, which can raise the L1 data fee, so an eighth more is reserved.
  return feesWithin(maxFee, priced, market, dataFee + dataFee / 8n)
}

/** Turns a proposal into an action, adding only what it leaves open. The action must still pass every check. */
export async function bindProposal(
  context: ChainContext,
  block: Block,
  proposal: Proposal,
  options: Pick<Action, 'policy_version' | 'expires_at'>,
): Promise<Action> {
  const { max_fee, deadline, calls: proposed, ...fixed } = proposal
  const { account, chain_id } = fixed
  const { readings, nonce, market, gas } = await readBindingInputs(context, block, account, { calls: proposed })

  const { sendable, outcome } = await withEnoughGas(gas, async (limits) => {
    const calls = proposed.map((call, index) => ({ ...call, gas_limit: limits[index] ?? 0 }))
    const priced = { chain_id, nonce, calls, ...chooseFees(market, { calls }) }
    const sendable = { ...priced, ...(await feesToFit(context, block, priced, max_fee)) }
    const request = { sendable, watchlist: watchlistOf(fixed, readings), block, minWitnesses: 1 }
    return { sendable, consensus: await simulate(context, request) }
  })
  const { simulation } = outcome
  return {
    ...fixed,
    ...sendable,
    slippage_bps: slippageOf(fixed, simulation),
    state_block: block.number,
    state_block_hash: block.hash,
    policy_version: options.policy_version,
    simulation_hash: hashSimulation(simulation),
    expires_at: Math.min(options.expires_at, deadline),
  }
}
