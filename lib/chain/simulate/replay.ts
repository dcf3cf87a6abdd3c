import { type Hex, numberToHex } from 'viem'
import { anyCaseAddress, bytes, bytes32, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { type Block, blockAt } from '../rpc/blocks.ts'
import { askAll, type Network, valuesOf } from '../rpc/network.ts'
import type { Receipt } from '../rpc/receipts.ts'
import type { Panel } from './consensus.ts'
import type { WitnessCall } from './witness.ts'

// A receipt does not hold what its transaction reverted with. That is found here for display, and decides nothing.

const contentsSchema = z.object({
  miner: anyCaseAddress,
  mixHash: bytes32.optional(),
  transactions: z.array(z.looseObject({ hash: bytes32 })),
})

/** A mined transaction's `gasPrice` is the price that it paid. */
const callSchema = z
  .object({
    from: anyCaseAddress,
    to: anyCaseAddress.nullish(),
    value: uint256,
    input: bytes,
    gas: uint256,
    gasPrice: uint256,
  })
  .transform(
    ({ to, input, gasPrice, ...call }): WitnessCall => ({
      ...call,
      to: to ?? undefined,
      data: input,
      fees: { type: 'legacy', gasPrice },
    }),
  )

/** The wallet's own EVM would have to fetch the state of every one of them. */
const maxOwnCalls = 8

const traceMs = 2000

/** The result, unless it takes longer than this or fails. */
export const within = <Value>(ms: number, work: Promise<Value>) =>
  Promise.race([work.catch(() => undefined), new Promise<undefined>((resolve) => setTimeout(resolve, ms))])

const unanimous = (outputs: Hex[]) => (new Set(outputs).size === 1 ? outputs[0] : undefined)

async function traced(network: Network, { transactionHash }: Receipt): Promise<Hex | undefined> {
  const params = [transactionHash, { tracer: 'callTracer', tracerConfig: { onlyTopCall: true } }]
  const frame = z.object({ output: bytes }).transform(({ output }) => output)
  return unanimous(valuesOf(await askAll(network, 'debug_traceTransaction', params, frame, { isOptional: true })))
}

async function replayed(network: Network, { simulators }: Panel, mined: Block, receipt: Receipt) {
  const [parent, answers] = await Promise.all([
    blockAt(network, mined.number - 1),
    askAll(network, 'eth_getBlockByNumber', [numberToHex(mined.number), true], contentsSchema),
  ])
  const [contents] = valuesOf(answers)
  const index = contents?.transactions.findIndex(({ hash }) => hash === receipt.transactionHash) ?? -1
  if (!parent || !contents || index < 0) return undefined
  // A rollup's own transactions pay no fee, so no witness would run them.
  const calls = contents.transactions.slice(0, index + 1).flatMap((each) => {
    const call = callSchema.safeParse(each).data
    return call && (each.gasPrice !== '0x0' || !mined.baseFee) ? [call] : []
  })
  const next = { time: mined.timestamp, coinbase: { address: contents.miner }, prevRandao: contents.mixHash }
  const block = { ...parent, baseFee: mined.baseFee, next }
  async function run(calls: WitnessCall[]) {
    const able = simulators.filter(({ isOwn }) => !isOwn || calls.length <= maxOwnCalls)
    const runs = able.map((each) => each.run({ block, time: next.time, calls, overrides: {} }))
    const results = (await Promise.all(runs)).flatMap((each) =>
      each.kind === 'answered' ? each.results.slice(-1) : [],
    )
    // Without all that came before it, a run may fail for another cause. It would then not use the very same gas.
    const faithful = results.filter(({ gasUsed }) => calls.length > index || gasUsed === receipt.gasUsed)
    return unanimous(faithful.flatMap(({ status, returnData }) => (status ? [] : [returnData])))
  }
  return (await run(calls)) ?? (calls.length > 1 ? run(calls.slice(-1)) : undefined)
}

/** What a transaction of the block `mined` reverted with: by an RPC's trace, or else by running it as that block did. */
export const revertDataOf = async (network: Network, panel: Panel, mined: Block, receipt: Receipt) =>
  (await within(traceMs, traced(network, receipt))) ?? replayed(network, panel, mined, receipt)
