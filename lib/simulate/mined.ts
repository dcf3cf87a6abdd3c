import { type Address, getAddress, type Hex, numberToHex, slice, toEventSelector } from 'viem'
import type { Call } from '../action/action.ts'
import { contractOf, isFungible, toAsset } from '../action/asset.ts'
import { bytes32 } from '../action/primitives.ts'
import { changeIn, type Movement, type Step, sortByAsset } from '../action/simulation.ts'
import { z } from '../action/zod.ts'
import { agreedCall } from '../chain/calls.ts'
import { withoutSystemLogs } from '../chain/family.ts'
import { agree, askAll, type Network, unavailable } from '../chain/network.ts'
import { logSchema, type Receipt } from '../chain/receipts.ts'
import { wordOf } from '../chain/tokens.ts'
import { type Interest, measureStep, type Plan, planOf, queriesOf } from './measure.ts'
import { decodeProbe, encodeProbe, probeAddress, probeGas, probeOverrides } from './probe.ts'

const transferTopic = toEventSelector('Transfer(address,address,uint256)')
const blockLogs = z.array(logSchema.extend({ transactionHash: bytes32 }))

async function othersTransfers(network: Network, { balances }: Plan, receipt: Receipt): Promise<Movement[]> {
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

const plainTransferGas = 21_000n

/** No code ran, so the transaction moved its value and nothing else, whatever shared its block. */
function plainPayment({ account }: Interest, { target, value }: Call): Step {
  const moved = (holder: Address, change: bigint) => ({ asset: 'native' as const, holder, change })
  const movements = value === 0n || target === account ? [] : [moved(account, -value), moved(target, value)]
  return { movements: sortByAsset(movements, ({ holder }) => holder), grants: [] }
}

/**
 * What a mined transaction did, read as a simulated one is. The readings are of its block and the one before.
 * The token transfers that the block's other transactions logged are taken out; their native transfers cannot be.
 */
export async function measureMined(network: Network, interest: Interest, receipt: Receipt, call?: Call): Promise<Step> {
  if (call && receipt.gasUsed === plainTransferGas) return plainPayment(interest, call)
  const logs = withoutSystemLogs(network.chain.id, receipt.logs)
  const plan = planOf(interest, logs)
  const queries = queriesOf(plan)
  const probe = { to: probeAddress, data: encodeProbe(queries), gas: numberToHex(probeGas) }
  const overrides = { [probeAddress]: probeOverrides[probeAddress] }
  async function snapshotAt(block: number) {
    const what = `the balances at block ${block}`
    const snapshot = decodeProbe(queries, await agreedCall(network, what, { ...probe, block, overrides }))
    if (!snapshot) throw unavailable(network.chain, what, [])
    return snapshot
  }
  const [before, after] = await Promise.all([snapshotAt(receipt.blockNumber - 1), snapshotAt(receipt.blockNumber)])
  const fee = receipt.gasUsed * receipt.effectiveGasPrice + receipt.l1Fee
  const { movements, grants } = measureStep(plan, { before, after, logs, fee })
  const others = await othersTransfers(network, plan, receipt)
  const own = plan.balances.map(({ asset, holder }) => {
    const changes = (list: Movement[]) => changeIn({ movements: list, grants: [] }, asset, holder)
    return { asset, holder, change: changes(movements) - changes(others) }
  })
  const all = [...own.filter(({ change }) => change !== 0n), ...movements.filter(({ asset }) => !isFungible(asset))]
  return { movements: sortByAsset(all, ({ holder }) => holder), grants }
}
