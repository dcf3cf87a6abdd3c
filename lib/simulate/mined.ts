import { numberToHex } from 'viem'
import type { Step } from '../action/simulation.ts'
import { agreedCall } from '../chain/calls.ts'
import { type Network, unavailable } from '../chain/network.ts'
import type { Receipt } from '../chain/receipts.ts'
import { type Interest, measureStep, planOf, queriesOf } from './measure.ts'
import { decodeProbe, encodeProbe, probeAddress, probeGas, probeOverrides } from './probe.ts'

/**
 * What a mined transaction did, read as a simulated one is. The readings are of its block and the
 * one before, so whatever else that block did to the same balances is counted with it.
 */
export async function measureMined(network: Network, interest: Interest, receipt: Receipt): Promise<Step> {
  const plan = planOf(interest, receipt.logs)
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
  return measureStep(plan, { before, after, logs: receipt.logs, fee })
}
