import type { Action } from '../action/action.ts'
import { slippageOf } from '../action/bounds.ts'
import { hashSimulation } from '../action/hash.ts'
import { toTransactions } from '../action/transactions.ts'
import type { Block } from '../chain/blocks.ts'
import { dataFeeOf } from '../chain/fees.ts'
import { namedBy } from '../decode/limits.ts'
import type { Interest } from '../simulate/measure.ts'
import { requireSuccess } from '../simulate/panel.ts'
import { deriveBounds } from './bounds.ts'
import type { Draft } from './draft.ts'
import { chooseFees } from './gas.ts'
import { groundwork } from './groundwork.ts'
import { interestOf, simulate, type Workbench } from './workbench.ts'

export type Terms = Pick<Action, 'intent_id' | 'requester' | 'account' | 'policy_version' | 'expires_at'> & {
  maxSlippageBps: number
}

const maxLeewayBps = 50

/** Makes an action of calls. It decides nothing: the result goes through every check, as any requester's would. */
export async function bind(bench: Workbench, block: Block, draft: Draft, terms: Terms): Promise<Action> {
  const { network } = bench
  const { maxSlippageBps, account, ...identity } = terms
  const { readings, nonce, market, gasLimits } = await groundwork(bench, block, account, draft)

  const sendable = {
    chain_id: network.chain.id,
    nonce,
    calls: draft.calls.map(({ target, value, calldata }, index) => ({
      target,
      value,
      method: readings[index]?.method ?? '',
      calldata,
      gas_limit: gasLimits[index] ?? 0,
    })),
    ...chooseFees(market, draft),
  }
  // The review will ask for this, and asked now it shares the simulation's round trip.
  dataFeeOf(network, toTransactions(sendable, block.baseFee), block).catch(() => undefined)
  const run = async (interest: Interest) =>
    requireSuccess(await simulate(bench, { sendable, interest, block, minWitnesses: 1 }))

  const named = namedBy(readings)
  const survey = await run(interestOf({ account, ...named }, readings))
  const bounds = deriveBounds(
    { account, readings, simulation: survey.simulation },
    [account, ...named.receive_min.map(({ recipient }) => recipient)],
    survey.results.flatMap(({ logs }) => logs),
    Math.min(maxLeewayBps, maxSlippageBps),
  )
  // The hash covers only the recipients that ended up with a bound.
  const { simulation } = await run(interestOf({ account, ...bounds }, readings))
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
