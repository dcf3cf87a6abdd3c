import { isAgent } from '../action/agent.ts'
import { assetSchema } from '../action/asset.ts'
import { address, chainId, httpUrl, uint256, uniqueLists } from '../action/primitives.ts'
import { originWithoutKeys } from '../action/redact.ts'
import { z } from '../action/zod.ts'

const whole = (min: number, max: number) => z.int('must be a whole number').min(min).max(max)

/** An amount in base units. It is kept as decimal text, so that a policy is plain JSON. */
const amount = uint256.transform(String)

/** An NFT is limited by its collection, and an allowance inside Permit2 by its token. */
const limitable = z
  .string()
  .transform((text) => text.trim().toLowerCase())
  .pipe(assetSchema)
  .refine((asset): boolean => !/^permit2:|\//.test(asset), 'must be native, an erc20: token, or a whole NFT collection')

const limit = z
  .strictObject({ chain_id: chainId, asset: limitable, per_action: amount.optional(), per_day: amount.optional() })
  .refine(({ per_action, per_day }) => (per_action ?? per_day) !== undefined, 'must have per_action, per_day or both')

const eachOnce = uniqueLists(1000, 'repeats an earlier entry')

const threshold = z.strictObject({ chain_id: chainId, asset: limitable, amount })
export type Threshold = z.output<typeof threshold>

/** The amounts above which a rule applies. For an asset that is not listed, the rule applies to any amount. */
const above = eachOnce(threshold, ({ chain_id, asset }) => `${chain_id} ${asset}`)

export const maxApprovers = 32

const approvers = z
  .strictObject({
    addresses: eachOnce(address, String).refine(
      ({ length }) => length >= 1 && length <= maxApprovers,
      `must hold 1 to ${maxApprovers} addresses`,
    ),
    threshold: whole(1, maxApprovers),
    above: above.optional(),
  })
  .refine(({ addresses, threshold }) => threshold <= addresses.length, {
    path: ['threshold'],
    error: 'must not be more than the number of addresses',
  })

const rules = z.strictObject({
  known_addresses_only: z.boolean(),
  allow_unlimited_grants: z.boolean(),
  allow_undescribed_typed_data: z.boolean(),
  allow_unverified_readings: z.boolean(),
  allow_unknown_functions: z.boolean(),
  max_slippage_bps: whole(0, 65535),
  max_trailing_bytes: whole(0, 128 * 1024),
  max_lifetime_seconds: whole(1, 7 * 24 * 3600),
  min_witnesses: whole(1, 16),
  require_proofs: z.boolean(),
  max_fee: eachOnce(z.strictObject({ chain_id: chainId, amount }), ({ chain_id }) => `${chain_id}`),
  /** An empty list denies every asset. `null` lifts, for one requester, the limits that the general rules set. */
  limits: eachOnce(limit, ({ chain_id, asset }) => `${chain_id} ${asset}`).nullable(),
  require_passkey: z.union(
    [z.boolean(), z.strictObject({ above })],
    'must be true, false or { above: [{ chain_id, asset, amount }] }',
  ),
  /** `null` lifts the general rule, as for `limits`. */
  approvers: approvers.nullable(),
})

export type Rules = z.output<typeof rules>

const someRules = rules.partial()

/** An entry for `https://App.example/` must not be silently unused, so it is read as the origin that it names. */
function toRequester(name: string): string | undefined {
  if (name === 'owner' || /^agent:.+$/.test(name)) return name
  // A wildcard would parse as a host, and match no site.
  const url = URL.canParse(name) && !name.includes('*') ? new URL(name) : undefined
  return url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` ? url.origin : undefined
}

const requesters = z.record(z.string(), someRules).transform((entries, context) => {
  const named = new Map<string, z.output<typeof someRules>>()
  for (const [name, entry] of Object.entries(entries)) {
    const requester = toRequester(name.trim())
    if (requester && !named.has(requester)) named.set(requester, entry)
    else {
      const message = requester ? `names ${requester} a second time` : 'must be an origin, agent:<name> or owner'
      context.addIssue({ code: 'custom', path: [name], message })
    }
  }
  return Object.fromEntries(named)
})

export const policySchema = z.strictObject({
  version: z.literal(1, 'must be 1'),
  sites: someRules.optional(),
  agents: someRules.optional(),
  requesters: requesters.optional(),
  service: z.strictObject({ url: httpUrl }).optional(),
})

export type Policy = z.output<typeof policySchema>

const siteDefaults: Rules = {
  known_addresses_only: false,
  allow_unlimited_grants: true,
  allow_undescribed_typed_data: true,
  allow_unverified_readings: true,
  allow_unknown_functions: true,
  max_slippage_bps: 1000,
  max_trailing_bytes: 512,
  max_lifetime_seconds: 600,
  min_witnesses: 1,
  require_proofs: false,
  max_fee: [],
  limits: null,
  require_passkey: false,
  approvers: null,
}

const agentDefaults: Rules = {
  ...siteDefaults,
  known_addresses_only: true,
  allow_unlimited_grants: false,
  allow_undescribed_typed_data: false,
  allow_unverified_readings: false,
  allow_unknown_functions: false,
  max_slippage_bps: 100,
  max_trailing_bytes: 64,
}

export function rulesFor(policy: Policy, requester: string): Rules {
  const [defaults, forAll] = isAgent(requester) ? [agentDefaults, policy.agents] : [siteDefaults, policy.sites]
  const named = { ...forAll, ...policy.requesters?.[requester] }
  // No name is less than an unverified one, so a policy that refuses those allows unknown functions only by saying so.
  const isLenient = [forAll, named].every((some) => allows('allow_unverified_readings', { ...defaults, ...some }))
  return { ...defaults, ...(!isLenient && { allow_unknown_functions: false }), ...named }
}

const overrulable = ['allow_undescribed_typed_data', 'allow_unverified_readings', 'allow_unknown_functions'] as const
type Overrulable = (typeof overrulable)[number]

export const canBeOverruled = (rule: string): rule is Overrulable => overrulable.some((each) => each === rule)

export const allows = (rule: Overrulable, rules: Rules) => rules[rule] && !overrulerOf(rule, rules)

/** The rule that turns one of these off, whatever it is set to. The first three must know what a request does. */
export function overrulerOf(rule: Overrulable, rules: Rules) {
  // An approver's wallet cannot know of this one's guard, so it could not read such a call.
  if (rule === 'allow_unknown_functions') return rules.approvers ? 'approvers' : undefined
  if (rules.limits) return 'limits'
  if (rules.approvers) return 'approvers'
  if (rules.known_addresses_only) return 'known_addresses_only'
  const isStrict = rule === 'allow_unverified_readings' && !rules.allow_undescribed_typed_data
  return isStrict ? 'allow_undescribed_typed_data' : undefined
}

export const quorumOf = (rules: Rules) => ({ minWitnesses: rules.min_witnesses, requireProofs: rules.require_proofs })

/** How long an action or a message that the wallet itself binds stays valid. Signing on a device takes longer. */
export const bindingSeconds = ({ max_lifetime_seconds }: Rules, isOnDevice = false) =>
  Math.min(isOnDevice ? 600 : 300, max_lifetime_seconds)

/** Cuts the service's URL down to its origin, because its path, query or subdomain may hold an API key. */
export function withoutSecrets({ service, ...policy }: Policy): Policy {
  return { ...policy, ...(service && { service: { url: originWithoutKeys(service.url) } }) }
}
