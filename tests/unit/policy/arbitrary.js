import fc from 'fast-check'

// Few values for each rule, so that two policies and a request often meet at a boundary.

export const token = `erc20:0x${'aa'.repeat(20)}`
export const named = ['https://app.example', 'owner', 'agent:treasury']
export const chainId = fc.constantFrom(1, 2)
export const asset = fc.constantFrom('native', token)

const some = (members) => fc.record(members, { requiredKeys: [], noNullPrototype: true })
const amount = fc.constantFrom('0', '9', '10', '100')
const caps = some({ per_action: amount, per_day: amount }).filter((each) => Object.keys(each).length > 0)
const limit = fc.tuple(chainId, asset, caps).map(([chain_id, asset, most]) => ({ chain_id, asset, ...most }))

const above = fc.uniqueArray(fc.record({ chain_id: chainId, asset, amount }, { noNullPrototype: true }), {
  selector: (each) => each.chain_id + each.asset,
  maxLength: 3,
})
export const approvers = ['22', '33', '44'].map((byte) => `0x${byte.repeat(20)}`)
const quorum = fc
  .tuple(fc.subarray(approvers, { minLength: 1 }), fc.constantFrom(1, 2), some({ above }))
  .map(([addresses, count, rest]) => ({ addresses, threshold: Math.min(count, addresses.length), ...rest }))

export const ruleValues = {
  known_addresses_only: fc.boolean(),
  allow_unlimited_grants: fc.boolean(),
  allow_undescribed_typed_data: fc.boolean(),
  allow_unverified_readings: fc.boolean(),
  allow_unknown_functions: fc.boolean(),
  max_slippage_bps: fc.constantFrom(0, 100, 1000, 2000),
  max_trailing_bytes: fc.constantFrom(0, 64, 512, 600),
  max_lifetime_seconds: fc.constantFrom(1, 600, 900),
  require_proofs: fc.boolean(),
  min_witnesses: fc.constantFrom(1, 2, 3),
  max_fee: fc.uniqueArray(fc.record({ chain_id: chainId, amount }, { noNullPrototype: true }), {
    selector: ({ chain_id }) => chain_id,
    maxLength: 2,
  }),
  limits: fc.option(fc.uniqueArray(limit, { selector: (each) => each.chain_id + each.asset, maxLength: 4 })),
  require_passkey: fc.oneof(
    fc.boolean(),
    above.map((list) => ({ above: list })),
  ),
  approvers: fc.option(quorum),
}

export const serviceUrl = fc.constantFrom('https://one.example/v1', 'https://one.example/v2')

const rules = some(ruleValues)
export const policy = some({
  sites: rules,
  agents: rules,
  requesters: some(Object.fromEntries(named.map((name) => [name, rules]))),
  service: serviceUrl.map((url) => ({ url })),
}).map((members) => ({ version: 1, ...members }))
