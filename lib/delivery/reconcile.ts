import { numberToHex } from 'viem'
import { agree, askAll, type Network } from '../chain/rpc/network.ts'
import type { Receipt } from '../chain/rpc/receipts.ts'
import { logsNativeTransfers, measureMined } from '../chain/simulate/mined.ts'
import type { Action } from '../core/action/action.ts'
import { type Bounded, describeBreach, findBreach } from '../core/action/bounds.ts'
import { bytes32 } from '../core/action/primitives.ts'
import type { Simulation, Step } from '../core/action/simulation.ts'
import { z } from '../core/action/zod.ts'
import type { Reconciliation } from '../storage/review.ts'
import { recordEvent, transition } from '../storage/review-transitions.ts'
import { type Sent, updateDelivery } from './status.ts'
import { noteSurprise } from './surprises.ts'

async function isAloneInBlock(network: Network, { blockNumber }: Receipt): Promise<boolean> {
  const block = z.object({ transactions: z.array(bytes32) })
  const answers = await askAll(network, 'eth_getBlockByNumber', [numberToHex(blockNumber), false], block)
  return agree(network.chain, `block ${blockNumber}`, answers).transactions.length === 1
}

/** Without logs of native transfers, a transaction's cannot be told apart from those of the others in its block. */
const showsNativeChanges = async (network: Network, receipt: Receipt) =>
  (await logsNativeTransfers(network, receipt)) || isAloneInBlock(network, receipt)

async function verdictOf(
  network: Network,
  action: Action & Bounded,
  actual: Simulation,
  mined: Receipt[],
): Promise<Reconciliation> {
  // The receipts that a batch promises are due only after its last call.
  const isWhole = mined.length === action.calls.length
  const bounds = { ...action, receive_min: isWhole ? action.receive_min : [] }
  const breach = findBreach(bounds, actual)
  if (!breach) return { verdict: 'within' }
  const shown = await Promise.all(mined.map((receipt) => showsNativeChanges(network, receipt)))
  if (breach.asset !== 'native' || shown.every(Boolean))
    return { verdict: 'outside', difference: describeBreach(breach) }
  const tokensOnly = ({ movements, grants }: Step) => ({
    grants,
    movements: movements.filter(({ asset }) => asset !== 'native'),
  })
  const receive_min = bounds.receive_min.filter(({ asset }) => asset !== 'native')
  const certain = findBreach({ ...bounds, receive_min }, { steps: actual.steps.map(tokensOnly) })
  // A payee's balance moves for many reasons. The account's own falls only by what the account sends.
  const isOwn = breach.party === action.account
  return { verdict: certain || isOwn ? 'outside' : 'unclear', difference: describeBreach(certain ?? breach) }
}

/** Compares what the successful transactions of a settled action did with its approved bounds. */
export async function reconcile(network: Network, review: Sent, action: Action, mined: Receipt[]): Promise<void> {
  if (review.reconciliation || mined.length === 0) return
  const known = review.delivery.transactions.map(({ effects }) => effects)
  const steps = await Promise.all(
    mined.map((receipt, call) => known[call] ?? measureMined(network, action, receipt, action.calls[call])),
  )
  const reconciliation = await verdictOf(network, { ...action, debt_max: review.debt_max }, { steps }, mined)
  const details = { ...reconciliation, actual: { steps } }
  await updateDelivery(review.id, async (writer, current) => {
    if (current.state === 'failed')
      await recordEvent(writer, { ...current, reconciliation }, 'partly_reconciled', details)
    if (current.state !== 'confirmed') return
    await transition(writer, current, { ...current, state: 'reconciled', reconciliation }, details)
  })
  if (reconciliation.verdict === 'outside') await noteSurprise(review.id, 'outside_bounds')
}
