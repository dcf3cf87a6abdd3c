import { maxUint160, maxUint256, pad } from 'viem'
import { describe, expect, test } from 'vitest'
import { permit2Address } from '../../../lib/core/action/asset.ts'
import { struct } from '../../../lib/core/action/hash.ts'
import { readMessage } from '../../../lib/core/decode/message.ts'
import { parseTypedData } from '../../../lib/core/decode/payload.ts'
import {
  account,
  asset,
  bob,
  cautioned,
  context,
  grant,
  receive,
  refusal,
  router,
  send,
  shown,
  usdc,
  weth,
} from './support.js'

const tokenDomain = { name: 'Coin', version: '2', chainId: 1, verifyingContract: usdc }
const permit2Domain = { name: 'Permit2', chainId: 1, verifyingContract: permit2Address }
const [token, allowed] = [asset('erc20', usdc), asset('permit2', usdc)]

/** The first of `structs` is the primary type. */
function read(structs, message, domain = tokenDomain) {
  const types = Object.fromEntries(Object.entries(structs).map(([name, members]) => [name, struct(members)]))
  const payload = parseTypedData({ types, primaryType: Object.keys(types)[0], domain, message }, 'v4')
  return readMessage(payload, { account }, context)
}

describe('an ERC-2612 permit', () => {
  const Permit = 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline'
  const message = { owner: account, spender: bob, value: 5, nonce: 3, deadline: 900 }

  test('grants for ever, though its signature has a deadline', async () => {
    const reading = await read({ Permit }, message)
    expect(reading).toMatchObject({
      intent: 'Allow spending',
      target: usdc,
      method: 'Permit',
      described: true,
      deadline: 900n,
      anyChain: false,
      cautions: [],
    })
    expect([reading.limits, reading.beneficiaries]).toEqual([
      [grant(token, 5n, bob)],
      [{ role: 'spender', address: bob }],
    ])
    expect(shown(reading.fields)).toEqual({
      Owner: account,
      Allowance: [5n, token],
      Spender: bob,
      Nonce: '3',
      'Signature deadline': 900n,
      'Primary type': 'Permit',
      'Domain name': 'Coin',
      'Domain version': '2',
      'Domain chainId': '1',
      'Domain verifyingContract': usdc,
    })
  })

  test.each([
    [{ owner: router }, tokenDomain, `the tokens of ${router}`],
    [{}, { ...tokenDomain, verifyingContract: router }, 'does not answer as an ERC-20 token'],
    [{ note: 'only $1' }, tokenDomain, 'Dropped, and not signed, because the types do not declare them: message.note.'],
  ])('keeps its limit with the caution for %j', async (changes, domain, words) => {
    const { limits, cautions } = await read({ Permit }, { ...message, ...changes }, domain)
    expect(limits).toEqual([grant(asset('erc20', domain.verifyingContract), 5n, bob)])
    expect(cautions).toEqual([cautioned(words)])
  })

  test.each(['string note', `${Permit},string note`, Permit.replace('uint256 value', 'uint128 value')])(
    'is not Permit(%s)',
    async (members) => {
      expect(await read({ Permit: members }, { ...message, note: 'hi' })).toMatchObject({
        described: false,
        limits: [],
      })
    },
  )

  test('is not one whose verifyingContract is a string, which is shown as text', async () => {
    const reading = await read({ Permit, EIP712Domain: 'string verifyingContract' }, message, {
      verifyingContract: usdc,
    })
    expect(reading).toMatchObject({ described: false, target: undefined, anyChain: true })
    expect(reading.fields.at(-1)).toEqual({ label: 'Domain verifyingContract', value: { type: 'foreign', text: usdc } })
  })
})

test.each([
  [true, 0, 'Allow spending', maxUint256, undefined],
  [false, 900, 'Revoke allowance', 0n, 900n],
])('a DAI permit with allowed %s and expiry %s', async (isAllowed, expiry, intent, amount, deadline) => {
  const Permit = 'address holder,address spender,uint256 nonce,uint256 expiry,bool allowed'
  const reading = await read({ Permit }, { holder: account, spender: bob, nonce: 0, expiry, allowed: isAllowed })
  expect([reading.intent, reading.limits, reading.deadline]).toEqual([intent, [grant(token, amount, bob)], deadline])
})

describe('Permit2', () => {
  const PermitDetails = 'address token,uint160 amount,uint48 expiration,uint48 nonce'
  const TokenPermissions = 'address token,uint256 amount'
  const single = { PermitSingle: 'PermitDetails details,address spender,uint256 sigDeadline', PermitDetails }
  const details = { token: usdc, amount: maxUint160, expiration: 5000, nonce: 0 }
  const allowance = { details, spender: bob, sigDeadline: 900 }
  const permitted = { token: usdc, amount: 5 }
  const transfer = { permitted, spender: bob, nonce: 1, deadline: 900 }
  const rest = 'permitted,address spender,uint256 nonce,uint256 deadline'

  test("keeps the allowance's end apart from the signature's", async () => {
    const { limits, deadline } = await read(single, allowance, permit2Domain)
    expect([limits, deadline]).toEqual([[grant(allowed, maxUint160, bob, 5000n)], 900n])
  })

  test('with an expiration of zero can be used until the signature ends', async () => {
    const types = { PermitBatch: 'PermitDetails[] details,address spender,uint256 sigDeadline', PermitDetails }
    const message = { ...allowance, details: [details, { token: weth, amount: 6, expiration: 0, nonce: 0 }] }
    const { limits } = await read(types, message, permit2Domain)
    expect(limits).toEqual([grant(allowed, maxUint160, bob, 5000n), grant(asset('permit2', weth), 6n, bob, 900n)])
  })

  test.each([{ verifyingContract: router }, { name: 'Other' }, { version: '1' }])(
    'is not the domain with %j',
    async (changes) => {
      const cautions = [cautioned('the form of a permit (Permit2) but not its domain')]
      expect(await read(single, allowance, { ...permit2Domain, ...changes })).toMatchObject({
        described: false,
        cautions,
      })
    },
  )

  test('says that a one-off transfer names no recipient', async () => {
    const reading = await read(
      { PermitTransferFrom: `TokenPermissions ${rest}`, TokenPermissions },
      transfer,
      permit2Domain,
    )
    expect(reading).toMatchObject({
      intent: 'Allow one transfer',
      cautions: [cautioned('names no recipient')],
    })
    expect([reading.limits, reading.beneficiaries]).toEqual([
      [grant(allowed, 5n, bob, 900n)],
      [{ role: 'spender', address: bob }],
    ])
  })

  test('adds up a token that a batch lists twice', async () => {
    const types = { PermitBatchTransferFrom: `TokenPermissions[] ${rest}`, TokenPermissions }
    const { limits } = await read(types, { ...transfer, permitted: [permitted, permitted] }, permit2Domain)
    expect(limits).toEqual([grant(allowed, 10n, bob, 900n)])
  })

  test.each([
    ['PermitWitnessTransferFrom', '', permitted],
    ['PermitBatchWitnessTransferFrom', '[]', [permitted]],
  ])('%s keeps its limit, and its witness is undescribed', async (name, many, tokens) => {
    const types = {
      [name]: `TokenPermissions${many} ${rest},Order witness`,
      TokenPermissions,
      Order: 'address to,bytes hook',
    }
    const withHook = (hook) =>
      read(types, { ...transfer, permitted: tokens, witness: { to: router, hook } }, permit2Domain)
    const { described, limits, summary } = await withHook('0x')
    expect([described, limits]).toEqual([false, [grant(allowed, 5n, bob, 900n)]])
    expect(shown(summary)).toEqual({ 'witness.to': router, 'witness.hook': '0x' })
    await expect(withHook('0x01')).rejects.toMatchObject(refusal('"witness.hook"'))
  })
})

describe('ERC-3009', () => {
  const nonce = pad('0x01')

  test.each(['TransferWithAuthorization', 'ReceiveWithAuthorization'])('%s is a payment', async (name) => {
    const types = {
      [name]: 'address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce',
    }
    const reading = await read(types, { from: account, to: bob, value: 5, validAfter: 0, validBefore: 900, nonce })
    expect(reading).toMatchObject({ deadline: 900n, beneficiaries: [{ role: 'recipient', address: bob }] })
    expect(reading.limits).toEqual([send(token, 5n), receive(token, 5n, bob)])
  })

  test('a cancellation moves nothing', async () => {
    const reading = await read(
      { CancelAuthorization: 'address authorizer,bytes32 nonce' },
      { authorizer: account, nonce },
    )
    expect(reading).toMatchObject({ intent: 'Cancel a payment authorisation', described: true, limits: [] })
  })
})

describe('undescribed typed data', () => {
  test('is shown field by field', async () => {
    const types = { Vote: 'Voter[] voters,int8[] none,bytes32 salt,bytes4 hook', Voter: 'address who,bool yes' }
    const message = { voters: [{ who: bob, yes: false }], none: [], salt: pad('0x09'), hook: '0x00000000' }
    const reading = await read(types, message, { name: 'Poll', salt: pad('0x01') })
    expect(reading).toMatchObject({ intent: 'Sign typed data', described: false, anyChain: true })
    expect(shown(reading.summary)).toEqual({
      'voters[0].who': bob,
      'voters[0].yes': 'false',
      none: 'Empty',
      salt: pad('0x09'),
      hook: '0x00000000',
    })
  })

  test.each([
    ['bytes data', { data: '0x0001' }, '"data"'],
    ['bytes32[] hashes', { hashes: [pad('0x00'), pad('0x01')] }, '"hashes[1]"'],
    ['Inner nonce', { nonce: { call: '0x01' } }, '"nonce.call"'],
  ])('with %s is opaque', async (Order, message, cause) => {
    await expect(read({ Order, Inner: 'bytes call' }, message)).rejects.toMatchObject(refusal(cause))
  })

  test("in Countersign's own domain is opaque", async () => {
    await expect(read({ Note: 'bool a' }, { a: true }, { name: 'Countersign' })).rejects.toMatchObject(
      refusal('own domain'),
    )
  })
})
