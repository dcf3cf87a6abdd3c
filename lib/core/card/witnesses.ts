import type { Row } from './model.ts'
import { textRow } from './values.ts'

/** How many witnesses agreed, and whether state was proven. `ownEvmCause` says why the wallet's EVM gave no answer. */
export type Witnesses = { answered: number; proven: boolean; ownEvmCause?: string }

export function simulationRow({ answered, proven, ownEvmCause }: Witnesses): Row {
  const rpcs = ownEvmCause ? answered : answered - 1
  const who = [...(ownEvmCause ? [] : ['this wallet']), ...(rpcs > 0 ? [`${rpcs} ${rpcs === 1 ? 'RPC' : 'RPCs'}`] : [])]
  const words = `Simulated by ${who.join(' and ')}, on ${proven ? 'proven' : 'unproven'} state`
  const row: Row = { ...textRow('Simulation', words), role: 'simulation' }
  if (proven) return row
  const text = ownEvmCause
    ? `Countersign could not simulate it itself: ${ownEvmCause}`
    : "no RPC proved it, so it rests on the RPCs' word"
  return { ...row, remarks: [{ text, tone: 'caution' }] }
}
