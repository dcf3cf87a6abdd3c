import type { Address } from 'viem'
import { decodeCalls, simulate, watchlistOf } from '../../chain/bind/context.ts'
import { findExposures } from '../../chain/guard/exposure.ts'
import { guardGasAt } from '../../chain/guard/gas.ts'
import { type Block, timeAfter } from '../../chain/rpc/blocks.ts'
import { requireSuccess } from '../../chain/simulate/consensus.ts'
import type { Action } from '../../core/action/action.ts'
import { tokenTransfer } from '../../core/action/guard/checks.ts'
import { type GuardTerms, matchesTerms, versionWithTerms } from '../../core/action/guard/terms.ts'
import { isKeptByContracts } from '../../core/card/assurance.ts'
import { evidenceFrom } from '../../core/decode/fit.ts'
import { nowSeconds } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import { read, startingWith } from '../../storage/database.ts'
import { fetchHead, type ReviewContext } from '../context.ts'
import { unwrap } from '../facts.ts'

// Chooses the guard's terms. Like the rest of binding it is not trusted: the checks judge what it chose.

/** What the contracts could take. Without `targets`, what any contract could. */
export async function searchExposures(context: ReviewContext, block: Block, targets?: Address[]) {
  const { chainId, account } = context.wallet.scope
  const grants = await read((reader) => reader.objectStore('grants').getAll(startingWith(chainId, account)))
  const tokens = [...context.directory].flatMap(([address, { token }]) => (token ? [address] : []))
  return findExposures(unwrap(context.chain).network, block, { account, tokens, grants, targets })
}

/** A development chain's clock also drifts by a second for each block that is mined in a hurry. */
const driftSeconds = 10

/** A test may move a development chain's clock, and an expiry must then still be minutes away. */
function clockOffsetAt(block: Block): number {
  const offset = timeAfter(block) - nowSeconds()
  return block.isDevelopment && Math.abs(offset) > driftSeconds ? offset : 0
}

export async function leastTerms(block: Block, delegate?: Address): Promise<GuardTerms> {
  const gas = await guardGasAt(block, delegate !== undefined)
  return { exposed: [], plain: [], rounding: [], whole: [], gas, clock_offset: clockOffsetAt(block), delegate }
}

/** The terms for an action that the wallet has just bound at `block`. */
export async function termsFor(context: ReviewContext, action: Action, block: Block, delegate?: Address) {
  const least = await leastTerms(block, delegate)
  if (delegate) return least
  const [chain, { account, calls, nonce, receive_min }] = [unwrap(context.chain), action]
  const readings = await decodeCalls(chain, block, account, calls, nonce)
  const request = { sendable: action, watchlist: watchlistOf(action, readings), block, minWitnesses: 1 }
  const { simulation } = requireSuccess(await simulate(chain, request))
  if (isKeptByContracts(context.directory, action, evidenceFrom(account, readings, simulation, receive_min)))
    return { ...least, plain: calls.map(({ target, method }) => ({ target, method })) }
  const { exposed } = await searchExposures(context, block, [...new Set(calls.map(({ target }) => target))])
  return { ...least, exposed }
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

/** For a requester that binds for itself. Its calls are not known yet, so the terms must suit any. */
export async function versionForRequester(context: ReviewContext): Promise<string> {
  const { hasGuard, policyVersion } = context.wallet
  if (!hasGuard) return policyVersion
  const block = await fetchHead(context)
  const { exposed, held } = await searchExposures(context, block)
  const plain = held.map((target) => ({ target, method: tokenTransfer }))
  const terms = { ...(await leastTerms(block)), exposed, plain }
  await rememberTerms(terms)
  return versionWithTerms(policyVersion, terms)
}
