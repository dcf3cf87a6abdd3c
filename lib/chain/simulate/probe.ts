import { type Address, concatHex, getAddress, type Hex, numberToHex, pad, size, slice } from 'viem'
import type { FeeFields } from '../../core/action/plan.ts'
import { smaller } from '../../core/action/simulation.ts'
import type { Block } from '../rpc/blocks.ts'
import { agreedCall, type Network } from '../rpc/network.ts'
import type { Run, WitnessCall } from './witness.ts'

/** A static call to `to`. With empty data, it asks for the native balance of `to` instead. */
export type Query = { to: Address; data: Hex }

/** What each query returned at one moment: its first 96 bytes, or nothing if it failed. */
export type Snapshot = Map<string, Hex>

export const queryKey = ({ to, data }: Query) => to + data

// The probe is a contract that reads balances and allowances, and exists only in a state override. It uses STATICCALL,
// so a token cannot change state while being measured. Its input is a list of 192-byte records (target, data length,
// data). It returns the same records, with each answer's size in the first word and the answer from the third word on.
const probeCode = concatHex([
  '0x3660006000376000', // 00: copy the input to memory; p = 0
  '0x5b803611601357', // 08: if p < the input size, go to 13
  '0x366000f3', // 0f: return the memory
  '0x5b5a620927c011605157', // 13: if under 600,000 gas is left, go to 51: running out of gas must not look like no answer
  '0x806020015180603457', // 1d: if the record has data, go to 34
  '0x508051318160400152', // 26: the answer is BALANCE(target)
  '0x6020604856', // 2f: its size is 32; go to 48
  '0x5b606082604001828185516207a120fa', // 34: STATICCALL the target with 500,000 gas
  '0x3d029050', // 44: the size is the answer's, or 0 on failure
  '0x5b815260c001600856', // 48: store the size; p += 192; go to 08
  '0x5b60006000fd', // 51: revert
])

const recordBytes = 192
const answerBytes = 96

export const probeAddress = getAddress('0x00000000000000000000000000000000c0de51e0')
const probeSender = getAddress('0x00000000000000000000000000000000c0de51e1')
const probeGas = 8_000_000n

export const probeOf = ({ next }: Block) => next?.probe ?? { address: probeAddress, sender: probeSender }

export function probeOverrides(block: Block): Run['overrides'] {
  const { address, sender } = probeOf(block)
  return { [address]: { code: probeCode }, [sender]: { balance: 2n ** 120n } }
}

function encodeProbe(queries: Query[]): Hex {
  return concatHex(
    queries.flatMap(({ to, data }) => [
      pad(to),
      numberToHex(size(data), { size: 32 }),
      pad(data, { dir: 'right', size: recordBytes - 64 }),
    ]),
  ).toLowerCase() as Hex
}

/** Returns undefined unless the output has exactly one record for each query. */
export function decodeProbe(queries: Query[], output: Hex): Snapshot | undefined {
  if (size(output) !== queries.length * recordBytes) return undefined
  return new Map(
    queries.map((query, index) => {
      const start = index * recordBytes
      const length = Math.min(Number(slice(output, start, start + 32)), answerBytes)
      return [queryKey(query), slice(output, start + 64, start + 64 + length)]
    }),
  )
}

/** The probe as one of the calls of a simulation. */
export function probeCall(block: Block, queries: Query[]): WitnessCall {
  const [{ baseFee, gasLimit }, { address, sender }] = [block, probeOf(block)]
  // The probe pays no tip, so that it cannot change any balance that is being measured.
  const fees: FeeFields =
    baseFee === undefined
      ? { type: 'legacy', gasPrice: 0n }
      : { type: 'eip1559', maxFeePerGas: baseFee, maxPriorityFeePerGas: 0n }
  const gas = smaller(probeGas, gasLimit / 3n)
  return { from: sender, to: address, value: 0n, data: encodeProbe(queries), gas, fees }
}

/** Runs the probe in an eth_call at a mined block. The snapshot is undefined if the probe could not run. */
export async function probeAt(network: Network, what: string, queries: Query[], block: number, gas = probeGas) {
  const overrides = { [probeAddress]: { code: probeCode } }
  const call = { to: probeAddress, data: encodeProbe(queries), gas: numberToHex(gas), block, overrides }
  return decodeProbe(queries, await agreedCall(network, what, call))
}
