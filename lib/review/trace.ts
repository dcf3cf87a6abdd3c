import type { Workbench } from '../bind/workbench.ts'
import type { Block } from '../chain/blocks.ts'
import type { Reading } from '../decode/reading.ts'
import type { BlockSeen, DecoderUsed, Trace } from '../journal/written.ts'
import type { Examiner, Finding } from '../simulate/examiner.ts'
import { type Statement, statementOf } from '../simulate/panel.ts'

// The trace is filled in as the checks go, so that a refusal can be journalled with all that led to it.

export const blockSeen = ({ number, hash, baseFee }: Block): BlockSeen => ({ number, hash, base_fee: baseFee })

export function decodersOf(readings: Reading[]): DecoderUsed[] {
  return readings.map(({ source, method, target, children }) => ({
    source,
    method,
    target,
    children: decodersOf(children),
  }))
}

/** Keeps each witness's latest answer, whether or not the panel then agrees. */
export function overheard(bench: Workbench, trace: Trace): Workbench {
  function note(witness: string, finding: Finding): Finding {
    const others = (trace.witnesses ?? []).filter((each) => each.witness !== witness)
    const place = (said: Statement) => bench.panel.examiners.findIndex(({ name }) => name === said.witness)
    trace.witnesses = [...others, statementOf(witness, finding)].sort((a, b) => place(a) - place(b))
    return finding
  }
  const listenTo = (examiner: Examiner): Examiner => ({
    ...examiner,
    rehearse: async (...asked) => note(examiner.name, await examiner.rehearse(...asked)),
    examine: async (...asked) => note(examiner.name, await examiner.examine(...asked)),
  })
  return { ...bench, panel: { ...bench.panel, examiners: bench.panel.examiners.map(listenTo) } }
}
