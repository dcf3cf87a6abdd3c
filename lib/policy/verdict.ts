import type { Address } from 'viem'
import type { Action, Grant } from '../action/action.ts'
import { isFungible, isUnlimited } from '../action/asset.ts'
import { distanceBps } from '../action/bounds.ts'
import { Refusal, type Unread } from '../action/refusal.ts'
import { type Evidence, innerGrantsOf, legsOf, limitsOfKind } from '../decode/limits.ts'
import type { MessageReading } from '../decode/message.ts'
import { beneficiariesOf, flatten, limitsOf, type Reading } from '../decode/reading.ts'
import { feeCapOn } from './comparison.ts'
import type { Directory } from './directory.ts'
import type { Rules } from './document.ts'
import { limitBroken, type Outlay } from './limits.ts'

/** What the rules judge, the same for a transaction and a signature. */
type Facts = {
  parties: { role: 'target' | 'recipient' | 'spender'; address: Address }[]
  grants: Grant[]
  slippageBps: number
  trailingBytes: number
  lifetimeSeconds: number
  undescribed: boolean
  anyChain?: boolean
  unread?: Unread
}

/** A swap inside a Safe is not measured, but a minimum of nothing needs no measuring. */
function hasNoMinimum({ sentBy }: Reading): boolean {
  return (sentBy?.limits ?? []).some((limit) => limit.kind === 'receive' && !limit.exact && limit.amount === 0n)
}

function decodedFacts(readings: Reading[], lifetimeSeconds: number): Facts {
  const all = readings.flatMap(flatten)
  return {
    parties: [
      ...readings.flatMap(beneficiariesOf),
      ...all.flatMap(({ target }) => (target ? [{ role: 'target' as const, address: target }] : [])),
    ],
    grants: [...limitsOfKind(readings, 'grant'), ...innerGrantsOf(readings)],
    slippageBps: all.some(hasNoMinimum) ? 10_000 : 0,
    trailingBytes: Math.max(...readings.map((call) => flatten(call).reduce((n, each) => n + each.trailingBytes, 0))),
    lifetimeSeconds,
    undescribed: false,
  }
}

/** The widest gap between a call's own limit and what it did. Net bounds can hide this when a later call spends the output. */
function decodedSlippage(evidence: Evidence): number {
  const gaps = evidence.readings.flatMap(limitsOf).flatMap((named) => {
    if (named.kind === 'grant' || !isFungible(named.asset)) return []
    const legs = legsOf(evidence, named.asset, named.kind === 'send' ? evidence.account : named.recipient)
    return legs.map(({ simulated, limit = simulated }) => {
      if (limit >= simulated) return 0
      return simulated < 0n ? distanceBps(-limit, -simulated) : distanceBps(limit, simulated)
    })
  })
  return Math.max(0, ...gaps)
}

/** The claims count as well as the evidence: they are what the action is allowed to do when it is checked again. */
export function actionFacts(action: Action, evidence: Evidence, now: number): Facts {
  const decoded = decodedFacts(evidence.readings, action.expires_at - now)
  const raised = [...action.grant_max, ...evidence.simulation.steps.flatMap(({ grants }) => grants)]
  return {
    ...decoded,
    parties: [
      ...decoded.parties,
      ...action.receive_min.map(({ recipient }) => ({ role: 'recipient' as const, address: recipient })),
      ...raised.map(({ spender }) => ({ role: 'spender' as const, address: spender })),
    ],
    grants: [...decoded.grants, ...raised],
    slippageBps: Math.max(action.slippage_bps, decoded.slippageBps, decodedSlippage(evidence)),
  }
}

export function messageFacts(reading: MessageReading, lifetimeSeconds: number): Facts {
  const decoded = decodedFacts([reading], lifetimeSeconds)
  // A signed transfer of an unlimited amount can take as much as an unlimited allowance can.
  const transfers = limitsOfKind([reading], 'receive').map((limit) => ({ ...limit, spender: limit.recipient }))
  const orders = limitsOfKind([reading], 'send').flatMap((limit) =>
    reading.target ? [{ ...limit, spender: reading.target }] : [],
  )
  return {
    ...decoded,
    grants: [...decoded.grants, ...transfers, ...orders],
    undescribed: !reading.described,
    unread: reading.unread,
    anyChain: reading.anyChain,
  }
}

/** `fee` is the most that the whole action can cost. */
type Judged = Facts & Outlay & { fee: bigint }

const ownersSources: unknown[] = ['account', 'deployment', 'book']

type Judge = (facts: Judged, rules: Rules, directory: Directory) => string | false | undefined

function strangersAmong({ parties }: Facts, directory: Directory) {
  return parties.filter(({ role, address }) => {
    const listing = directory.get(address)
    return !(ownersSources.includes(listing?.source) || (role === 'target' && listing?.token))
  })
}

/** Only one who is merely paid: an unknown spender or contract is how a theft looks, and gets no shortcut into the book. */
function unknownPayee(facts: Facts, directory: Directory): Address | undefined {
  const strangers = strangersAmong(facts, directory)
  const payees = strangers.filter(({ role }) => role === 'recipient').map(({ address }) => address)
  return strangers.every(({ role, address }) => role !== 'spender' && payees.includes(address)) ? payees[0] : undefined
}

/** Each returns the sentence of its denial. `min_witnesses` and `require_proofs` are check 11, and safeguards.ts has the rest. */
const judges: Record<
  Exclude<keyof Rules, 'min_witnesses' | 'require_proofs' | 'require_passkey' | 'approvers'>,
  Judge
> = {
  known_addresses_only(facts, rules, directory) {
    const [stranger] = strangersAmong(facts, directory)
    return (
      rules.known_addresses_only &&
      stranger &&
      `The ${stranger.role} ${stranger.address} is not in the address book, and the policy allows known addresses only.`
    )
  },
  allow_unlimited_grants({ grants }, rules) {
    const grant = grants.find(({ amount }) => isUnlimited(amount))
    return (
      !rules.allow_unlimited_grants &&
      grant &&
      `This lets ${grant.spender} take any amount of ${grant.asset}, and the policy allows no unlimited grants.`
    )
  },
  allow_undescribed_typed_data: ({ undescribed }, rules) =>
    undescribed &&
    (!rules.allow_undescribed_typed_data ||
      rules.known_addresses_only ||
      rules.limits !== null ||
      rules.approvers !== null) &&
    'The effects of this typed data are unknown, and the policy allows only what Countersign can describe.',
  max_slippage_bps: ({ slippageBps }, { max_slippage_bps: most }) =>
    slippageBps > most && `The slippage is ${slippageBps / 100}%, and the policy allows at most ${most / 100}%.`,
  max_trailing_bytes: ({ trailingBytes }, { max_trailing_bytes: most }) =>
    trailingBytes > most && `${trailingBytes} unexplained bytes follow the arguments, and the policy allows ${most}.`,
  max_lifetime_seconds: ({ lifetimeSeconds }, { max_lifetime_seconds: most }) =>
    lifetimeSeconds > most && `This stays valid for ${lifetimeSeconds} s, and the policy allows at most ${most} s.`,
  max_fee({ chainId, fee }, rules) {
    const most = feeCapOn(rules.max_fee, chainId)
    return (
      most !== undefined &&
      fee > BigInt(most) &&
      `The fee can reach ${fee} of native, and the policy allows ${most} of native.`
    )
  },
  limits: (facts, rules) =>
    rules.limits && facts.anyChain && facts.spending.length > 0
      ? 'This signature is valid on any chain, so the limits of one cannot hold it.'
      : limitBroken(facts, rules),
}

/** Check 16. */
export function requireAllowed(facts: Judged, rules: Rules, directory: Directory): void {
  for (const [rule, judge] of Object.entries(judges)) {
    const denial = judge(facts, rules, directory)
    const unread = rule === 'allow_undescribed_typed_data' ? facts.unread : undefined
    const payee = rule === 'known_addresses_only' ? unknownPayee(facts, directory) : undefined
    if (denial) throw new Refusal('POLICY_DENIED', denial, { rule, unread, payee })
  }
}
