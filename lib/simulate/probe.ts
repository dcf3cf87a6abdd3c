import { type Address, concatHex, getAddress, type Hex, numberToHex, pad, size, slice } from 'viem'
import type { Run } from './witness.ts'

/** A static call, or, with empty data, the native balance of `to`. */
export type Query = { to: Address; data: Hex }

/** What each query returned at one moment: its first 96 bytes, or nothing if it failed. */
export type Snapshot = Map<string, Hex>

export const keyOf = ({ to, data }: Query) => to + data

// The probe exists only in a state override. It reads with STATICCALL, so that a token cannot change
// anything by being measured. Its input is a list of 192-byte records (target, data length, data), and it
// returns the same list with the size of each answer in the first word and the answer from the third.
const probeCode = concatHex([
  '0x3660006000376000', // 00: copy the input to memory; p = 0
  '0x5b803611601357', // 08: if p < the input size, go to 13
  '0x366000f3', // 0f: return the memory
  '0x5b5a620927c011605157', // 13: if under 600,000 gas is left, go to 51: a starved query must not read as no answer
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
export const probeSender = getAddress('0x00000000000000000000000000000000c0de51e1')
export const probeGas = 8_000_000n

export const probeOverrides = {
  [probeAddress]: { code: probeCode },
  [probeSender]: { balance: 2n ** 120n },
} satisfies Run['overrides']

export function encodeProbe(queries: Query[]): Hex {
  return concatHex(
    queries.flatMap(({ to, data }) => [
      pad(to),
      numberToHex(size(data), { size: 32 }),
      pad(data, { dir: 'right', size: recordBytes - 64 }),
    ]),
  ).toLowerCase() as Hex
}

/** Undefined unless there is one record for each query. */
export function decodeProbe(queries: Query[], output: Hex): Snapshot | undefined {
  if (size(output) !== queries.length * recordBytes) return undefined
  return new Map(
    queries.map((query, index) => {
      const start = index * recordBytes
      const length = Math.min(Number(slice(output, start, start + 32)), answerBytes)
      return [keyOf(query), slice(output, start + 64, start + 64 + length)]
    }),
  )
}
