import { type Action, type Fees, maxFeeOf } from '../action/action.ts'
import { slippageOf } from '../action/bounds.ts'
import { hashSimulation } from '../action/hash.ts'
import type { Proposal } from '../action/proposal.ts'
import { Refusal } from '../action/refusal.ts'
import { largest, smaller, sum } from '../action/simulation.ts'
import { type Sendable, toTransactions } from '../action/transactions.ts'
import type { Block } from '../chain/blocks.ts'
import { dataFeeOf, type Market } from '../chain/fees.ts'
import { requireSuccess } from '../simulate/panel.ts'
import { chooseFees } from './gas.ts'
import { groundwork } from './groundwork.ts'
import { interestOf, simulate, type Workbench } from './workbench.ts'

/** The proposal's `max_fee` does not pay for its gas at today's price. */
export class FeesTooHigh extends Refusal {
  constructor(maxFee: bigint, needed: bigint) {
    super('SIMULATION_FAILED', `The fees now come to ${needed} of native, and max_fee is ${maxFee} of native.`)
  }
}

/** The going fees, or as much of them as `maxFee` pays for. `reserved` is what a rollup charges beyond gas. */
function feesWithin(maxFee: bigint, going: Omit<Sendable, 'chain_id' | 'nonce'>, market: Market, reserved = 0n): Fees {
  if (maxFeeOf(going) + reserved <= maxFee) {
    return { max_fee_per_gas: going.max_fee_per_gas, max_priority_fee_per_gas: going.max_priority_fee_per_gas }
  }
  const gas = sum(going.calls.map(({ gas_limit }) => BigInt(gas_limit)))
  // Below the going price it would wait unmined, and hold up all that the account sends after it.
  if (market.price * gas + reserved > maxFee) throw new FeesTooHigh(maxFee, market.price * gas + reserved)
  const cap = (maxFee - reserved) / largest([gas, 1n])
  return { max_fee_per_gas: cap, max_priority_fee_per_gas: smaller(going.max_priority_fee_per_gas, cap) }
}

type Terms = Pick<Action, 'policy_version' | 'expires_at'>

/** Adds what a proposal leaves open, and changes nothing that it says. The result goes through every check. */
export async function bindProposal(bench: Workbench, block: Block, proposal: Proposal, terms: Terms): Promise<Action> {
  const { network } = bench
  const { max_fee, deadline, calls: proposed, ...lasting } = proposal
  const { account, chain_id } = lasting
  const { readings, nonce, market, gasLimits } = await groundwork(bench, block, account, { calls: proposed })

  const calls = proposed.map((call, index) => ({ ...call, gas_limit: gasLimits[index] ?? 0 }))
  const going = { chain_id, nonce, calls, ...chooseFees(market, { calls }) }
  const dataFee = await dataFeeOf(network, toTransactions(going, block.baseFee), block)
  // Other fees are other bytes, for which a rollup may charge a little more.
  const sendable = { ...going, ...feesWithin(max_fee, going, market, dataFee + dataFee / 8n) }
  const trial = { sendable, interest: interestOf(lasting, readings), block, minWitnesses: 1 }
  const { simulation } = requireSuccess(await simulate(bench, trial))
  return {
    ...lasting,
    ...sendable,
    slippage_bps: slippageOf(lasting, simulation),
    state_block: block.number,
    state_block_hash: block.hash,
    policy_version: terms.policy_version,
    simulation_hash: hashSimulation(simulation),
    expires_at: Math.min(terms.expires_at, deadline),
  }
}
