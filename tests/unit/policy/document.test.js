import { expect, test } from 'vitest'
import { parse } from '../../../lib/core/action/parse.ts'
import { bindingSeconds, policySchema, rulesFor } from '../../../lib/core/policy/document.ts'

const read = (fields) => parse(policySchema, { version: 1, ...fields }, 'policy')
const site = 'https://app.example'

test.each([
  ['known_addresses_only', false, true],
  ['allow_unlimited_grants', true, false],
  ['allow_undescribed_typed_data', true, false],
  ['max_slippage_bps', 1000, 100],
  ['max_trailing_bytes', 512, 64],
  ['max_lifetime_seconds', 600, 600],
  ['min_witnesses', 1, 1],
  ['require_proofs', false, false],
])('%s is %s for sites and the owner, and %s for agents', (rule, forSites, forAgents) => {
  const defaults = [site, 'owner', 'agent:treasury'].map((requester) => rulesFor(read({}), requester)[rule])
  expect(defaults).toEqual([forSites, forSites, forAgents])
})

test('the more specific entry replaces a rule, and leaves the others', () => {
  const policy = read({
    sites: { max_slippage_bps: 200, min_witnesses: 2 },
    agents: { max_slippage_bps: 40 },
    requesters: { [site]: { max_slippage_bps: 0 }, 'agent:treasury': { max_slippage_bps: 30 } },
  })
  const requesters = [site, `${site}:8443`, 'owner', 'agent:treasury', 'agent:other']
  expect(requesters.map((name) => rulesFor(policy, name).max_slippage_bps)).toEqual([0, 200, 200, 30, 40])
  expect(requesters.map((name) => rulesFor(policy, name).min_witnesses)).toEqual([2, 2, 2, 1, 1])
})

test.each(['https://App.Example/', ' https://app.example ', 'https://app.example:443'])(
  '"%s" is the origin',
  (name) => {
    expect(rulesFor(read({ requesters: { [name]: { min_witnesses: 3 } } }), site).min_witnesses).toBe(3)
  },
)

test("the wallet's own bindings last 300 s, or the policy's lifetime if that is less", () => {
  expect([600, 60].map((max_lifetime_seconds) => bindingSeconds({ max_lifetime_seconds }))).toEqual([300, 60])
})

const approver = `0x${'ab'.repeat(20)}`

test('approvers must be distinct, and enough for their threshold', () => {
  for (const [approvers, cause] of [
    [{ addresses: [approver], threshold: 2 }, 'threshold: must not be more than'],
    [{ addresses: [approver], threshold: 0 }, 'threshold'],
    [{ addresses: [], threshold: 1 }, 'addresses: must hold 1 to 32'],
    [{ addresses: [approver, approver.replaceAll('ab', 'AB')], threshold: 2 }, 'addresses[1]: repeats'],
  ]) {
    expect(() => read({ sites: { approvers } })).toThrow(cause)
  }
})

test.each([
  [{ requesters: { 'https://*.app.example': {} } }, 'must be an origin'],
  [{ service: { url: 'policy.example' } }, 'service.url: must be a URL'],
  [{ sites: { max_fee: [{ chain_id: 1, amount: '0.5' }] } }, 'max_fee[0].amount: must be a whole number'],
  [{ sites: { limits: [{ chain_id: 1, asset: 'native' }] } }, 'limits[0]: must have per_action, per_day or both'],
  [{ sites: { limits: [{ chain_id: 1, asset: 'USDC', per_day: '1' }] } }, 'limits[0].asset: must be native'],
  [{ sites: { limits: Array(2).fill({ chain_id: 1, asset: 'native', per_day: '1' }) } }, 'limits[1]: repeats'],
  [{ version: 2 }, 'policy.version: must be 1'],
  [{ site: {} }, 'policy: has the unknown key "site"'],
  [{ sites: { max_slipage_bps: 1 } }, 'policy.sites: has the unknown key "max_slipage_bps"'],
  [{ requesters: { owner: { strict: true } } }, 'policy.requesters.owner: has the unknown key "strict"'],
  [{ sites: { max_slippage_bps: 0.5 } }, 'policy.sites.max_slippage_bps: must be a whole number'],
  [{ sites: { min_witnesses: 0 } }, 'policy.sites.min_witnesses: '],
  [{ agents: { known_addresses_only: 'false' } }, 'policy.agents.known_addresses_only: '],
  [{ requesters: { 'app.example': {} } }, '["app.example"]: must be an origin'],
  [{ requesters: { [`${site}/swap`]: {} } }, 'must be an origin'],
  [{ requesters: { [site]: {}, [`${site}/`]: {} } }, `names ${site} a second time`],
])('refuses %j', (fields, message) => {
  expect(() => read(fields)).toThrow(message)
})
