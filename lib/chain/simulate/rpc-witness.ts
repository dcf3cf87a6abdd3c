import { numberToHex, zeroAddress, zeroHash } from 'viem'
import type { FeeFields } from '../../core/action/plan.ts'
import { bytes, uint64, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import type { Endpoint } from '../rpc/endpoint.ts'
import { logSchema } from '../rpc/receipts.ts'
import { describeFailure, type Reply, readReply } from '../rpc/reply.ts'
import type { Invalidity, Run, RunResult, Witness } from './witness.ts'

const callResult = z
  .object({
    status: uint64,
    returnData: bytes,
    gasUsed: uint256,
    logs: z.array(logSchema).nullish(),
    error: z.object({ data: bytes.optional().catch(undefined) }).nullish(),
  })
  .transform(({ status, returnData, gasUsed, logs, error }) => ({
    status: status === 1,
    // geth leaves returnData empty on a revert, and puts the reason in the error.
    returnData: error?.data ?? returnData,
    logs: logs ?? [],
    gasUsed,
  }))

const simulatedBlocks = z.tuple([z.object({ calls: z.array(callResult) })])

const quantity = (value: bigint | number | undefined) => (value === undefined ? undefined : numberToHex(value))

function feeParams(fees: FeeFields | undefined) {
  if (fees?.type !== 'eip1559') return { gasPrice: quantity(fees?.gasPrice) }
  return { maxFeePerGas: quantity(fees.maxFeePerGas), maxPriorityFeePerGas: quantity(fees.maxPriorityFeePerGas) }
}

function toParams({ block, time, calls, overrides }: Run) {
  // BASEFEE and GASPRICE have their real values only with validation on, which requires every call to pay fees.
  const validation = calls.every(({ fees }) => fees)
  const blockOverrides = {
    number: quantity(block.number + 1),
    time: quantity(time),
    gasLimit: quantity(block.gasLimit),
    baseFeePerGas: validation ? quantity(block.baseFee) : undefined,
    feeRecipient: block.next?.coinbase?.address ?? zeroAddress,
    prevRandao: block.next?.prevRandao ?? zeroHash,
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
    const results = read.value[0].calls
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

export function rpcWitness({ name, request }: Endpoint): Witness {
  return { name, run: async (run) => toRunResult(await request('eth_simulateV1', toParams(run)), run.calls.length) }
}
