import type { Address } from 'viem'
import { handoversIn } from '../action/account-records.ts'
import type { Action, Grant } from '../action/action.ts'
import { amountOf } from '../action/amount-notation.ts'
import { isFungible, isUnlimitedIn, type Supplies } from '../action/asset.ts'
import { maxBps } from '../action/bounds.ts'
import { Refusal, type Unread } from '../action/refusal.ts'
import { type Evidence, innerGrantsOf, limitsOfKind } from '../decode/limits.ts'
import type { MessageReading } from '../decode/message.ts'
import { unknownParty } from '../decode/parties.ts'
import { payeesOf } from '../decode/payees.ts'
import { type Beneficiary, flatten, isUnknownCall, isUnverified, placeOrders, type Reading } from '../decode/reading.ts'
import { addressesIn, unknownFunction } from '../decode/unnamed.ts'
import { feeCapOn } from './comparison.ts'
import type { Directory } from './directory.ts'
import { allows, type Rules } from './document.ts'
import { boundSlippage, forwardedSlippage, priceSlippage } from './slippage.ts'
import { limitBroken, type Spending } from './spending.ts'

type Party = Omit<Beneficiary, 'role'> & {
  role: Beneficiary['role'] | 'target'
  /** The contract in which the party gains a record of the account. */
  recordIn?: Address
  /** Whether it is a party as the payee of a plain payment. */
  isPaid?: boolean
}

/** What the rules are checked against. It has the same shape for an action and a message. */
export type RuleInputs = {
  parties: Party[]
  grants: Grant[]
  slippageBps: number
  trailingBytes: number
  lifetimeSeconds: number
  undescribed: boolean
  placesOrder?: boolean
  hidesRecipient?: boolean
  /** The first call whose name nobody vouches for. */
  unverified?: Reading
  /** The first call that is read by its effects alone. */
  unnamed?: Reading
  anyChain?: boolean
  unjudged?: MessageReading['unjudged']
  unread?: Unread
  /** Why a Safe's slippage or spending could not be measured. */
  unmeasured?: { slippage?: string; spending?: string }
}

/** A minimum of zero is 100% slippage, even where the swap's proceeds are not measured. */
function hasNoMinimum({ sentBy }: Reading): boolean {
  return (sentBy?.limits ?? []).some((limit) => limit.kind === 'receive' && !limit.exact && limit.amount === 0n)
}

function beneficiariesIn(reading: Reading): Party[] {
  const payees = payeesOf(reading)
  return reading.beneficiaries.map((each) => ({
    ...each,
    isPaid: each.role === 'recipient' && payees.includes(each.address),
  }))
}

/** A send of the native asset has its payee for a target. */
function targetIn(reading: Reading): Party[] {
  const { target, method } = reading
  return target
    ? [{ role: 'target', address: target, isPaid: method === '' && payeesOf(reading).includes(target) }]
    : []
}

function decodedFacts(readings: Reading[], lifetimeSeconds: number): RuleInputs {
  const all = readings.flatMap(flatten)
  return {
    parties: [...all.flatMap(beneficiariesIn), ...all.flatMap(targetIn)],
    grants: [...limitsOfKind(readings, 'grant'), ...innerGrantsOf(readings)],
    slippageBps: all.some(hasNoMinimum) ? 10_000 : 0,
    trailingBytes: Math.max(...readings.map((call) => flatten(call).reduce((n, each) => n + each.trailingBytes, 0))),
    lifetimeSeconds,
    undescribed: false,
    placesOrder: placeOrders(readings),
    unverified: all.find(isUnverified),
    hidesRecipient: all.some(({ hidesRecipient }) => hidesRecipient),
  }
}

/** The action's bounds count as well as its simulation, because the outcome may move within them before signing. */
export function actionFacts(action: Action, evidence: Evidence, now: number): RuleInputs {
  const decoded = decodedFacts(evidence.readings, action.expires_at - now)
  const raised = [...action.grant_max, ...evidence.simulation.steps.flatMap(({ grants }) => grants)]
  const unnamed = evidence.readings.filter(isUnknownCall)
  const payees = evidence.readings.flatMap(flatten).flatMap(payeesOf)
  return {
    ...decoded,
    unnamed: unnamed[0],
    parties: [
      ...decoded.parties,
      ...unnamed.flatMap(addressesIn).map(unknownParty),
      ...action.receive_min.map(({ recipient, asset }) => ({
        role: 'recipient' as const,
        address: recipient,
        isPaid: isFungible(asset) && payees.includes(recipient),
      })),
      ...raised.map(({ spender }) => ({ role: 'spender' as const, address: spender })),
      ...handoversIn(evidence.records).map(({ party, contract }) => ({
        role: 'spender' as const,
        address: party,
        recordIn: contract,
      })),
    ],
    grants: [...decoded.grants, ...raised],
    slippageBps: Math.max(
      decoded.slippageBps,
      priceSlippage(evidence),
      forwardedSlippage(evidence),
      boundSlippage(action, evidence),
    ),
  }
}

export function messageFacts(reading: MessageReading, lifetimeSeconds: number): RuleInputs {
  const decoded = decodedFacts([{ ...reading, target: reading.paidToken ?? reading.target }], lifetimeSeconds)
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
    unjudged: reading.unjudged,
  }
}

/** `fee` is the most that the whole action can cost. */
export type RuleContext = RuleInputs & Spending & { fee: bigint; supplies?: Supplies }

const ownersSources: unknown[] = ['account', 'watched', 'deployment', 'book']

/** Returns the sentence of its denial, if the rule is broken. */
type RuleCheck = (facts: RuleContext, rules: Rules, directory: Directory) => string | false | undefined

/** An address of unknown role may be any listed token or contract, since honest calls name those all the time. */
export function unknownParties({ parties }: RuleInputs, directory: Directory) {
  return parties.filter(({ role, address, isGuess, isPaid }) => {
    const listing = directory.get(address)
    if (listing?.source === 'payee') return !(isPaid || (listing.token && (role === 'target' || role === 'unknown')))
    if (role === 'unknown' || isGuess) return !listing
    return !(ownersSources.includes(listing?.source) || (role === 'target' && listing?.token))
  })
}

/** The entries for payments only that the request names as something else. They vouch for nothing in it. */
export const misusedPayees = (inputs: RuleInputs, directory: Directory) =>
  unknownParties(inputs, directory).flatMap(({ address }) =>
    directory.get(address)?.source === 'payee' ? address : [],
  )

const notMeasured = (what: string, cause: string) =>
  `The Safe's transaction fails in the simulation, so the policy cannot judge ${what}. ${cause} Execute the Safe's earlier transactions first, or put them in the same batch.`

/** The simulation enforces the first two of these, and safeguards.ts the other two. */
type EnforcedElsewhere = 'min_witnesses' | 'require_proofs' | 'require_passkey' | 'approvers'

export type CheckedRule = Exclude<keyof Rules, EnforcedElsewhere>

const ruleChecks: Record<CheckedRule, RuleCheck> = {
  // It comes first, so that such a call is refused as opaque whatever other rule it breaks.
  allow_unknown_functions: ({ unnamed }, rules) =>
    unnamed &&
    !allows('allow_unknown_functions', rules) &&
    `${unknownFunction(unnamed.method, unnamed.target)} ${rules.approvers ? "Nor could an approver's wallet." : 'The policy allows no unknown functions.'}`,
  known_addresses_only(facts, rules, directory) {
    if (rules.known_addresses_only && facts.unjudged === 'party')
      return 'This can give power to someone whom it names by no address, and the policy allows known addresses only.'
    const [party] = unknownParties(facts, directory)
    if (!rules.known_addresses_only) return false
    if (!party)
      return (
        facts.hidesRecipient &&
        'Countersign cannot name everyone whom this call may pay, and the policy allows known addresses only. Use a route whose call names its recipient.'
      )
    const { role, address, power, recordIn } = party
    const who = recordIn
      ? `This may give ${address} power over the account in ${recordIn}. That address`
      : `The ${role === 'unknown' || power ? 'address' : role} ${address}`
    if (directory.get(address)?.source === 'payee')
      return `${who} is in the address book for payments only, and this is not a plain payment to it. The owner can allow more in Settings, under Address book.`
    return `${who} is not in the address book, and the policy allows known addresses only.`
  },
  allow_unlimited_grants({ grants, parties, supplies }, rules) {
    const grant = grants.find(({ asset, amount }) => isUnlimitedIn(supplies, asset, amount))
    const borrower = parties.find(({ hasNoLimit }) => hasNoLimit)
    const power = grant
      ? `${grant.spender} take any amount of ${grant.asset}`
      : borrower && `${borrower.address} borrow any amount`
    return !rules.allow_unlimited_grants && power && `This lets ${power}, and the policy allows no unlimited grants.`
  },
  allow_undescribed_typed_data: ({ undescribed, placesOrder }, rules) =>
    (undescribed || placesOrder) &&
    !allows('allow_undescribed_typed_data', rules) &&
    `The effects of ${undescribed ? 'this typed data' : 'the order that this call signs'} are unknown, and the policy allows only what Countersign can describe.`,
  allow_unverified_readings: ({ unverified }, rules) =>
    unverified &&
    !allows('allow_unverified_readings', rules) &&
    `Only a list of signatures names the function ${unverified.method} on ${unverified.target}, and the policy allows no unverified names. The owner can teach the wallet this contract.`,
  max_slippage_bps({ slippageBps, unmeasured }, { max_slippage_bps: most }) {
    const slippage = slippageBps === maxBps ? 'has no real limit' : `is ${slippageBps / 100}%`
    if (slippageBps > most) return `The slippage ${slippage}, and the policy allows at most ${most / 100}%.`
    return most < 10_000 && unmeasured?.slippage && notMeasured("its swap's slippage", unmeasured.slippage)
  },
  max_trailing_bytes: ({ trailingBytes }, { max_trailing_bytes: most }) =>
    trailingBytes > most && `${trailingBytes} unexplained bytes follow the arguments, and the policy allows ${most}.`,
  max_lifetime_seconds: ({ lifetimeSeconds }, { max_lifetime_seconds: most }) =>
    lifetimeSeconds > most && `This stays valid for ${lifetimeSeconds} s, and the policy allows at most ${most} s.`,
  max_fee({ chainId, fee }, rules) {
    const most = feeCapOn(rules.max_fee, chainId)
    return (
      most !== undefined &&
      fee > BigInt(most) &&
      `The fee can reach ${amountOf(fee, 'native')}, and the policy allows ${amountOf(most, 'native')}.`
    )
  },
  limits(facts, rules) {
    if (!rules.limits) return undefined
    if (facts.unjudged === 'spending')
      return 'This can spend more than it names, or funds outside this chain, so the spending limits cannot count it.'
    if (facts.anyChain && facts.spending.length > 0)
      return 'This signature is valid on any chain, so the limits of one cannot hold it.'
    return facts.unmeasured?.spending
      ? notMeasured('what it spends', facts.unmeasured.spending)
      : limitBroken(facts, rules)
  },
}

export const firstBrokenRule = (facts: RuleContext, rules: Rules, directory: Directory) =>
  (Object.keys(ruleChecks) as CheckedRule[]).find((rule) => ruleChecks[rule](facts, rules, directory))

/** Throws POLICY_DENIED for the first rule that the request breaks, or OPAQUE_PAYLOAD for an unknown function. */
export function requireAllowed(facts: RuleContext, rules: Rules, directory: Directory): void {
  for (const [rule, check] of Object.entries(ruleChecks)) {
    const denial = check(facts, rules, directory)
    const unread = {
      allow_undescribed_typed_data: facts.unread,
      allow_unverified_readings: facts.unverified?.unread,
      allow_unknown_functions: facts.unnamed?.unread,
    }[rule]
    if (denial)
      throw new Refusal(rule === 'allow_unknown_functions' ? 'OPAQUE_PAYLOAD' : 'POLICY_DENIED', denial, {
        rule,
        unread,
      })
  }
}
