import { isUnlimitedIn } from '../action/asset.ts'
import type { UnknownAddress } from '../action/refusal.ts'
import { isAt, type SpendingLimit } from './comparison.ts'
import type { Directory } from './directory.ts'
import { overrulerOf, type Rules } from './document.ts'
import { type CheckedRule, firstBrokenRule, misusedPayees, type RuleContext, unknownParties } from './verdict.ts'

// The narrowest change to one site's rules under which a denied request would pass. The site must ask again, and
// prices, fees and the clock move meanwhile, so a figure that depends on them gets a little room.

export type Exception = Partial<Rules>

/** A trade that may lose half of its worth has no limit to speak of. */
const recklessSlippageBps = 5000

const roundUpTo = (step: number, value: number) => Math.ceil(value / step) * step

/** To three significant digits, so that the owner can read it. */
function roundUp(amount: bigint): bigint {
  const step = 10n ** BigInt(Math.max(0, String(amount).length - 3))
  return ((amount + step - 1n) / step) * step
}

/** Enough for the base fee to rise as fast as it can for two blocks. */
const feeRoom = (fee: bigint) => (fee * 27n) / 100n

function raisedLimits({ chainId: chain_id, spending, spent, fee }: RuleContext, limits: SpendingLimit[]) {
  const raised = spending.map(({ asset, amount }): SpendingLimit => {
    const before = spent.find((each) => each.asset === asset)?.amount ?? 0n
    const room = asset === 'native' ? feeRoom(fee) : 0n
    const raise = (cap: string | undefined, needed: bigint) =>
      cap && BigInt(cap) < needed ? String(roundUp(needed + room)) : cap
    // An asset that was not listed gets a limit for the day, since a limit for each request alone caps nothing.
    const { per_action, per_day }: Partial<SpendingLimit> = limits.find(isAt({ chain_id, asset })) ?? { per_day: '0' }
    return { chain_id, asset, per_action: raise(per_action, amount), per_day: raise(per_day, before + amount) }
  })
  const added = raised.filter((limit) => !limits.some(isAt(limit)))
  return [...limits.map((limit) => raised.find(isAt(limit)) ?? limit), ...added]
}

/** A cap that is as high as the token's supply limits nothing. One that the owner set so high is left to the owner. */
function isRaisedToSupply(limit: SpendingLimit, held: SpendingLimit | undefined, { supplies }: RuleContext) {
  return (['per_action', 'per_day'] as const).some((period) => {
    const cap = limit[period]
    return cap && cap !== held?.[period] && isUnlimitedIn(supplies, limit.asset, BigInt(cap) + 1n)
  })
}

/** Returns undefined where relaxing the rule for this request would be reckless. */
type Relaxation = (facts: RuleContext, rules: Rules) => Exception | undefined

const relaxations: Record<CheckedRule, Relaxation> = {
  // Lifting it would let in every address. `addressesToAdd` gives the narrow way.
  known_addresses_only: () => undefined,
  allow_unlimited_grants: () => ({ allow_unlimited_grants: true }),
  allow_undescribed_typed_data({ unverified }, rules) {
    if (overrulerOf('allow_undescribed_typed_data', rules)) return undefined
    // This rule also kept out unverified names, which come in with it only if the request has one.
    return {
      allow_undescribed_typed_data: true,
      ...(rules.allow_unverified_readings && { allow_unverified_readings: unverified !== undefined }),
    }
  },
  allow_unverified_readings: () => ({ allow_unverified_readings: true }),
  allow_unknown_functions: (_, rules) =>
    overrulerOf('allow_unknown_functions', rules) ? undefined : { allow_unknown_functions: true },
  max_slippage_bps: ({ slippageBps }) =>
    slippageBps < recklessSlippageBps ? { max_slippage_bps: roundUpTo(10, slippageBps + 10) } : undefined,
  max_trailing_bytes: ({ trailingBytes }) => ({ max_trailing_bytes: trailingBytes }),
  max_lifetime_seconds: ({ lifetimeSeconds }) => ({ max_lifetime_seconds: roundUpTo(60, lifetimeSeconds + 30) }),
  max_fee: ({ chainId, fee }, { max_fee }) => ({
    max_fee: max_fee.map((cap) =>
      cap.chain_id === chainId ? { ...cap, amount: String(roundUp(fee + feeRoom(fee))) } : cap,
    ),
  }),
  limits(facts, { limits }) {
    if (!limits || facts.spending.some(({ asset, amount }) => isUnlimitedIn(facts.supplies, asset, amount)))
      return undefined
    const raised = raisedLimits(facts, limits)
    return raised.some((limit) => isRaisedToSupply(limit, limits.find(isAt(limit)), facts))
      ? undefined
      : { limits: raised }
  },
}

/** Covers every rule that the request breaks. There is none if one of them cannot be relaxed so far that it passes. */
export function exceptionFor(facts: RuleContext, rules: Rules, directory: Directory): Exception | undefined {
  let exception: Exception = {}
  for (;;) {
    const relaxed = { ...rules, ...exception }
    const rule = firstBrokenRule(facts, relaxed, directory)
    if (!rule) return exception
    const change = rule in exception ? undefined : relaxations[rule](facts, relaxed)
    if (!change) return undefined
    exception = { ...exception, ...change }
  }
}

/** More than these cannot be checked one by one in a refusal's window. */
const maxAddressesToAdd = 10

/** An address that has several roles is shown in the first of these. */
const rolesByWeight = ['spender', 'recipient', 'contract', 'unknown'] as const

/**
 * The entries in the address book with which a request would pass `known_addresses_only`. There are none if no entry
 * could do that, or if someone whom no list names gains an allowance or a power, which is what a thief asks for.
 */
export function addressesToAdd(facts: RuleContext, directory: Directory): UnknownAddress[] | undefined {
  if (facts.unjudged === 'party' || facts.hidesRecipient) return undefined
  if (misusedPayees(facts, directory).length > 0) return undefined
  const parties = unknownParties(facts, directory).map(({ address, role, power, isGuess }): UnknownAddress => {
    if (power) return { address, role: 'spender' }
    return { address, role: role === 'target' ? 'contract' : role === 'recipient' && isGuess ? 'unknown' : role }
  })
  if (parties.some(({ address, role }) => role === 'spender' && !directory.has(address))) return undefined
  const ranked = rolesByWeight.flatMap((role) => parties.filter((party) => party.role === role))
  if (new Set(ranked.map(({ address }) => address)).size > maxAddressesToAdd) return undefined
  return ranked.filter((party) => party === ranked.find(({ address }) => address === party.address))
}
