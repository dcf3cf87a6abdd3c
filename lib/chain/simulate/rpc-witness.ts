import { numberToHex, zeroAddress, zeroHash } from 'viem'
import type { FeeFields } from '../../core/action/plan.ts'
import { bytes, uint64, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import type { Block } from '../rpc/blocks.ts'
import type { Endpoint } from '../rpc/endpoint.ts'
import { isNitro, sequencer } from '../rpc/nitro.ts'
import { logSchema } from '../rpc/receipts.ts'
import { describeFailure, type Reply, readReply } from '../rpc/reply.ts'
import type { Invalidity, Run, RunResult, Witness } from './witness.ts'

const callResult = z
  .object({
    status: uint64,
    returnData: bytes,
    gasUsed: uint256,
    logs: z.array(logSchema).nullish(),
    error: z.object({ data: bytes.optional().catch(undefined), message: z.string().catch('') }).nullish(),
  })
  .transform(({ status, returnData, gasUsed, logs, error }) => ({
    status: status === 1,
    // geth leaves returnData empty on a revert, and puts the reason in the error.
    returnData: error?.data ?? returnData,
    logs: logs ?? [],
    gasUsed,
    // geth lowers a call's gas to its own cap, 50 million by default, and says so if the call then fails.
    wasCapped: /capped by the RPC/i.test(error?.message ?? ''),
  }))

const simulatedBlocks = z.tuple([z.object({ calls: z.array(callResult) })])

const quantity = (value: bigint | number | undefined) => (value === undefined ? undefined : numberToHex(value))

function feeParams(fees: FeeFields | undefined) {
  if (fees?.type !== 'eip1559') return { gasPrice: quantity(fees?.gasPrice) }
  return { maxFeePerGas: quantity(fees.maxFeePerGas), maxPriorityFeePerGas: quantity(fees.maxPriorityFeePerGas) }
}

function blockFields(chainId: number, block: Block, paysFees: boolean) {
  if (!isNitro(chainId, block)) {
    return {
      baseFeePerGas: paysFees ? quantity(block.baseFee) : undefined,
      feeRecipient: block.next?.coinbase?.address ?? zeroAddress,
      prevRandao: block.next?.prevRandao ?? zeroHash,
    }
  }
  // Nitro reads its ArbOS version from the field that prevRandao overrides, and only if the base fee is not zero. Without
  // a version it lacks PUSH0 and later opcodes. A run without fees leaves out the L1 gas, which is measured separately.
  return { baseFeePerGas: quantity(block.baseFee), feeRecipient: paysFees ? sequencer : zeroAddress }
}

function toParams(chainId: number, { block, time, calls, overrides }: Run) {
  // BASEFEE and GASPRICE have their real values only with validation on, which requires every call to pay fees.
  const validation = calls.every(({ fees }) => fees)
  const blockOverrides = {
    number: quantity(block.number + 1),
    time: quantity(time),
    gasLimit: quantity(block.gasLimit),
    ...blockFields(chainId, block, validation),
  }
  const stateOverrides = Object.fromEntries(
    Object.entries(overrides).map(([address, { balance, code, slots }]) => [
      address,
      { balance: quantity(balance), code, stateDiff: slots },
    ]),
  )
  const requests = calls.map(({ from, to, value, data, gas, fees }) => ({
    from,
    to,
    value: quantity(value),
    input: data,
    gas: quantity(gas),
    ...feeParams(fees),
  }))
  return [{ validation, blockStateCalls: [{ blockOverrides, stateOverrides, calls: requests }] }, block.hash]
}

// The codes come from the execution API. The patterns match clients that return a generic code instead.
const invalidities: readonly [Invalidity, number, RegExp][] = [
  ['funds', -38014, /insufficient funds|lack of funds|OutOfFunds/i],
  ['gas', -38013, /intrinsic gas too low|floor data gas|gas floor|call gas cost.*exceeds/i],
  ['fee', -38012, /less than (block )?base ?fee|priority fee.*(higher|greater) than/i],
  ['block', -38015, /block gas limit|intrinsic gas too high/i],
]

export function toRunResult(reply: Reply, callCount: number): RunResult {
  const read = readReply(reply, simulatedBlocks)
  if (read.status === 'ok') {
    const { calls } = read.value[0]
    if (calls.some(({ wasCapped }) => wasCapped))
      return { kind: 'abstained', cause: 'the calls need more gas than it simulates' }
    const results = calls.map(({ wasCapped, ...result }) => result)
    if (results.length === callCount) return { kind: 'answered', results }
    return { kind: 'unavailable', cause: `it gave ${results.length} results for ${callCount} calls` }
  }
  if (read.status === 'error') {
    const found = invalidities.find(([, code, words]) => read.code === code || words.test(read.message))
    if (found) return { kind: 'invalid', invalidity: found[0] }
    if (read.code === -32601) return { kind: 'abstained', cause: 'it has no eth_simulateV1' }
    if (read.code === -32602) return { kind: 'abstained', cause: describeFailure(read) }
  }
  return { kind: 'unavailable', cause: describeFailure(read) }
}

export function rpcWitness({ name, request }: Endpoint, chainId: number): Witness {
  const run = async (asked: Run) =>
    toRunResult(await request('eth_simulateV1', toParams(chainId, asked)), asked.calls.length)
  return { name, run }
}
