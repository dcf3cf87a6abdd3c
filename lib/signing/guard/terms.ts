import type { Address } from 'viem'
import { decodeCalls, simulate, watchlistOf } from '../../chain/bind/context.ts'
import { gasLackedBy, guardGasAt } from '../../chain/guard/gas.ts'
import { operatorsIn, routesOf } from '../../chain/guard/routes.ts'
import { keepingShares, traitsOf } from '../../chain/guard/traits.ts'
import { type Block, timeAfter } from '../../chain/rpc/blocks.ts'
import type { Action } from '../../core/action/action.ts'
import { type Asset, collectionOf } from '../../core/action/asset.ts'
import { canBeGuarded, executionOf } from '../../core/action/execution.ts'
import { checkOn, checksOf, tokenTransfer } from '../../core/action/guard/checks.ts'
import { type GuardTerms, matchesTerms, versionWithTerms } from '../../core/action/guard/terms.ts'
import { unlessRefused } from '../../core/action/refusal.ts'
import { isKeptByContracts } from '../../core/card/assurance.ts'
import { evidenceFrom } from '../../core/decode/fit.ts'
import type { Reading } from '../../core/decode/reading.ts'
import { nowSeconds } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import { fetchHead, type ReviewContext } from '../context.ts'
import { unwrap } from '../facts.ts'
import { memoryOf, searchExposures } from './search.ts'

// Chooses the guard's terms. Like the rest of binding it is not trusted: the checks judge what it chose.

/** A development chain's clock also drifts by a second for each block that is mined in a hurry. */
const driftSeconds = 10

/** A test may move a development chain's clock, and an expiry must then still be minutes away. */
function clockOffsetAt(block: Block): number {
  const offset = timeAfter(block) - nowSeconds()
  return block.isDevelopment && Math.abs(offset) > driftSeconds ? offset : 0
}

export async function leastTerms({ chain }: ReviewContext, block: Block, delegate?: Address): Promise<GuardTerms> {
  const gas = await guardGasAt(unwrap(chain).network, block, delegate !== undefined)
  return { exposed: [], plain: [], rounding: [], whole: [], gas, clock_offset: clockOffsetAt(block), delegate }
}

/** Whether a lone call needs no check. A payment runs its payee's code, so one to a contract may reach an allowance. */
async function isPlain(context: ReviewContext, action: Action, block: Block, readings: Reading[]): Promise<boolean> {
  const [chain, { account, calls, receive_min }] = [unwrap(context.chain), action]
  const [call, ...rest] = calls
  if (!call || rest.length > 0) return false
  if (call.method === '')
    return call.target === account || !(await chain.decodeContextAt(block).tokenFacts(call.target)).hasCode
  const request = { sendable: action, watchlist: watchlistOf(action, readings), block, minWitnesses: 1 }
  const outcome = (await unlessRefused(simulate(chain, request)))?.outcome
  if (!outcome?.ok) return false
  return isKeptByContracts(context.directory, action, evidenceFrom(account, readings, outcome.simulation, receive_min))
}

const maxGaps = 20

async function searchFor(context: ReviewContext, action: Action, block: Block, readings: Reading[]) {
  const routes = await routesOf(unwrap(context.chain), block, action, { readings, directory: context.directory })
  const given = operatorsIn(action).map(({ asset, spender }) => ({ asset, spender, isSigned: true }))
  const { exposed, unchecked, isWhole } = await searchExposures(context, block, routes, given)
  // Only the first gaps are named, and one that the action itself opens must be among them.
  const isGiven = (asset: Asset) => given.some((each) => each.asset === collectionOf(asset))
  return {
    exposed,
    unchecked: unchecked.toSorted((a, b) => +isGiven(b) - +isGiven(a)),
    isWhole: isWhole && routes.every(({ isTraced, isIdentified }) => isTraced || isIdentified),
  }
}

/**
 * The terms that suit these very calls, given the `least` that any have, and the balances that their checks read.
 * Without `mayBePlain`, the calls will run guarded even if a known contract keeps their bounds.
 */
export async function neededTerms(
  context: ReviewContext,
  action: Action,
  block: Block,
  least: GuardTerms,
  mayBePlain = true,
) {
  const { account, calls } = action
  if (!canBeGuarded(calls)) return { terms: least, held: [] }
  const readings = await decodeCalls(unwrap(context.chain), block, account, calls, action.nonce)
  const isKept = await isPlain(context, action, block, readings)
  if (isKept && mayBePlain)
    return { terms: { ...least, plain: calls.map(({ target, method }) => ({ target, method })) }, held: [] }
  const [search, { held, ...traits }] = await Promise.all([
    isKept ? undefined : searchFor(context, action, block, readings),
    traitsOf(unwrap(context.chain), block, action, checksOf(action, { terms: least, caps: [] })),
  ])
  if (!search) return { terms: { ...least, ...traits }, held }
  const { exposed } = search
  const checks = checksOf(action, { terms: { ...least, exposed }, caps: [] })
  // A collection that cannot be counted may still have items for its new operator to take.
  const uncounted = traits.unreadable.filter(
    (asset) => asset.startsWith('erc721') && action.grant_max.some((grant) => grant.asset === asset),
  )
  const assets = [...uncounted, ...search.unchecked.filter((asset) => !checkOn(checks, asset, account))]
  const partial = !search.isWhole || assets.length > maxGaps
  const gaps = partial || assets.length > 0 ? { assets: assets.slice(0, maxGaps), partial } : undefined
  return { terms: { ...least, ...traits, exposed, gaps }, held }
}

/** The terms for an action that the wallet has just bound at `block`. */
export async function termsFor(
  context: ReviewContext,
  action: Action,
  block: Block,
  delegate?: Address,
): Promise<GuardTerms> {
  const least = await leastTerms(context, block, delegate)
  if (delegate) return least
  const { terms, held } = await neededTerms(context, action, block, least)
  const named = { ...action, policy_version: versionWithTerms(action.policy_version, terms) }
  const {
    kind,
    sent: [sent],
  } = executionOf(named, { terms, caps: held })
  const lack = kind === 'guarded' && sent ? await gasLackedBy(unwrap(context.chain), block, sent) : 0
  return { ...terms, gas: { ...terms.gas, base: terms.gas.base + lack } }
}

const maxRemembered = 128

/** The terms that requesters were given a policy version for. They cannot be guessed from their digest. */
const issued = sessionValue<GuardTerms[]>('guardTerms', [])

/** Keeps the terms for the submission of an action that names them. */
export async function rememberTerms(terms: GuardTerms): Promise<void> {
  const others = (all: GuardTerms[]) => all.filter((each) => !matchesTerms(versionWithTerms('', terms), each))
  await issued.update((all) => [...others(all).slice(1 - maxRemembered), terms])
}

export const recallTerms = async ({ policy_version }: Action) =>
  (await issued.get()).findLast((terms) => matchesTerms(policy_version, terms))

/** A moved clock's offset wavers, and two builders must still be given the same policy version. */
async function asIssuedBefore(terms: GuardTerms): Promise<GuardTerms> {
  const isAlike = (each: GuardTerms) =>
    Math.abs(each.clock_offset - terms.clock_offset) <= driftSeconds &&
    matchesTerms(versionWithTerms('', each), { ...terms, clock_offset: each.clock_offset })
  return (await issued.get()).findLast(isAlike) ?? terms
}

/** For a requester that binds for itself. Its calls are not known yet, so the terms must suit any. */
export async function versionForRequester(context: ReviewContext): Promise<string> {
  const { hasGuard, policyVersion } = context.wallet
  if (!hasGuard) return policyVersion
  const block = await fetchHead(context)
  // If the search fails, the one at submission decides whether these terms are enough.
  const [least, search] = await Promise.all([
    leastTerms(context, block),
    unlessRefused(searchExposures(context, block)),
  ])
  const { exposed: direct = [], held = [] } = search ?? {}
  const searcher = { network: unwrap(context.chain).network, block, account: context.wallet.scope.account }
  const [shared = [], { traits, exposed: learnt = [] }] = await Promise.all([
    unlessRefused(keepingShares(searcher, held)),
    memoryOf(context).get(),
  ])
  const exposed = [...direct, ...learnt]
  const plain = held
    .filter((token) => context.directory.has(token))
    .map((target) => ({ target, method: tokenTransfer }))
  const terms = { ...least, ...traits, rounding: [...new Set([...shared, ...traits.rounding])].sort(), exposed, plain }
  const steady = await asIssuedBefore(terms)
  await rememberTerms(steady)
  return versionWithTerms(policyVersion, steady)
}
