import type { ChainContext } from '../chain/bind/context.ts'
import type { Block } from '../chain/rpc/blocks.ts'
import { reportOf, type WitnessReport } from '../chain/simulate/consensus.ts'
import type { Simulator, WitnessResult } from '../chain/simulate/simulator.ts'
import type { DecodeContext, Reading } from '../core/decode/reading.ts'
import type { BlockSeen, DecoderUsed, Trace } from '../storage/journal/entry.ts'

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

export function noteReadings(context: { trace: Trace; readings?: Reading[] }, readings: Reading[]): void {
  context.readings = readings
  context.trace.decoders = decodersOf(readings)
}

/** Keeps each witness's latest answer, whether or not the panel then agrees, and what each token said of itself. */
export function tracingWitnesses(context: ChainContext, trace: Trace): ChainContext {
  function note(witness: string, result: WitnessResult): WitnessResult {
    const others = (trace.witnesses ?? []).filter((each) => each.witness !== witness)
    const place = (said: WitnessReport) => context.panel.simulators.findIndex(({ name }) => name === said.witness)
    trace.witnesses = [...others, reportOf(witness, result)].sort((a, b) => place(a) - place(b))
    return result
  }
  const traced = (simulator: Simulator): Simulator => ({
    ...simulator,
    measureGas: async (...asked) => note(simulator.name, await simulator.measureGas(...asked)),
    simulate: async (...asked) => note(simulator.name, await simulator.simulate(...asked)),
  })
  const decodeContextAt = (block: Block): DecodeContext => ({
    ...context.decodeContextAt(block),
    async tokenFacts(contract) {
      const facts = await context.decodeContextAt(block).tokenFacts(contract)
      if (facts.standard !== 'none') trace.tokens = { ...trace.tokens, [contract]: facts }
      return facts
    },
  })
  return { ...context, decodeContextAt, panel: { ...context.panel, simulators: context.panel.simulators.map(traced) } }
}
