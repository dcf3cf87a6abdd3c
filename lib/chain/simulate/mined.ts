import type { Address } from 'viem'
import type { Call } from '../../core/action/action.ts'
import { type Asset, contractOf, isFungible, toAsset } from '../../core/action/asset.ts'
import { plainTransferGas } from '../../core/action/plan.ts'
import { bytes32 } from '../../core/action/primitives.ts'
import { changeIn, type Movement, type Step, sortByAsset } from '../../core/action/simulation.ts'
import { z } from '../../core/action/zod.ts'
import { isAmsterdam } from '../rpc/amsterdam.ts'
import { blockAt } from '../rpc/blocks.ts'
import { familyOf, isNativeTransferLog, withoutSystemLogs } from '../rpc/chain.ts'
import { agree, askAll, type Network, unavailable } from '../rpc/network.ts'
import { feePaid, logSchema, type Receipt } from '../rpc/receipts.ts'
import { movementsIn, transferTopic } from './logs.ts'
import { type MeasurementPlan, measureStep, planMeasurement, queriesOf, type Watchlist } from './measure.ts'
import { probeAt, type Snapshot } from './probe.ts'

const blockLogs = z.array(logSchema.extend({ transactionHash: bytes32 }))

async function otherTransfers(network: Network, { balances }: MeasurementPlan, receipt: Receipt): Promise<Movement[]> {
  const address = [...new Set(balances.flatMap(({ asset }) => contractOf(asset) ?? []))]
  if (address.length === 0) return []
  const filter = { blockHash: receipt.blockHash, address, topics: [transferTopic] }
  const logs = agree(network.chain, "the block's logs", await askAll(network, 'eth_getLogs', [filter], blockLogs))
  return logs
    .filter(({ transactionHash }) => transactionHash !== receipt.transactionHash)
    .flatMap((log) => movementsIn(toAsset('erc20', log.address), log))
}

/** Whether the receipt logs every native transfer of its transaction, as it does under Amsterdam (EIP-7708). */
export async function logsNativeTransfers(network: Network, receipt: Receipt): Promise<boolean> {
  if (receipt.logs.some(isNativeTransferLog)) return true
  const block = await blockAt(network, receipt.blockNumber)
  if (!block) throw unavailable(network.chain, `block ${receipt.blockNumber}`, [])
  // Another chain may take Amsterdam's header without these logs.
  return isAmsterdam(block) && (block.isDevelopment === true || familyOf(network.chain.id) === 'ethereum')
}

/** Before Amsterdam, a transaction that used 21,000 gas ran no code, so it moved only its value. */
function plainPayment({ account }: Watchlist, { target, value }: Call): Step {
  const moved = (holder: Address, change: bigint) => ({ asset: 'native' as const, holder, change })
  const movements = value === 0n || target === account ? [] : [moved(account, -value), moved(target, value)]
  return { movements: sortByAsset(movements, ({ holder }) => holder), grants: [] }
}

/**
 * Measures a mined transaction by running the probe at its block and at the block before. Token transfers logged by the
 * block's other transactions are subtracted. Native transfers are read from the receipt where it logs them. Before
 * Amsterdam they leave no logs, so those of other transactions cannot be subtracted.
 */
export async function measureMined(
  network: Network,
  watchlist: Watchlist,
  receipt: Receipt,
  call?: Call,
): Promise<Step> {
  // A payment to someone else would be logged, so its receipt shows the fork, and the header is not needed.
  const isPayment = call && call.value > 0n && call.target !== watchlist.account
  const isLogged = isPayment ? receipt.logs.some(isNativeTransferLog) : await logsNativeTransfers(network, receipt)
  if (!isLogged && call && receipt.gasUsed === plainTransferGas) return plainPayment(watchlist, call)
  const logs = withoutSystemLogs(network.chain.id, receipt.logs)
  const plan = planMeasurement(watchlist, logs)
  const isFromLogs = (asset: Asset) => isLogged && asset === 'native'
  const queries = queriesOf({ ...plan, balances: plan.balances.filter(({ asset }) => !isFromLogs(asset)) })
  async function snapshotAt(block: number): Promise<Snapshot> {
    if (queries.length === 0) return new Map()
    return probeAt(network, `the balances at block ${block}`, queries, block)
  }
  const [before, after] = await Promise.all([snapshotAt(receipt.blockNumber - 1), snapshotAt(receipt.blockNumber)])
  const fee = feePaid(receipt)
  const { movements, grants } = measureStep(plan, { before, after, logs, fee })
  const others = await otherTransfers(network, plan, receipt)
  const logged = receipt.logs.filter(isNativeTransferLog).flatMap((log) => movementsIn('native', log))
  const own = plan.balances.map(({ asset, holder }) => {
    const changes = (list: Movement[]) => changeIn({ movements: list, grants: [] }, asset, holder)
    return { asset, holder, change: isFromLogs(asset) ? changes(logged) : changes(movements) - changes(others) }
  })
  const all = [...own.filter(({ change }) => change !== 0n), ...movements.filter(({ asset }) => !isFungible(asset))]
  return { movements: sortByAsset(all, ({ holder }) => holder), grants }
}
