import { maxUint48, maxUint160, pad } from 'viem'
import { expect, test } from 'vitest'
import { permit2Address } from '../../../lib/core/action/asset.ts'
import {
  account,
  asset,
  bob,
  cautioned,
  encode,
  grant,
  read,
  receive,
  refusal,
  router,
  send,
  shown,
  usdc,
  weth,
} from './support.js'

const call = (signature, args, target = permit2Address) => read(target, encode(signature, args))
const approve = 'approve(address,address,uint160,uint48)'
const details = '(address,uint160,uint48,uint48)'
const pair = '(address,uint256)'
const [allowed, token] = [asset('permit2', usdc), asset('erc20', usdc)]

test.each([
  [maxUint160, 900, 'Allow spending', 900n],
  [5n, Number(maxUint48), 'Allow spending', undefined],
  [5n, 0, 'Allow spending', 0n],
  [0n, 900, 'Revoke allowance', undefined],
])('approve of %s until %s', async (amount, expiration, intent, until) => {
  const reading = await call(approve, [usdc, bob, amount, expiration])
  expect([reading.intent, reading.limits, reading.cautions]).toEqual([intent, [grant(allowed, amount, bob, until)], []])
})

test('another contract with the same functions has a caution', async () => {
  const { cautions } = await call(approve, [usdc, bob, 5n, 900], router)
  expect(cautions).toEqual([cautioned('This contract is not Permit2')])
})

test("a submitted permit is a grant only when it is the account's", async () => {
  const of = (owner) =>
    call(`permit(address,(${details},address,uint256),bytes)`, [owner, [[usdc, 5n, 900, 1], bob, 60n], '0x01'])
  expect((await of(account)).limits).toEqual([grant(allowed, 5n, bob, 900n)])
  expect(await of(router)).toMatchObject({ intent: 'Submit a permit', limits: [], beneficiaries: [] })
})

test('a batch permit has a grant for each token', async () => {
  const permit = [
    [
      [usdc, 5n, 900, 1],
      [weth, 6n, 0, 2],
    ],
    bob,
    60n,
  ]
  const { limits } = await call(`permit(address,(${details}[],address,uint256),bytes)`, [account, permit, '0x01'])
  expect(limits).toEqual([grant(allowed, 5n, bob, 900n), grant(asset('permit2', weth), 6n, bob, 60n)])
})

test('transferFrom, single and batch', async () => {
  const [mine, theirs] = [
    [account, bob, 5n, usdc],
    [router, bob, 6n, usdc],
  ]
  const expected = [send(token, 5n), receive(token, 5n, bob)]
  expect((await call('transferFrom(address,address,uint160,address)', mine)).limits).toEqual(expected)
  const batch = await call('transferFrom((address,address,uint160,address)[])', [[mine, theirs]])
  expect(batch.limits).toEqual([...expected, receive(token, 6n, bob)])
})

test('permitTransferFrom moves what is requested, not all that is permitted', async () => {
  const args = [[[usdc, 9n], 1n, 60n], [bob, 5n], router]
  const head = `(${pair},uint256,uint256),${pair},address`
  const plain = await call(`permitTransferFrom(${head},bytes)`, [...args, '0x01'])
  expect(plain.limits).toEqual([receive(token, 5n, bob)])
  const witnessed = await call(`permitWitnessTransferFrom(${head},bytes32,string,bytes)`, [
    ...args,
    pad('0x07'),
    'T',
    '0x01',
  ])
  expect(witnessed.fields).toEqual(plain.fields)
  expect(shown(witnessed.unexplained)).toEqual({ Witness: pad('0x07'), 'Witness type': 'T' })
})

test('a batch permitTransferFrom with lists of two lengths is opaque', async () => {
  const signature = `permitTransferFrom((${pair}[],uint256,uint256),${pair}[],address,bytes)`
  const reading = call(signature, [[[[usdc, 9n]], 1n, 60n], [], router, '0x01'])
  await expect(reading).rejects.toMatchObject(refusal('1 for tokens and 0 for transfers'))
})

test('lockdown revokes', async () => {
  const { intent, limits, beneficiaries } = await call('lockdown((address,address)[])', [[[usdc, bob]]])
  expect([intent, limits, beneficiaries]).toEqual(['Revoke allowance', [grant(allowed, 0n, bob)], []])
})

test.each([
  [
    'invalidateNonces(address,address,uint48)',
    [usdc, bob, 4],
    { Token: allowed, Spender: bob, 'Next valid nonce': '4' },
  ],
  ['invalidateUnorderedNonces(uint256,uint256)', [2n, 5n], { 'Nonce word': '2', 'Nonce mask': pad('0x05') }],
])('%s grants nothing', async (signature, args, expected) => {
  const { intent, fields, limits } = await call(signature, args)
  expect([intent, shown(fields), limits]).toEqual(['Cancel unused permits', expected, []])
})
