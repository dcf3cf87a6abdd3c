import { type Address, concatHex, getAddress, type Hex, keccak256, numberToHex, pad, size, slice, zeroHash } from 'viem'
import type { FeeFields } from '../../core/action/plan.ts'
import { bytes } from '../../core/action/primitives.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { smaller } from '../../core/action/simulation.ts'
import type { Block } from '../rpc/blocks.ts'
import { type Answer, agree, askAll, type Network } from '../rpc/network.ts'
import type { Run, WitnessCall } from './witness.ts'

/** A static call to `to`. With empty data, it asks for the native balance and the code hash of `to` instead. */
export type Query = { to: Address; data: Hex }

/** What each query returned at one moment: its first 96 bytes, or nothing if it failed. */
export type Snapshot = Map<string, Hex>

export const queryKey = ({ to, data }: Query) => to + data

export const accountQuery = (to: Address): Query => ({ to, data: '0x' })

/** It is zero for an account that does not exist. */
export const codeHashIn = (snapshot: Snapshot, account: Address) =>
  slice(snapshot.get(queryKey(accountQuery(account))) ?? pad('0x', { size: 64 }), 32, 64)

export const hasCodeHash = (hash: Hex) => hash !== zeroHash && hash !== keccak256('0x')

// The probe is a contract that reads balances and allowances, and exists only in a state override. It uses STATICCALL,
// so a token cannot change state while being measured. Its input is a list of 192-byte records (target, data length,
// data). It returns the same records, with each answer's size in the first word and the answer from the third word on.
const probeCode = concatHex([
  '0x3660006000376000', // 00: copy the input to memory; p = 0
  '0x5b803611601357', // 08: if p < the input size, go to 13
  '0x366000f3', // 0f: return the memory
  '0x5b5a620927c011605957', // 13: if under 600,000 gas is left, go to 59: running out of gas must not look like no answer
  '0x806020015180603c57', // 1d: if the record has data, go to 3c
  '0x508051318160400152', // 26: the answer is BALANCE(target)
  '0x80513f8160600152', // 2f: and EXTCODEHASH(target)
  '0x6040605056', // 37: its size is 64; go to 50
  '0x5b606082604001828185516207a120fa', // 3c: STATICCALL the target with 500,000 gas
  '0x3d029050', // 4c: the size is the answer's, or 0 on failure
  '0x5b815260c001600856', // 50: store the size; p += 192; go to 08
  '0x5b60006000fd', // 59: revert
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

const isOutputFor = (queries: Query[], output: Hex) => size(output) === queries.length * recordBytes

/** Returns undefined unless the output has exactly one record for each query. */
export function decodeProbe(queries: Query[], output: Hex): Snapshot | undefined {
  return isOutputFor(queries, output) ? snapshotOf(queries, output) : undefined
}

function snapshotOf(queries: Query[], output: Hex): Snapshot {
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

const ignoresOverride = 'its eth_call ignores a state override'

type ProbeOptions = { gas?: bigint; overrides?: object }

/** Runs the probe in an eth_call at a mined block. An RPC that ignores the override counts as giving no answer. */
export async function askProbe(
  network: Network,
  queries: Query[],
  block: number | { blockHash: Hex },
  { gas = probeGas, overrides }: ProbeOptions = {},
): Promise<Answer<Hex>[]> {
  const call = { to: probeAddress, data: encodeProbe(queries), gas: numberToHex(gas) }
  const at = typeof block === 'number' ? numberToHex(block) : block
  const params = [call, at, { ...overrides, [probeAddress]: { code: probeCode } }]
  return (await askAll(network, 'eth_call', params, bytes)).map((answer) =>
    answer.status === 'ok' && !isOutputFor(queries, answer.value)
      ? { status: 'silent', message: ignoresOverride, from: answer.from }
      : answer,
  )
}

/** The snapshot on which every RPC that ran the probe agrees. */
export function agreedSnapshot({ chain }: Network, what: string, queries: Query[], outputs: Answer<Hex>[]): Snapshot {
  if (outputs.every((output) => output.status === 'silent' && output.message === ignoresOverride)) {
    const message = `The RPCs of ${chain.name} could not read ${what}. They must allow eth_call with a state override.`
    throw new Refusal('SIMULATION_UNAVAILABLE', message)
  }
  return snapshotOf(queries, agree(chain, what, outputs))
}

export async function probeAt(network: Network, what: string, queries: Query[], block: number, gas = probeGas) {
  return agreedSnapshot(network, what, queries, await askProbe(network, queries, block, { gas }))
}
