import { Refusal } from '../action/refusal.ts'
import type { Chain } from '../chain/chain.ts'
import { withoutSystemLogs } from '../chain/family.ts'
import type { Network } from '../chain/network.ts'
import { type Examiner, examinerOf, type Finding, type Rehearsal } from './examiner.ts'
import { describeDissent, describeOutcome, essenceOf, type Outcome } from './outcome.ts'
import { rpcWitness } from './rpc-witness.ts'
import type { Witness } from './witness.ts'

/** Every witness of a chain, for one piece of work. */
export type Panel = { chain: Chain; examiners: Examiner[] }

export type Statement = { witness: string; kind: Finding['kind']; said: string; proven?: boolean }

/** What all the witnesses that answered agree on. `absence` is why the wallet's own EVM is not among them. */
export type Consensus = {
  outcome: Outcome
  answered: number
  proven: boolean
  absence?: string
  statements: Statement[]
}

/** What the policy asks of the witnesses. */
export type Quorum = { minWitnesses: number; requireProofs?: boolean }

function withCommonLogs({ id }: Chain, witness: Witness): Witness {
  async function run(...asked: Parameters<Witness['run']>) {
    const testimony = await witness.run(...asked)
    if (testimony.kind !== 'answered') return testimony
    return {
      ...testimony,
      results: testimony.results.map((each) => ({ ...each, logs: withoutSystemLogs(id, each.logs) })),
    }
  }
  return { ...witness, run }
}

export function openPanel({ chain, endpoints }: Network, own?: Witness): Panel {
  const witnesses = [...endpoints.map(rpcWitness), ...(own ? [own] : [])]
  const rehearsed = { logs: [] }
  return { chain, examiners: witnesses.map((witness) => examinerOf(withCommonLogs(chain, witness), rehearsed)) }
}

export function statementOf(witness: string, finding: Finding, describe = describeOutcome): Statement {
  const { kind } = finding
  if (kind === 'answered') return { witness, kind, said: describe(finding.outcome), proven: finding.proven }
  return { witness, kind, said: `${kind === 'abstained' ? 'Abstains' : 'No answer'}: ${finding.cause}` }
}

type Heard = { examiner: Examiner; finding: Finding }

const hear = (examiners: Examiner[], question: (examiner: Examiner) => Promise<Finding>): Promise<Heard[]> =>
  Promise.all(examiners.map(async (examiner) => ({ examiner, finding: await question(examiner) })))

const outcomesOf = (heard: Heard[]) =>
  heard.flatMap(({ finding }) => (finding.kind === 'answered' ? [finding.outcome] : []))

function weigh(
  chain: Chain,
  heard: Heard[],
  { minWitnesses, requireProofs }: Quorum,
  whatMatters: (outcome: Outcome) => unknown,
): Consensus {
  const outcomes = outcomesOf(heard)
  const statementsBy = (describe?: typeof describeOutcome) =>
    heard.map(({ examiner, finding }) => statementOf(examiner.name, finding, describe))
  const detailsOf = (statements: Statement[]) =>
    statements.map(({ witness, said, proven }) => ({
      label: proven === undefined ? witness : `${witness}, on ${proven ? 'proven' : 'unproven'} state`,
      value: said,
    }))
  if (new Set(outcomes.map(whatMatters)).size > 1) {
    const details = detailsOf(statementsBy((outcome) => describeDissent(outcome, outcomes)))
    const message = `The witnesses on ${chain.name} disagree about what this action would do.`
    throw new Refusal('PROVIDER_CONFLICT', message, { details })
  }
  const statements = statementsBy()
  const unavailable = (message: string, rule?: string) =>
    new Refusal('SIMULATION_UNAVAILABLE', message, { rule, details: detailsOf(statements) })
  const [outcome] = outcomes
  if (!outcome) throw unavailable(`No witness on ${chain.name} could simulate this action.`)
  if (outcomes.length < minWitnesses) {
    const message = `The policy needs ${minWitnesses} witnesses to simulate this action, and ${outcomes.length} answered.`
    throw unavailable(message, 'min_witnesses')
  }
  const own = heard.find(({ examiner }) => examiner.isOwn)?.finding
  const proven = own?.kind === 'answered' && own.proven === true
  const absence = own?.kind === 'answered' ? undefined : own?.cause
  if (requireProofs && !proven && outcome.ok) {
    const lack = absence ? "the wallet's own EVM could not run this action" : `no RPC of ${chain.name} proved all of it`
    throw unavailable(`The policy needs a simulation on proven state, and ${lack}.`, 'require_proofs')
  }
  return { outcome, answered: outcomes.length, proven, absence, statements }
}

/** Checks 11 and 12. Disagreement is reported even when too few answered. */
export async function consult(
  { chain, examiners }: Panel,
  quorum: Quorum,
  question: (examiner: Examiner) => Promise<Finding>,
): Promise<Consensus> {
  return weigh(chain, await hear(examiners, question), quorum, essenceOf)
}

/** Only gas is taken from a rehearsal, so the wallet's own EVM is spared it unless no RPC reports a success. */
export async function rehearse({ chain, examiners }: Panel, rehearsal: Rehearsal): Promise<Consensus> {
  const ask = (isOwn: boolean) =>
    hear(
      examiners.filter((each) => Boolean(each.isOwn) === isOwn),
      (each) => each.rehearse(rehearsal),
    )
  const heard = await ask(false)
  const succeeds = outcomesOf(heard).length > 0 && outcomesOf(heard).every(({ ok }) => ok)
  return weigh(chain, succeeds ? heard : [...heard, ...(await ask(true))], { minWitnesses: 1 }, ({ ok }) => ok)
}

/** Check 13. */
export function requireSuccess({ outcome }: Consensus): Extract<Outcome, { ok: true }> {
  if (!outcome.ok) throw new Refusal('SIMULATION_FAILED', outcome.cause)
  return outcome
}
