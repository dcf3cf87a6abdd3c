import type { Address } from 'viem'
import type { Action } from '../../../core/action/action.ts'
import { executionOf } from '../../../core/action/execution.ts'
import { type GuardTerms, guardTermsSchema, matchesTerms } from '../../../core/action/guard/terms.ts'
import { parse } from '../../../core/action/parse.ts'
import { address, chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { ensure, Fault } from './fault.ts'

// Tracks which accounts are guarded, and checks that each action of theirs names the guard's terms.

const scope = z.object({ chain_id: chainId, account: address })
const keyOf = (chain: number, account: Address) => `${chain}:${account}`

/** The terms in an action's `bound` entry, which must be the ones that its review hash covers. */
export function termsIn(entry: Record<string, unknown>, action: Action): GuardTerms | undefined {
  const terms = parse(guardTermsSchema.optional(), entry.guard, 'guard')
  ensure(matchesTerms(action.policy_version, terms), "its guard's terms are not those that the action names")
  try {
    if (terms?.delegate) executionOf(action, { terms, caps: [] })
  } catch {
    throw new Fault("it delegates the account, and is not the owner's own request to turn the guard on or off")
  }
  return terms
}

export function createGuardVerifier() {
  const guarded = new Set<string>()

  /** Takes an entry that belongs to no review. */
  function checkEntry(entry: Record<string, unknown>): void {
    if (entry.event === 'record_set_aside' && entry.record === 'guards') guarded.clear()
    if (entry.event !== 'guard_on' && entry.event !== 'guard_off') return
    const { chain_id, account } = parse(scope, entry, 'entry')
    guarded[entry.event === 'guard_on' ? 'add' : 'delete'](keyOf(chain_id, account))
  }

  /** The setting may change while a card is open, so what counts is the setting when the action is signed. */
  function checkSigned(review: { chainId: number; account: Address; namesTerms?: boolean }): void {
    ensure(
      review.namesTerms || !guarded.has(keyOf(review.chainId, review.account)),
      "the account was guarded, and its action was signed without the guard's terms",
    )
  }

  return { checkEntry, checkSigned }
}

export type GuardVerifier = ReturnType<typeof createGuardVerifier>
