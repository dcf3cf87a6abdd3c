import { Refusal } from '../../core/action/refusal.ts'
import { type Chain, withoutSystemLogs } from '../rpc/chain.ts'
import type { Network } from '../rpc/network.ts'
import { comparisonKey, describeDifference, describeOutcome, type Outcome } from './outcome.ts'
import { rpcWitness } from './rpc-witness.ts'
import { type GasRun, type Simulator, simulatorOf, type WitnessResult } from './simulator.ts'
import type { Run, Witness } from './witness.ts'

/** One simulator for each witness of a chain, for the duration of one operation. */
export type Panel = { chain: Chain; simulators: Simulator[] }

export type WitnessReport = { witness: string; kind: WitnessResult['kind']; said: string; proven?: boolean }

/** The outcome that all answering witnesses agree on. If the wallet's own EVM did not answer, `ownEvmCause` says why. */
export type Consensus = {
  outcome: Outcome
  answered: number
  proven: boolean
  ownEvmCause?: string
  reports: WitnessReport[]
}

/** The policy's requirements for a simulation. */
export type Quorum = { minWitnesses: number; requireProofs?: boolean }

function ignoringSystemLogs({ id }: Chain, witness: Witness): Witness {
  async function run(request: Run) {
    const result = await witness.run(request)
    if (result.kind !== 'answered') return result
    return { ...result, results: result.results.map((each) => ({ ...each, logs: withoutSystemLogs(id, each.logs) })) }
  }
  return { ...witness, run }
}

export function openPanel({ chain, endpoints }: Network, own?: Witness): Panel {
  const witnesses = [...endpoints.map((endpoint) => rpcWitness(endpoint, chain.id)), ...(own ? [own] : [])]
  const lastGasRun = { logs: [] }
  return { chain, simulators: witnesses.map((witness) => simulatorOf(ignoringSystemLogs(chain, witness), lastGasRun)) }
}

export function reportOf(witness: string, result: WitnessResult, describe = describeOutcome): WitnessReport {
  const { kind } = result
  if (kind === 'answered') return { witness, kind, said: describe(result.outcome), proven: result.proven }
  return { witness, kind, said: `${kind === 'abstained' ? 'Abstains' : 'No answer'}: ${result.cause}` }
}

/** One witness's result, with the witness's name. */
export type WitnessAnswer = { witness: string; isOwn: boolean; result: WitnessResult }

export function askEach(simulators: Simulator[], question: (simulator: Simulator) => Promise<WitnessResult>) {
  const ask = async (simulator: Simulator): Promise<WitnessAnswer> => ({
    witness: simulator.name,
    isOwn: simulator.isOwn === true,
    result: await question(simulator),
  })
  return Promise.all(simulators.map(ask))
}

export const outcomesOf = (answers: WitnessAnswer[]) =>
  answers.flatMap(({ result }) => (result.kind === 'answered' ? [result.outcome] : []))

/** The account's other records, if the wallet's own EVM ran the calls and they succeeded. */
export const tracedRecordsOf = (answers: WitnessAnswer[]) =>
  answers.flatMap(({ result }) => (result.kind === 'answered' && result.records ? [result.records] : []))[0]

const reportsOf = (answers: WitnessAnswer[], describe?: typeof describeOutcome) =>
  answers.map(({ witness, result }) => reportOf(witness, result, describe))

const detailsOf = (reports: WitnessReport[]) =>
  reports.map(({ witness, said, proven }) => ({
    label: proven === undefined ? witness : `${witness}, on ${proven ? 'proven' : 'unproven'} state`,
    value: said,
  }))

const unavailable = (answers: WitnessAnswer[], message: string, rule?: string) =>
  new Refusal('SIMULATION_UNAVAILABLE', message, { rule, details: detailsOf(reportsOf(answers)) })

/** Check 12: all witnesses that answered must agree. `compared` picks the part of an outcome that must be equal. */
export function requireAgreement(
  chain: Chain,
  answers: WitnessAnswer[],
  compared: (outcome: Outcome) => unknown = comparisonKey,
): void {
  const outcomes = outcomesOf(answers)
  if (new Set(outcomes.map(compared)).size <= 1) return
  const details = detailsOf(reportsOf(answers, (outcome) => describeDifference(outcome, outcomes)))
  const message = `The simulations on ${chain.name} disagree about what this action would do.`
  throw new Refusal('PROVIDER_CONFLICT', message, { details })
}

/** Takes the first outcome as that of every witness, so call `requireAgreement` first. */
export function consensusOf(chain: Chain, answers: WitnessAnswer[]): Consensus {
  const outcomes = outcomesOf(answers)
  const [outcome] = outcomes
  if (!outcome) throw unavailable(answers, `This action could not be simulated on ${chain.name}.`)
  const own = answers.find(({ isOwn }) => isOwn)?.result
  const proven = own?.kind === 'answered' && own.proven === true
  const ownEvmCause = own?.kind === 'answered' ? undefined : own?.cause
  return { outcome, answered: outcomes.length, proven, ownEvmCause, reports: reportsOf(answers) }
}

/** Check 11: enough witnesses must have answered, and on proven state if the policy requires it. */
export function requireQuorum(chain: Chain, answers: WitnessAnswer[], { minWitnesses, requireProofs }: Quorum): void {
  const { outcome, answered, proven, ownEvmCause } = consensusOf(chain, answers)
  if (answered < minWitnesses) {
    const message = `The policy needs ${minWitnesses} independent simulations of this action, and ${answered} answered.`
    throw unavailable(answers, message, 'min_witnesses')
  }
  if (requireProofs && !proven && outcome.ok) {
    const lack = ownEvmCause
      ? "the wallet's own EVM could not run this action"
      : `no RPC of ${chain.name} proved all of it`
    throw unavailable(answers, `The policy needs a simulation on proven state, and ${lack}.`, 'require_proofs')
  }
}

/** Requires that the witnesses agree (check 12) and that enough of them answer (check 11). */
export function requireConsensus(chain: Chain, answers: WitnessAnswer[], quorum: Quorum): Consensus {
  requireAgreement(chain, answers)
  requireQuorum(chain, answers, quorum)
  return consensusOf(chain, answers)
}

/** Runs calls to learn their gas use. The wallet's own EVM is slow, so it is skipped if the RPCs report success. */
export async function measureGas({ chain, simulators }: Panel, gasRun: GasRun): Promise<WitnessAnswer[]> {
  const ask = (isOwn: boolean) =>
    askEach(
      simulators.filter((each) => Boolean(each.isOwn) === isOwn),
      (each) => each.measureGas(gasRun),
    )
  const fromRpcs = await ask(false)
  const succeeds = outcomesOf(fromRpcs).length > 0 && outcomesOf(fromRpcs).every(({ ok }) => ok)
  const answers = succeeds ? fromRpcs : [...fromRpcs, ...(await ask(true))]
  requireAgreement(chain, answers, ({ ok }) => ok)
  return answers
}

/** Check 13: every call must succeed. */
export function requireSuccess({ outcome }: Consensus): Extract<Outcome, { ok: true }> {
  if (!outcome.ok) throw new Refusal('SIMULATION_FAILED', outcome.cause, { revert: outcome.revert?.data })
  return outcome
}
