import { askWitnesses } from '../../chain/bind/context.ts'
import { type GuardState, readGuardState } from '../../chain/guard/state.ts'
import type { Block } from '../../chain/rpc/blocks.ts'
import { tracedRecordsOf } from '../../chain/simulate/consensus.ts'
import type { Watchlist } from '../../chain/simulate/measure.ts'
import { settleRecords } from '../../chain/simulate/records/records.ts'
import type { Action, Send } from '../../core/action/action.ts'
import { type Execution, executionOf, isWrapped, maxFeeUnder } from '../../core/action/execution.ts'
import { isEnforcer } from '../../core/action/guard/contracts.ts'
import { lackIn } from '../../core/action/guard/lack.ts'
import type { GuardTerms } from '../../core/action/guard/terms.ts'
import { largest } from '../../core/action/simulation.ts'
import type { ReviewContext } from '../context.ts'
import { type GuardFacts, unwrap } from '../facts.ts'
import { memoryOf } from './search.ts'
import { neededTerms } from './terms.ts'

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

const maxRounding = 64
const maxExposed = 48

/** General terms cannot foresee which other contracts a target calls, so those of refused actions are kept. */
function withExposed(latest: GuardTerms['exposed'], earlier: GuardTerms['exposed'] = []) {
  const others = earlier.filter(
    ({ asset, target }) => !latest.some((each) => each.asset === asset && each.target === target),
  )
  return [...latest, ...others].slice(0, Math.max(maxExposed, latest.length))
}

/**
 * The terms that the wallet would have chosen for a submitted action. What it learns goes into the next context, so
 * that a refusal has a way out. `whole` and `unreadable` suit one action only, so they are forgotten once it has them.
 */
async function learnFrom(context: ReviewContext, action: Action, given: GuardTerms, block: Block) {
  const least = { ...given, exposed: [], plain: [], rounding: [], whole: [], unreadable: [], gaps: undefined }
  const { terms } = await neededTerms(context, action, block, least, !isWrapped(action, given))
  const { rounding, whole, unreadable = [] } = terms
  const isMet = !lackIn(action, given, terms)
  await memoryOf(context).update((known) => ({
    ...known,
    exposed: isMet ? known.exposed : withExposed(terms.exposed, known.exposed),
    traits: {
      rounding: [...new Set([...rounding, ...known.traits.rounding])].slice(0, maxRounding),
      whole: isMet ? [] : whole,
      unreadable: isMet ? [] : unreadable,
    },
  }))
  return terms
}

/** Reads the guard's contracts, the delegation, and the balances that decide what is signed. */
export async function readGuard(
  context: ReviewContext,
  action: Action,
  { terms, caps, isSubmitted }: GuardRequest,
  block: Block,
): Promise<GuardFacts> {
  const execution = uncapped(action, terms)
  const assets = decreasesIn(execution).map(({ asset }) => asset)
  const [state, needed] = await Promise.all([
    // An altered enforcer can make an exposed token look like one that cannot be checked.
    execution.kind === 'sequential' && !terms.gaps?.assets.length
      ? undefined
      : readGuardState(unwrap(context.chain).panel, block, action.account, assets),
    isSubmitted && !caps ? learnFrom(context, action, terms, block) : undefined,
  ])
  const { gaps } = needed ?? terms
  return { terms, caps: caps ?? (state ? capsOf(action, execution, state) : []), state, needed, gaps }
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
