import { type Address, maxInt256, maxUint128, maxUint256, minInt256 } from 'viem'
import { stringify } from '../action/json.ts'
import { largest, smaller } from '../action/simulation.ts'
import { effectiveGasPrice, type FeeFields, feeCapOf, type Transaction } from '../action/transactions.ts'
import type { Block } from '../chain/blocks.ts'
import type { Log } from '../chain/receipts.ts'
import { balanceIn, type Interest, measureStep, nativeBalance, planOf, queriesOf } from './measure.ts'
import { findRevert, invalid, type Outcome, tooLarge } from './outcome.ts'
import {
  decodeProbe,
  encodeProbe,
  keyOf,
  probeAddress,
  probeGas,
  probeOverrides,
  probeSender,
  type Query,
  type Snapshot,
} from './probe.ts'
import type { CallResult, Invalidity, Testimony, Witness, WitnessCall } from './witness.ts'

export type Scene = { block: Block; time: number; account: Address; transactions: Transaction[] }
export type Rehearsal = { block: Block; calls: WitnessCall[] }

export type Finding = { kind: 'answered'; outcome: Outcome; proven?: boolean } | Extract<Testimony, { cause: string }>

/** Gets findings from one witness, for one piece of work. */
export type Examiner = Omit<Witness, 'run'> & {
  /** Runs calls without fees or measuring, to learn what gas they need. */
  rehearse(rehearsal: Rehearsal): Promise<Finding>
  examine(scene: Scene, interest: Interest): Promise<Finding>
}

/** The calls' results, with a snapshot before the first and after each. */
type Trace = { results: CallResult[]; snapshots: Snapshot[]; proven?: boolean }

const answered = (outcome: Outcome): Finding => ({ kind: 'answered', outcome })

function findingOf(testimony: Exclude<Testimony, { kind: 'answered' }>): Finding {
  return testimony.kind === 'invalid' ? answered(invalid(testimony.invalidity)) : testimony
}

function probeCall({ baseFee, gasLimit }: Block, queries: Query[]): WitnessCall {
  // No tip, so that a probe pays nothing to anyone who is being measured.
  const fees: FeeFields =
    baseFee === undefined
      ? { type: 'legacy', gasPrice: 0n }
      : { type: 'eip1559', maxFeePerGas: baseFee, maxPriorityFeePerGas: 0n }
  const gas = smaller(probeGas, gasLimit / 3n)
  return { from: probeSender, to: probeAddress, value: 0n, data: encodeProbe(queries), gas, fees }
}

async function runTrace(witness: Witness, scene: Scene, queries: Query[]): Promise<Trace | Finding> {
  const { block, time, account, transactions } = scene
  const probe = probeCall(block, queries)
  const calls = transactions.flatMap((transaction) => [{ ...transaction, from: account, fees: transaction }, probe])
  const testimony = await witness.run({ block, time, calls: [probe, ...calls], overrides: probeOverrides })
  if (testimony.kind !== 'answered') return findingOf(testimony)
  const snapshots = testimony.results
    .filter((_, index) => index % 2 === 0)
    .flatMap(({ status, returnData }) => (status && decodeProbe(queries, returnData)) || [])
  if (snapshots.length <= transactions.length)
    return { kind: 'unavailable', cause: 'it could not measure the balances' }
  const results = testimony.results
    .filter((_, index) => index % 2 === 1)
    // Clients differ on whether a deployment returns its code.
    .map((result, index) =>
      result.status && !transactions[index]?.to ? { ...result, returnData: '0x' as const } : result,
    )
  return { results, snapshots, proven: testimony.proven }
}

const logsOf = (results: CallResult[]) => results.flatMap(({ logs }) => logs)

function outcomeOf({ block, account, transactions }: Scene, interest: Interest, trace: Trace): Outcome {
  const { results, snapshots } = trace
  const plan = planOf(interest, logsOf(results))
  const reverted = findRevert(
    results,
    transactions.map(({ gas }) => gas),
  )
  const steps = []
  for (const [index, transaction] of transactions.entries()) {
    const [before, after, result] = [snapshots[index], snapshots[index + 1], results[index]]
    if (!before || !after || !result) throw new Error('A trace has fewer results than calls.')
    // Not every client checks the fees and the funds, even when asked to validate.
    const tip = transaction.type === 'eip1559' ? transaction.maxPriorityFeePerGas : 0n
    if (feeCapOf(transaction) < largest([block.baseFee ?? 0n, tip])) return invalid('fee')
    const cost = transaction.value + transaction.gas * feeCapOf(transaction)
    if (balanceIn(before, nativeBalance(account)) < cost) return invalid('funds')
    if (!result.status && reverted) return reverted
    const fee = result.gasUsed * effectiveGasPrice(transaction, block.baseFee)
    steps.push(measureStep(plan, { before, after, logs: result.logs, fee }))
  }
  const isHuge = steps.some(({ movements }) => movements.some(({ change }) => change > maxInt256 || change < minInt256))
  return isHuge ? tooLarge : { ok: true, simulation: { steps }, results }
}

/** Nodes turn these away in words of their own, or fail to parse them. */
function absurdityIn({ transactions }: Scene): Invalidity | undefined {
  if (transactions.some(({ gas }) => gas < 21_000n)) return 'gas'
  const isUnpayable = (each: Transaction) =>
    feeCapOf(each) > maxUint128 || each.value + each.gas * feeCapOf(each) > maxUint256
  return transactions.some(isUnpayable) ? 'funds' : undefined
}

/** `rehearsed` is shared by a panel: the logs of a rehearsal by any of its witnesses. */
export function examinerOf(witness: Witness, rehearsed: { logs: Log[] }): Examiner {
  // What to measure depends on the logs, so the last logs seen save the run that would only find them.
  let expectedLogs: Log[] | undefined
  let last: { scene: string; trace: Trace } | undefined

  async function traceFor(scene: Scene, interest: Interest): Promise<Trace | Finding> {
    // A third run would mean that being measured changes what the calls log.
    for (let runs = 0; ; runs += 1) {
      const queries = queriesOf(planOf(interest, expectedLogs ?? rehearsed.logs))
      const known = last?.scene === stringify(scene) ? last.trace : undefined
      if (known && queries.every((query) => known.snapshots[0]?.has(keyOf(query)))) return known
      if (runs === 2) return { kind: 'unavailable', cause: 'the calls logged something new on each run' }
      const trace = await runTrace(witness, scene, queries)
      if ('kind' in trace) return trace
      last = { scene: stringify(scene), trace }
      expectedLogs = logsOf(trace.results)
    }
  }

  async function rehearse({ block, calls }: Rehearsal): Promise<Finding> {
    const testimony = await witness.run({ block, time: block.timestamp + 1, calls, overrides: {} })
    if (testimony.kind !== 'answered') return findingOf(testimony)
    const { results } = testimony
    rehearsed.logs = logsOf(results)
    return answered(findRevert(results, []) ?? { ok: true, simulation: { steps: [] }, results })
  }

  return {
    // An RPC has nothing to fetch, but its rehearsal shows early what is to be measured.
    expect: (calls, pinned) => void pinned.then((block) => rehearse({ block, calls })).catch(() => undefined),
    ...witness,
    rehearse,
    async examine(scene, interest) {
      const absurdity = absurdityIn(scene)
      if (absurdity) return answered(invalid(absurdity))
      const trace = await traceFor(scene, interest)
      return 'kind' in trace
        ? trace
        : { kind: 'answered', outcome: outcomeOf(scene, interest, trace), proven: trace.proven }
    },
  }
}
