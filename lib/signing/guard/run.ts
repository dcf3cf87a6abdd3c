import { askWitnesses } from '../../chain/bind/context.ts'
import { type GuardState, readGuardState } from '../../chain/guard/state.ts'
import type { Block } from '../../chain/rpc/blocks.ts'
import { tracedRecordsOf } from '../../chain/simulate/consensus.ts'
import type { Watchlist } from '../../chain/simulate/measure.ts'
import { settleRecords } from '../../chain/simulate/records/records.ts'
import type { Action, Send } from '../../core/action/action.ts'
import { type Execution, executionOf, maxFeeUnder } from '../../core/action/execution.ts'
import { isEnforcer } from '../../core/action/guard/contracts.ts'
import type { GuardTerms } from '../../core/action/guard/terms.ts'
import { largest } from '../../core/action/simulation.ts'
import type { ReviewContext } from '../context.ts'
import { type GuardFacts, unwrap } from '../facts.ts'
import { searchExposures } from './terms.ts'

// The I/O behind the guard's checks. The calls were simulated one by one for the simulation hash. Here they run once
// more as the transaction that will be signed, in which a contract may behave otherwise.

/** `caps` are those of the stored card, if there is one, since the pinned block's state may be gone. */
export type GuardRequest = { terms: GuardTerms; caps?: Send[]; isSubmitted: boolean }

const uncapped = (action: Action, terms: GuardTerms) => executionOf(action, { terms, caps: [] })

const decreasesIn = (execution: Execution) =>
  execution.kind === 'guarded' ? execution.batch.checks.filter(({ least }) => least < 0n) : []

/** The fee is taken before the first check runs, so it is not there to be spent. */
function capsOf(action: Action, execution: Execution, { balances }: GuardState): Send[] {
  return balances
    .map(({ asset, amount }) => ({
      asset,
      amount: asset === 'native' ? largest([amount - maxFeeUnder(action, execution)]) : amount,
    }))
    .filter(({ asset, amount }) =>
      decreasesIn(execution).some((check) => check.asset === asset && -check.least > amount),
    )
}

/** Reads the guard's contracts, the delegation, and the balances that decide what is signed. */
export async function readGuard(
  context: ReviewContext,
  action: Action,
  { terms, caps, isSubmitted }: GuardRequest,
  block: Block,
): Promise<GuardFacts> {
  const execution = uncapped(action, terms)
  const assets = [...decreasesIn(execution).map(({ asset }) => asset), ...terms.whole]
  const targets = action.calls.map(({ target }) => target)
  const [state, search] = await Promise.all([
    execution.kind === 'sequential'
      ? undefined
      : readGuardState(unwrap(context.chain).panel, block, action.account, assets),
    isSubmitted && !caps ? searchExposures(context, block, targets) : undefined,
  ])
  return { terms, caps: caps ?? (state ? capsOf(action, execution, state) : []), state, exposed: search?.exposed }
}

export async function runGuarded(
  context: ReviewContext,
  action: Action,
  { sent }: Execution,
  { watchlist, block }: { watchlist: Watchlist; block: Block },
): Promise<GuardFacts['run']> {
  const chain = unwrap(context.chain)
  const witnesses = await askWitnesses(chain, { sendable: { ...action, calls: sent }, watchlist, block })
  // An enforcer notes each balance under the account's address, which gives nobody any power.
  const traced = tracedRecordsOf(witnesses)?.map((call) => call.filter(({ contract }) => !isEnforcer(contract)))
  return {
    witnesses,
    records: traced && (await settleRecords(traced, context.directory, chain.decodeContextAt(block))),
  }
}
