import { type Address, maxInt256, maxUint128, maxUint256, minInt256 } from 'viem'
import { stringify } from '../../core/action/json.ts'
import { effectiveGasPrice, feeCapOf, selfTransferGas, type Transaction } from '../../core/action/plan.ts'
import { largest } from '../../core/action/simulation.ts'
import { type Block, timeAfter } from '../rpc/blocks.ts'
import type { Log } from '../rpc/receipts.ts'
import {
  balanceIn,
  balanceQuery,
  type MeasurementPlan,
  measureDraws,
  measureStep,
  planMeasurement,
  queriesOf,
  type Watchlist,
} from './measure.ts'
import { findRevert, invalid, type Outcome, tooLarge } from './outcome.ts'
import { decodeProbe, probeCall, probeOverrides, type Query, queryKey, type Snapshot } from './probe.ts'
import { otherRecords, type TracedRecords } from './records/records.ts'
import { fillGaps, scheduleOf } from './schedule.ts'
import type { CallResult, CallTrace, Invalidity, Run, RunResult, Witness, WitnessCall } from './witness.ts'

/** `account` sends the transactions. It need not be the account that is measured. */
export type SimulationInput = {
  block: Block
  account: Address
  transactions: Transaction[]
  overrides?: Run['overrides']
}
export type GasRun = { block: Block; calls: WitnessCall[] }

/** Only the wallet's own EVM gives `records`, and only for calls that succeed. */
export type WitnessResult =
  | { kind: 'answered'; outcome: Outcome; proven?: boolean; records?: TracedRecords }
  | Extract<RunResult, { cause: string }>

/** Runs calls on one witness and measures their effects. It caches its last run, so it serves one operation only. */
export type Simulator = Witness & {
  /** Runs the calls without fees or probes, to learn how much gas they need. */
  measureGas(gasRun: GasRun): Promise<WitnessResult>
  /** Runs the transactions with a probe before and after each, to learn what they move and grant. */
  simulate(input: SimulationInput, watchlist: Watchlist): Promise<WitnessResult>
}

/** The calls' results, with a snapshot before the first and after each. `traces` are of probes and calls in turn. */
type ProbedRun = { results: CallResult[]; snapshots: Snapshot[]; traces: (CallTrace | undefined)[]; proven?: boolean }

const answered = (outcome: Outcome): WitnessResult => ({ kind: 'answered', outcome })

function witnessResultOf(result: Exclude<RunResult, { kind: 'answered' }>): WitnessResult {
  return result.kind === 'invalid' ? answered(invalid(result.invalidity)) : result
}

async function runWithProbes(
  witness: Witness,
  input: SimulationInput,
  schedule: Query[][],
): Promise<ProbedRun | WitnessResult> {
  const { block, account, transactions } = input
  const calls = schedule.flatMap((queries, at) => {
    const next = transactions[at]
    return [probeCall(block, queries), ...(next ? [{ ...next, from: account, fees: next }] : [])]
  })
  const { coinbase } = block.next ?? {}
  const funded = coinbase?.balance ? { [coinbase.address]: { balance: coinbase.balance } } : {}
  const overrides = { ...probeOverrides(block), ...funded, ...input.overrides }
  const result = await witness.run({
    block,
    time: timeAfter(block),
    calls,
    overrides,
    isTraced: true,
  })
  if (result.kind !== 'answered') return witnessResultOf(result)
  const snapshots = result.results
    .filter((_, index) => index % 2 === 0)
    .flatMap(({ status, returnData }, at) => (status && decodeProbe(schedule[at] ?? [], returnData)) || [])
  if (snapshots.length <= transactions.length)
    return { kind: 'unavailable', cause: 'it could not measure the balances' }
  const results = result.results
    .filter((_, index) => index % 2 === 1)
    // Clients differ on whether a deployment returns its code.
    .map(({ trace: _, ...result }, index) =>
      result.status && !transactions[index]?.to ? { ...result, returnData: '0x' as const } : result,
    )
  return { results, snapshots, traces: result.results.map(({ trace }) => trace), proven: result.proven }
}

/** If a call moves the balance of a payee whom it does not name, a further run reads that balance after every call. */
async function runOnSchedule(witness: Witness, input: SimulationInput, plan: MeasurementPlan) {
  const restless = new Set<string>()
  for (let runs = 0; runs < 3; runs += 1) {
    const run = await runWithProbes(witness, input, scheduleOf(plan, queriesOf(plan), input.transactions, restless))
    if ('kind' in run) return run
    const { snapshots, moved } = fillGaps(run.snapshots)
    if (moved.length === 0) return { ...run, snapshots }
    for (const key of moved) restless.add(key)
  }
  return { kind: 'unavailable', cause: 'other balances moved on each run' } as const
}

const logsOf = (results: CallResult[]) => results.flatMap(({ logs }) => logs)

function outcomeOf({ block, account, transactions }: SimulationInput, watchlist: Watchlist, run: ProbedRun): Outcome {
  const { results, snapshots } = run
  const plan = planMeasurement(watchlist, logsOf(results))
  const gasLimits = transactions.map(({ gas }) => gas)
  const reverted = findRevert(results, gasLimits)
  const steps = []
  const draws = []
  for (const [index, transaction] of transactions.entries()) {
    const [before, after, result] = [snapshots[index], snapshots[index + 1], results[index]]
    if (!before || !after || !result) throw new Error('A trace has fewer results than calls.')
    // Not every client checks the fees and the funds, even when asked to validate.
    const tip = transaction.type === 'eip1559' ? transaction.maxPriorityFeePerGas : 0n
    if (feeCapOf(transaction) < largest([block.baseFee ?? 0n, tip])) return invalid('fee')
    const cost = transaction.value + transaction.gas * feeCapOf(transaction)
    if (plan.holders.includes(account) && balanceIn(before, balanceQuery(account)) < cost) return invalid('funds')
    if (!result.status && reverted) return reverted
    const fee = result.gasUsed * effectiveGasPrice(transaction, block.baseFee)
    steps.push(measureStep(plan, { before, after, logs: result.logs, fee, payer: account }))
    draws.push(measureDraws(plan, before, after))
  }
  const isHuge = steps.some(({ movements }) => movements.some(({ change }) => change > maxInt256 || change < minInt256))
  return isHuge ? tooLarge : { ok: true, simulation: { steps }, results, ...(draws.flat().length > 0 && { draws }) }
}

function recordsOf({ transactions }: SimulationInput, watchlist: Watchlist, run: ProbedRun, outcome: Outcome) {
  if (!outcome.ok) return undefined
  const plan = planMeasurement(watchlist, logsOf(run.results))
  const records = transactions.map((transaction, index) => {
    const [trace, probe] = run.traces.slice(2 * index + 1)
    const [step, result] = [outcome.simulation.steps[index], run.results[index]]
    return (
      trace && probe && step && result && otherRecords(transaction, trace, { plan, step, logs: result.logs, probe })
    )
  })
  return records.every((each) => each !== undefined) ? records : undefined
}

/** Catches gas limits and fees so far out of range that nodes cannot parse them, or give nonstandard errors. */
function obviousInvalidity({ transactions }: SimulationInput): Invalidity | undefined {
  if (transactions.some(({ gas }) => gas < selfTransferGas)) return 'gas'
  const isUnpayable = (each: Transaction) =>
    feeCapOf(each) > maxUint128 || each.value + each.gas * feeCapOf(each) > maxUint256
  return transactions.some(isUnpayable) ? 'funds' : undefined
}

/** All simulators of a panel share `lastGasRun`, so that each knows which logs to expect from the calls. */
export function simulatorOf(witness: Witness, lastGasRun: { logs: Log[] }): Simulator {
  // The logs decide what to measure. Expecting the last logs seen usually saves a run that would only discover them.
  let expectedLogs: Log[] | undefined
  let last: { input: string; run: ProbedRun } | undefined

  async function probedRunFor(input: SimulationInput, watchlist: Watchlist): Promise<ProbedRun | WitnessResult> {
    // The first run may reveal more to measure. If the second does too, the probes are changing what the calls log.
    for (let runs = 0; ; runs += 1) {
      const plan = planMeasurement(watchlist, expectedLogs ?? lastGasRun.logs)
      const queries = queriesOf(plan)
      const known = last?.input === stringify(input) ? last.run : undefined
      if (known && queries.every((query) => known.snapshots[0]?.has(queryKey(query)))) return known
      if (runs === 2) return { kind: 'unavailable', cause: 'the calls logged something new on each run' }
      const run = await runOnSchedule(witness, input, plan)
      if ('kind' in run) return run
      last = { input: stringify(input), run }
      expectedLogs = logsOf(run.results)
    }
  }

  async function measureGas({ block, calls }: GasRun): Promise<WitnessResult> {
    const result = await witness.run({ block, time: timeAfter(block), calls, overrides: {} })
    if (result.kind !== 'answered') return witnessResultOf(result)
    const { results } = result
    // A run with limits is a trial, which may stop short of some logs.
    if (calls.every(({ gas }) => gas === undefined)) lastGasRun.logs = logsOf(results)
    return answered(findRevert(results, []) ?? { ok: true, simulation: { steps: [] }, results })
  }

  return {
    // An RPC has no state to prefetch, so its default `prefetch` starts the gas run, whose logs show what to measure.
    prefetch: (calls, pinned) => void pinned.then((block) => measureGas({ block, calls })).catch(() => undefined),
    ...witness,
    measureGas,
    async simulate(input, watchlist) {
      const invalidity = obviousInvalidity(input)
      if (invalidity) return answered(invalid(invalidity))
      const run = await probedRunFor(input, watchlist)
      if ('kind' in run) return run
      const outcome = outcomeOf(input, watchlist, run)
      return { kind: 'answered', outcome, proven: run.proven, records: recordsOf(input, watchlist, run, outcome) }
    },
  }
}
