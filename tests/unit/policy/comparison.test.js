import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '../../../lib/core/action/refusal.ts'
import { describeChanges } from '../../../lib/core/policy/changes.ts'
import { loosens } from '../../../lib/core/policy/comparison.ts'
import { rulesFor } from '../../../lib/core/policy/document.ts'
import { withoutException, withRule, withService } from '../../../lib/core/policy/edits.ts'
import { quorumsToSign, shortfall, wantsPasskey } from '../../../lib/core/policy/safeguards.ts'
import { requireAllowed } from '../../../lib/core/policy/verdict.ts'
import * as any from './arbitrary.js'

const audience = fc.constantFrom('sites', 'agents', ...any.named)
const edit = fc.oneof(
  ...Object.entries(any.ruleValues).map(([rule, values]) =>
    fc.tuple(audience, fc.option(values, { nil: undefined })).map(
      ([who, value]) =>
        (policy) =>
          withRule(policy, who, rule, value),
    ),
  ),
  fc.constantFrom(...any.named).map((who) => (policy) => withoutException(policy, who)),
  fc.option(any.serviceUrl, { nil: undefined }).map((url) => (policy) => withService(policy, url)),
)
const pair = fc
  .tuple(any.policy, fc.array(edit, { minLength: 1, maxLength: 3 }))
  .map(([before, edits]) => [before, edits.reduce((policy, apply) => apply(policy), before)])

const stranger = `0x${'11'.repeat(20)}`
const harmless = {
  parties: [],
  grants: [],
  slippageBps: 0,
  trailingBytes: 0,
  lifetimeSeconds: 1,
  fee: 0n,
  spending: [],
  spent: [],
  witnesses: 3,
  proven: true,
}
const amounts = [1n, 10n, 11n, 101n]
/** Each tries one rule only, so that no other rule's denial hides what that one lets through. */
const probes = [
  { parties: [{ role: 'recipient', address: stranger }] },
  { grants: [{ asset: any.token, spender: stranger, amount: 2n ** 128n }] },
  { undescribed: true },
  ...[1, 101, 1001].map((slippageBps) => ({ slippageBps })),
  ...[1, 65, 513].map((trailingBytes) => ({ trailingBytes })),
  ...[2, 601].map((lifetimeSeconds) => ({ lifetimeSeconds })),
  ...[1, 2].map((witnesses) => ({ witnesses })),
  { proven: false },
  ...['https://one.example/v1', 'https://one.example/v2'].map((deniedBy) => ({ deniedBy })),
  ...[1, 2].flatMap((chainId) => [
    ...amounts.map((fee) => ({ chainId, fee })),
    ...['native', any.token].flatMap((asset) => [
      { chainId, spending: [{ asset, amount: 1n }], anyChain: true },
      ...[{ lacksPasskey: true }, { signers: [] }, ...any.approvers.map((each) => ({ signers: [each] }))].flatMap(
        (who) => amounts.map((amount) => ({ ...who, chainId, spending: [{ asset, amount }] })),
      ),
      ...amounts.map((amount) => ({ chainId, spending: [{ asset, amount }] })),
      ...amounts.map((amount) => ({
        chainId,
        spending: [{ asset, amount: 1n }],
        spent: [{ asset, amount: amount - 1n }],
      })),
    ]),
  ]),
].map((probe) => ({ ...harmless, chainId: 1, ...probe }))

function allows(policy, rules, request) {
  const stake = { ...request, usualFee: 0n, isUnknown: request.undescribed }
  const approvals = (request.signers ?? []).map((approver) => ({ approver }))
  if (request.signers && shortfall(quorumsToSign(rules, stranger, stake), approvals) > 0) return false
  if (request.lacksPasskey && wantsPasskey(rules, stake)) return false
  if (rules.require_proofs && !request.proven) return false
  if (request.witnesses < rules.min_witnesses || (policy.service && policy.service.url === request.deniedBy))
    return false
  try {
    requireAllowed(request, rules, new Map())
    return true
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}

test('a change that is called no loosening allows nothing that was denied', { timeout: 60_000 }, () => {
  let compared = 0
  const holds = ([before, after]) => {
    if (loosens(before, after)) return
    for (const requester of [...any.named, 'https://other.example', 'agent:other']) {
      const [was, is] = [rulesFor(before, requester), rulesFor(after, requester)]
      if (JSON.stringify([was, before.service]) === JSON.stringify([is, after.service])) continue
      compared++
      expect(probes.filter((probe) => allows(after, is, probe) && !allows(before, was, probe))).toEqual([])
    }
  }
  fc.assert(fc.property(pair, holds), { seed: 5, numRuns: 2000 })
  expect(compared).toBeGreaterThan(500)
})

test('the owner is shown a looser rule exactly when the password is needed', () => {
  const names = { chain: String, unit: ({ asset }) => ({ name: asset, symbol: 'X', decimals: 1, source: 'list' }) }
  const holds = ([before, after]) => {
    const shown = describeChanges(before, after, names).flatMap(({ changes }) => changes)
    expect(shown.some((change) => change.loosens)).toBe(loosens(before, after))
  }
  fc.assert(fc.property(pair, holds), { seed: 5, numRuns: 2000 })
})

const limits = (...each) => ({ sites: { limits: each.map((caps) => ({ chain_id: 1, asset: 'native', ...caps })) } })
const strict = { sites: { max_slippage_bps: 50 } }
const service = (url) => ({ service: { url } })

test.each([
  ['a default written out', {}, { sites: { min_witnesses: 1 } }, false],
  ['a first limit', {}, limits({ per_day: '9' }), false],
  ['a lower limit, compared as a number', limits({ per_day: '10' }), limits({ per_day: '9' }), false],
  ['an asset taken off the limits', limits({ per_day: '9' }), limits(), false],
  [
    'an asset added to the limits',
    limits({ per_day: '9' }),
    limits({ per_day: '9' }, { asset: any.token, per_day: '1' }),
    true,
  ],
  ['a daily cap swapped for one at once', limits({ per_day: '9' }), limits({ per_action: '1' }), true],
  ['an exception that lifts the limits', limits(), { ...limits(), requesters: { owner: { limits: null } } }, true],
  ['a strict exception removed', { requesters: { owner: strict.sites } }, {}, true],
  ['a loose exception removed', { ...strict, requesters: { owner: { max_slippage_bps: 90 } } }, strict, false],
  ["an agent given the sites' default", {}, { requesters: { 'agent:a': { max_slippage_bps: 1000 } } }, true],
  ['the sites loosened behind a strict owner', strict, { requesters: { owner: strict.sites } }, true],
  ['a first service', {}, service('https://a.example/x'), false],
  ['another path of the service', service('https://a.example/x'), service('https://a.example/y'), true],
])('%s', (_, before, after, expected) => {
  expect(loosens({ version: 1, ...before }, { version: 1, ...after })).toBe(expected)
})
