import { isUnlimitedIn } from '../action/asset.ts'
import { isAt, type SpendingLimit } from './comparison.ts'
import type { Directory } from './directory.ts'
import { overrulerOf, type Rules } from './document.ts'
import { type CheckedRule, firstBrokenRule, type RuleContext, unknownParties, unknownPayee } from './verdict.ts'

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

/** Returns undefined where relaxing the rule for this request would be reckless. */
type Relaxation = (facts: RuleContext, rules: Rules, directory: Directory) => Exception | undefined

const relaxations: Record<CheckedRule, Relaxation> = {
  known_addresses_only(facts, rules, directory) {
    const empowersStranger = unknownParties(facts, directory).some(
      ({ role, power, address }) => (role === 'spender' || power) && !directory.has(address),
    )
    // For a payee, an entry in the address book is narrower.
    if (empowersStranger || facts.unjudged === 'party' || unknownPayee(facts, directory)) return undefined
    // This rule also kept out what cannot be described, which must not come in with it.
    return {
      known_addresses_only: false,
      ...(rules.allow_undescribed_typed_data && { allow_undescribed_typed_data: false }),
    }
  },
  allow_unlimited_grants: () => ({ allow_unlimited_grants: true }),
  allow_undescribed_typed_data(_, rules) {
    if (overrulerOf('allow_undescribed_typed_data', rules)) return undefined
    // The same goes for unverified names, which this rule kept out.
    return {
      allow_undescribed_typed_data: true,
      ...(rules.allow_unverified_readings && { allow_unverified_readings: false }),
    }
  },
  allow_unverified_readings: () => ({ allow_unverified_readings: true }),
  max_slippage_bps: ({ slippageBps }) =>
    slippageBps < recklessSlippageBps ? { max_slippage_bps: roundUpTo(10, slippageBps + 10) } : undefined,
  max_trailing_bytes: ({ trailingBytes }) => ({ max_trailing_bytes: trailingBytes }),
  max_lifetime_seconds: ({ lifetimeSeconds }) => ({ max_lifetime_seconds: roundUpTo(60, lifetimeSeconds + 30) }),
  max_fee: ({ chainId, fee }, { max_fee }) => ({
    max_fee: max_fee.map((cap) =>
      cap.chain_id === chainId ? { ...cap, amount: String(roundUp(fee + feeRoom(fee))) } : cap,
    ),
  }),
  limits: (facts, { limits }) =>
    limits && !facts.spending.some(({ asset, amount }) => isUnlimitedIn(facts.supplies, asset, amount))
      ? { limits: raisedLimits(facts, limits) }
      : undefined,
}

/** Covers every rule that the request breaks. There is none if one of them cannot be relaxed so far that it passes. */
export function exceptionFor(facts: RuleContext, rules: Rules, directory: Directory): Exception | undefined {
  let exception: Exception = {}
  for (;;) {
    const relaxed = { ...rules, ...exception }
    const rule = firstBrokenRule(facts, relaxed, directory)
    if (!rule) return exception
    const change = rule in exception ? undefined : relaxations[rule](facts, relaxed, directory)
    if (!change) return undefined
    exception = { ...exception, ...change }
  }
}
