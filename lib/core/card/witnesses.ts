import type { Row } from './model.ts'
import { formatAmount, textRow } from './values.ts'

/** How many witnesses agreed, and whether state was proven. `ownEvmCause` says why the wallet's EVM gave no answer. */
export type Witnesses = { answered: number; proven: boolean; ownEvmCause?: string }

export function simulationRow(block: number, { answered, proven, ownEvmCause }: Witnesses): Row {
  const agreement = answered === 1 ? '1 witness' : `${answered} witnesses agree`
  const row = textRow(
    'Simulation',
    `block ${formatAmount(block)} · ${agreement} · state ${proven ? 'proven' : 'unproven'}`,
  )
  if (proven) return row
  const text = ownEvmCause
    ? `Countersign's own EVM did not answer: ${ownEvmCause}`
    : "no RPC proved it, so it rests on the RPCs' word"
  return { ...row, remarks: [{ text, tone: 'caution' }] }
}
