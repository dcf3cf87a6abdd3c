import { type Address, getAddress, type Hex, slice } from 'viem'
import type { Call } from '../../core/action/action.ts'
import { contractOf, isFungible, toAsset } from '../../core/action/asset.ts'
import { plainTransferGas } from '../../core/action/plan.ts'
import { bytes32 } from '../../core/action/primitives.ts'
import { changeIn, type Movement, type Step, sortByAsset } from '../../core/action/simulation.ts'
import { z } from '../../core/action/zod.ts'
import { withoutSystemLogs } from '../rpc/chain.ts'
import { agree, askAll, type Network, unavailable } from '../rpc/network.ts'
import { feePaid, logSchema, type Receipt } from '../rpc/receipts.ts'
import { wordOf } from '../rpc/tokens.ts'
import { transferTopic } from './logs.ts'
import { type MeasurementPlan, measureStep, planMeasurement, queriesOf, type Watchlist } from './measure.ts'
import { probeAt } from './probe.ts'

const blockLogs = z.array(logSchema.extend({ transactionHash: bytes32 }))

async function otherTransfers(network: Network, { balances }: MeasurementPlan, receipt: Receipt): Promise<Movement[]> {
  const address = [...new Set(balances.flatMap(({ asset }) => contractOf(asset) ?? []))]
  if (address.length === 0) return []
  const filter = { blockHash: receipt.blockHash, address, topics: [transferTopic] }
  const logs = agree(network.chain, "the block's logs", await askAll(network, 'eth_getLogs', [filter], blockLogs))
  return logs.flatMap(({ address: token, topics: [, from, to], data, transactionHash }) => {
    const amount = wordOf(data)
    if (transactionHash === receipt.transactionHash || !from || !to || amount === undefined) return []
    const moved = (topic: Hex, change: bigint) => ({
      asset: toAsset('erc20', token),
      holder: getAddress(slice(topic, 12)),
      change,
    })
    return [moved(from, -amount), moved(to, amount)]
  })
}

/** A transaction that used 21,000 gas ran no code, so it moved only its value, whatever else its block contains. */
function plainPayment({ account }: Watchlist, { target, value }: Call): Step {
  const moved = (holder: Address, change: bigint) => ({ asset: 'native' as const, holder, change })
  const movements = value === 0n || target === account ? [] : [moved(account, -value), moved(target, value)]
  return { movements: sortByAsset(movements, ({ holder }) => holder), grants: [] }
}

/**
 * Measures a mined transaction by running the probe at its block and at the block before. Token transfers logged by the
 * block's other transactions are subtracted. Their native transfers leave no logs, so those cannot be subtracted.
 */
export async function measureMined(
  network: Network,
  watchlist: Watchlist,
  receipt: Receipt,
  call?: Call,
): Promise<Step> {
  if (call && receipt.gasUsed === plainTransferGas) return plainPayment(watchlist, call)
  const logs = withoutSystemLogs(network.chain.id, receipt.logs)
  const plan = planMeasurement(watchlist, logs)
  async function snapshotAt(block: number) {
    const what = `the balances at block ${block}`
    const snapshot = await probeAt(network, what, queriesOf(plan), block)
    if (!snapshot) throw unavailable(network.chain, what, [])
    return snapshot
  }
  const [before, after] = await Promise.all([snapshotAt(receipt.blockNumber - 1), snapshotAt(receipt.blockNumber)])
  const fee = feePaid(receipt)
  const { movements, grants } = measureStep(plan, { before, after, logs, fee })
  const others = await otherTransfers(network, plan, receipt)
  const own = plan.balances.map(({ asset, holder }) => {
    const changes = (list: Movement[]) => changeIn({ movements: list, grants: [] }, asset, holder)
    return { asset, holder, change: changes(movements) - changes(others) }
  })
  const all = [...own.filter(({ change }) => change !== 0n), ...movements.filter(({ asset }) => !isFungible(asset))]
  return { movements: sortByAsset(all, ({ holder }) => holder), grants }
}
