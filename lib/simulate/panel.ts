import { type Detail, Refusal } from '../action/refusal.ts'
import type { Chain } from '../chain/chain.ts'
import { conflict, type Network } from '../chain/network.ts'
import { type Examiner, examinerOf, type Finding } from './examiner.ts'
import { describeDissent, describeOutcome, fingerprintOf, type Outcome } from './outcome.ts'
import { rpcWitness } from './rpc-witness.ts'

/** Every witness of a chain, for one piece of work. */
export type Panel = { chain: Chain; examiners: Examiner[] }

export type Statement = { witness: string; kind: Finding['kind']; said: string }

/** What all the witnesses that answered agree on. */
export type Consensus = { outcome: Outcome; answered: number; statements: Statement[] }

export function openPanel({ chain, endpoints }: Network): Panel {
  return { chain, examiners: endpoints.map(rpcWitness).map(examinerOf) }
}

/** Checks 11 and 12. Disagreement is reported even when too few answered. */
export async function consult(
  { chain, examiners }: Panel,
  minWitnesses: number,
  question: (examiner: Examiner) => Promise<Finding>,
): Promise<Consensus> {
  const findings = await Promise.all(examiners.map(async (each) => ({ witness: each.name, ...(await question(each)) })))
  const statements = findings.map((finding) => ({
    witness: finding.witness,
    kind: finding.kind,
    said: finding.kind === 'answered' ? describeOutcome(finding.outcome) : `No answer: ${finding.cause}`,
  }))
  const details: Detail[] = statements.map(({ witness, said }) => ({ label: witness, value: said }))
  const outcomes = findings.flatMap((finding) => (finding.kind === 'answered' ? [finding.outcome] : []))
  if (new Set(outcomes.map(fingerprintOf)).size > 1) {
    const dissents = findings.map((finding) => ({
      label: finding.witness,
      value: finding.kind === 'answered' ? describeDissent(finding.outcome, outcomes) : `No answer: ${finding.cause}`,
    }))
    throw conflict(chain, 'what this action would do', dissents)
  }
  const [outcome] = outcomes
  if (outcome && outcomes.length >= minWitnesses) return { outcome, answered: outcomes.length, statements }
  const message = outcome
    ? `The policy needs ${minWitnesses} witnesses to simulate this action, and ${outcomes.length} answered.`
    : `No RPC of ${chain.name} could simulate this action.`
  throw new Refusal('SIMULATION_UNAVAILABLE', message, { details })
}

/** Check 13. */
export function requireSuccess({ outcome }: Consensus): Extract<Outcome, { ok: true }> {
  if (!outcome.ok) throw new Refusal('SIMULATION_FAILED', outcome.cause)
  return outcome
}
