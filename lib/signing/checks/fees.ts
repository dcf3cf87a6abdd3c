import { formatGwei } from 'viem'
import { feeRulesOf } from '../../chain/rpc/fees.ts'
import { totalOf } from '../../chain/rpc/rollup-fees.ts'
import { consensusOf } from '../../chain/simulate/consensus.ts'
import { amountOf } from '../../core/action/amount-notation.ts'
import { planExecution } from '../../core/action/execution.ts'
import { effectiveGasPrice, feeCapOf } from '../../core/action/plan.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { changesOf } from '../../core/action/simulation.ts'
import { type EffectFacts, unwrap } from '../facts.ts'

// The parts of check 13 that no simulation shows: what a node asks of a transaction before it will run it.

/** Only an action that a requester bound can fail this. Its fees are hashed, so the wallet cannot raise them. */
export function nodesTakeTip({ effects }: EffectFacts): void {
  if (effects.kind !== 'action' || effects.pinned.isDevelopment) return
  const { floor, isFloorEnforced } = feeRulesOf(effects.chain.id)
  const tip = effects.action.max_priority_fee_per_gas
  if (!isFloorEnforced || tip >= floor) return
  const least = `${formatGwei(floor)} gwei`
  throw new Refusal(
    'SIMULATION_FAILED',
    `The tip is ${formatGwei(tip)} gwei, and the nodes of ${effects.chain.name} take nothing under ${least}. The request must be made again with a tip of at least ${least}.`,
  )
}

/** Each transaction must be affordable in its turn, from what the earlier ones have left or brought in. */
export function rollupFeesAreCovered({ effects }: EffectFacts): void {
  const costs = effects.kind === 'action' && effects.rollupCosts && unwrap(effects.rollupCosts)
  if (!costs) return
  const { action, execution, guard, block } = effects
  const { outcome } = consensusOf(effects.chain, guard?.run?.witnesses ?? effects.witnesses)
  // The check of the guarded transaction gives the cause of its failure.
  if (!outcome.ok) return
  const { simulation, results } = outcome
  const changes = changesOf(simulation, 'native', action.account)
  let { balance } = costs
  for (const [call, transaction] of planExecution(action, execution, block).entries()) {
    const added = totalOf(costs.fees.slice(call, call + 1))
    const missing = transaction.value + transaction.gas * feeCapOf(transaction) + added - balance
    if (missing > 0n) {
      throw new Refusal(
        'SIMULATION_FAILED',
        `The account cannot pay for the value and the network fee, to which ${effects.chain.name} adds ${amountOf(added, 'native')} on top of gas. It needs ${amountOf(missing, 'native')} more.`,
      )
    }
    const gasFee = (results[call]?.gasUsed ?? transaction.gas) * effectiveGasPrice(transaction, block.baseFee)
    balance += (changes[call] ?? 0n) - gasFee - added
  }
}
