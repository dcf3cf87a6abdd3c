import { concat, maxUint256, pad, toHex, zeroAddress } from 'viem'
import { describe, expect, test } from 'vitest'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import {
  account,
  asset,
  bob,
  cautioned,
  encode,
  grant,
  nft,
  offline,
  read,
  receive,
  refusal,
  router,
  send,
  shown,
  usdc,
  weth,
} from './support.js'

const token = asset('erc20', usdc)
const transfer = (to, amount) => encode('transfer(address,uint256)', [to, amount])
const approve = (amount) => encode('approve(address,uint256)', [bob, amount])
const swap = encode('swapExactETHForTokens(uint256,address[],address,uint256)', [1n, [weth, usdc], bob, 9n])
const withWord = (calldata, index, word) =>
  calldata.slice(0, 10 + 64 * index) + toHex(word, { size: 32 }).slice(2) + calldata.slice(74 + 64 * index)

describe('a native send', () => {
  test('pays its target', async () => {
    expect(await read(bob, '0x', 5n)).toEqual({
      intent: 'Send',
      target: bob,
      method: '',
      fields: [
        { label: 'Amount', value: { type: 'amount', asset: 'native', amount: 5n } },
        { label: 'Recipient', value: { type: 'address', address: bob } },
      ],
      limits: [send('native', 5n), receive('native', 5n, bob)],
      beneficiaries: [{ role: 'recipient', address: bob }],
      unexplained: [],
      trailingBytes: 0,
      cautions: [],
      source: 'Built-in send decoder',
      isBuiltIn: true,
      children: [],
    })
  })

  test('of nothing has no limits', async () => {
    const { fields, limits } = await read(account, '0x')
    expect([shown(fields), limits]).toEqual([{ Amount: [0n, 'native'], Recipient: account }, []])
  })
})

describe('ERC-20', () => {
  test('transfer', async () => {
    expect(await read(usdc, transfer(bob, 7n))).toMatchObject({
      intent: 'Send',
      method: 'transfer(address,uint256)',
      limits: [
        { kind: 'send', asset: token, amount: 7n, exact: true },
        { kind: 'receive', amount: 7n, recipient: bob },
      ],
      beneficiaries: [{ role: 'recipient', address: bob }],
      cautions: [],
    })
  })

  test.each([
    [usdc, "token's own contract"],
    [zeroAddress, 'zero address'],
  ])('a transfer to %s has a caution', async (to, words) => {
    expect((await read(usdc, transfer(to, 7n))).cautions).toEqual([cautioned(words)])
  })

  test("transferFrom limits what leaves only when the tokens are the account's", async () => {
    const from = (owner) => read(usdc, encode('transferFrom(address,address,uint256)', [owner, bob, 7n]))
    expect((await from(account)).limits).toEqual([send(token, 7n), receive(token, 7n, bob)])
    expect((await from(router)).limits).toEqual([receive(token, 7n, bob)])
  })

  test.each([
    [maxUint256, 'Allow spending', [{ role: 'spender', address: bob }]],
    [0n, 'Revoke allowance', []],
  ])('approve of %s', async (amount, intent, beneficiaries) => {
    const reading = await read(usdc, approve(amount))
    expect(reading).toMatchObject({ intent, beneficiaries })
    expect(reading.limits).toEqual([grant(token, amount, bob)])
  })

  test.each([
    ['increaseAllowance', 'Raise allowance', [{ role: 'spender', address: bob }]],
    ['decreaseAllowance', 'Lower allowance', []],
  ])('%s has no limit', async (name, intent, beneficiaries) => {
    const reading = await read(usdc, encode(`${name}(address,uint256)`, [bob, 3n]))
    expect(reading).toMatchObject({ intent, beneficiaries, limits: [] })
  })

  test("a submitted permit is a grant only when it is the account's", async () => {
    const signature = 'permit(address,address,uint256,uint256,uint8,bytes32,bytes32)'
    const of = (owner) => read(usdc, encode(signature, [owner, bob, 3n, 9n, 27, pad('0x01'), pad('0x02')]))
    expect((await of(account)).limits).toEqual([grant(token, 3n, bob)])
    expect(await of(router)).toMatchObject({ intent: 'Submit a permit', limits: [], beneficiaries: [] })
  })

  test('a value that the function does not use is shown, limited and warned of', async () => {
    const { fields, limits, cautions } = await read(usdc, approve(1n), 5n)
    expect(shown(fields)['Value sent']).toEqual([5n, 'native'])
    expect(limits[0]).toEqual(send('native', 5n))
    expect(cautions).toEqual([cautioned('also sends the native asset')])
  })
})

test('WETH wraps and unwraps for the account', async () => {
  const wrapped = asset('erc20', weth)
  const [wrap, unwrap] = [
    await read(weth, encode('deposit()'), 5n),
    await read(weth, encode('withdraw(uint256)', [5n])),
  ]
  expect([wrap.intent, wrap.limits]).toEqual(['Wrap', [send('native', 5n), receive(wrapped, 5n, account)]])
  expect([unwrap.intent, unwrap.limits]).toEqual(['Unwrap', [send(wrapped, 5n), receive('native', 5n, account)]])
})

test('bytes after the arguments are counted and listed', async () => {
  for (const calldata of [swap, encode('deposit()')]) {
    const { trailingBytes, unexplained } = await read(weth, concat([calldata, '0xc0ffee']), 1n)
    expect([trailingBytes, shown(unexplained)]).toEqual([3, { 'Trailing bytes': '0xc0ffee' }])
  }
})

test('offline, a selector that ERC-721 shares reads as ERC-20 with a caution', async () => {
  const explain = (calldata) => decodeCall({ account: undefined, target: nft, value: 0n, calldata }, offline)
  expect(await explain(approve(1n))).toMatchObject({
    source: 'Built-in ERC-20 decoder',
    cautions: [cautioned('Read as ERC-20 without asking the contract. An ERC-721 takes the same bytes.')],
  })
  expect((await explain(transfer(bob, 1n))).cautions).toEqual([])
})

test.each([
  ['a deployment', zeroAddress, '0x6000', 'deploys code'],
  ['an unknown selector', usdc, '0xdeadbeef', `selector 0xdeadbeef on ${usdc}`],
  ['three bytes', usdc, '0xa9059c', 'too short'],
  ['a token function without code', bob, transfer(bob, 1n), `${bob} has no code`],
  ['a token function on another contract', router, approve(1n), 'does not answer as an ERC-20 or ERC-721 token'],
  ['an ERC-20 function on an NFT', nft, transfer(bob, 1n), 'does not answer as an ERC-20 token'],
  ['a deposit without code', bob, encode('deposit()'), `${bob} has no code`],
  ['a paid swap without code', bob, swap, `${bob} has no code`],
  ['missing bytes', usdc, transfer(bob, 1n).slice(0, -2), 'canonical'],
  ['a dirty address', usdc, withWord(transfer(bob, 1n), 0, BigInt(bob) + 2n ** 160n), 'canonical'],
  ['a bool of 2', nft, withWord(encode('setApprovalForAll(address,bool)', [bob, true]), 1, 2n), 'canonical'],
  ['an offset into the head', router, withWord(swap, 1, 0n), 'canonical'],
  ['an offset past the end', router, withWord(swap, 1, maxUint256), 'canonical'],
  ['a huge length', router, withWord(swap, 4, 2n ** 32n), 'canonical'],
])('%s is opaque', async (_, target, calldata, cause) => {
  await expect(read(target, calldata, 1n)).rejects.toMatchObject(refusal(cause))
})

test('a failure to ask the contract is passed on, not taken for an answer', async () => {
  const failure = new Error('no RPC')
  const call = { account, target: usdc, value: 0n, calldata: approve(1n) }
  await expect(decodeCall(call, { tokenFacts: () => Promise.reject(failure) })).rejects.toBe(failure)
})
