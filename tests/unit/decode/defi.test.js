import {
  concat,
  encodeAbiParameters,
  maxUint256,
  pad,
  parseAbiItem,
  parseAbiParameters,
  stringToHex,
  toFunctionSelector,
  toHex,
  zeroAddress,
  zeroHash,
} from 'viem'
import { describe, expect, test } from 'vitest'
import { builtIn } from '../../../lib/core/decode/built-in.ts'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { limitsOf } from '../../../lib/core/decode/reading.ts'
import { messageFacts } from '../../../lib/core/policy/verdict.ts'
import {
  account,
  asset,
  bob,
  cautioned,
  encode,
  libraryOn,
  offline,
  read,
  readerAt,
  receive,
  refusal,
  router,
  send,
  shown,
  usdc,
  weth,
} from './support.js'

const [dollars, wrapped] = [asset('erc20', usdc), asset('erc20', weth)]
const notYours = cautioned(`to ${bob}, and not to your account`, 'danger')
const packed = (types, ...values) => encodeAbiParameters(parseAbiParameters(types), values)

/** A reader for the first address of the contract that has this name. */
function reader(name, { chainId = 1, view } = {}) {
  const { at } = builtIn.flatMap(({ contracts = [] }) => contracts).find((contract) => contract.name === name)
  const [address] = at[chainId]
  const call = (signature, args, value) => readerAt(address, { chainId, view })(encode(signature, args), value)
  return Object.assign(call, { address })
}

describe('CoW Protocol', () => {
  const settlement = reader('CoW Protocol')
  const id = concat([zeroHash, account, toHex(1000, { size: 4 })]).toLowerCase()

  test('signing an order by its hash is warned of, and its effects count as unknown', async () => {
    const signed = await settlement('setPreSignature(bytes,bool)', [id, true])
    expect(signed.cautions).toEqual([cautioned('cannot show what it sells', 'danger')])
    expect(messageFacts({ ...signed, described: true }, 0).placesOrder).toBe(true)
    const withdrawn = await settlement('setPreSignature(bytes,bool)', [id, false])
    expect(withdrawn).toMatchObject({ intent: 'Cancel a swap order', cautions: [], placesOrder: undefined })
  })

  test('an order for the native asset promises nothing in this transaction', async () => {
    const create = (to) =>
      reader('CoW Protocol ETH Flow')(
        'createOrder((address,address,uint256,uint256,bytes32,uint256,uint32,bool,int64))',
        [[usdc, to, 10n, 24n, zeroHash, 0n, 1000, false, 1n]],
        10n,
      )
    const reading = await create(account)
    expect(reading).toMatchObject({ limits: [send('native', 10n)], cautions: [] })
    expect(shown(reading.summary)['If filled in full, at least']).toEqual([24n, dollars])
    expect((await create(bob)).cautions).toEqual([notYours])
  })
})

describe('Compound V3', () => {
  const view = async (_, data) => pad(data === toFunctionSelector('baseToken()') ? usdc : toHex(100))
  const market = reader('Compound V3 USDC market', { view })
  const withdraw = (token, amount) => market('withdraw(address,uint256)', [token, amount])

  test('taking more of the base token than was supplied is a loan', async () => {
    expect(await withdraw(usdc, 101n)).toMatchObject({ intent: 'Borrow', limits: [receive(dollars, 101n, account)] })
    expect(await withdraw(usdc, 100n)).toMatchObject({ intent: 'Withdraw', summary: [{ label: 'Loan' }] })
    expect(await withdraw(weth, 101n)).toMatchObject({ intent: 'Withdraw', summary: [] })
    expect(await withdraw(usdc, maxUint256)).toMatchObject({ intent: 'Withdraw', limits: [] })
    expect((await reader('Compound V3 USDC market')('withdraw(address,uint256)', [usdc, 1n])).intent).toBe(
      'Withdraw or borrow',
    )
  })

  test('another contract’s function of the same name is not read as Compound’s', async () => {
    await expect(read(router, encode('withdraw(address,uint256)', [usdc, 1n]))).rejects.toMatchObject(
      refusal('selector'),
    )
  })

  test('a manager gains a power, and a deposit for another is warned of', async () => {
    const allow = (isAllowed) => market('allow(address,bool)', [bob, isAllowed])
    expect((await allow(true)).beneficiaries).toMatchObject([{ address: bob, power: 'agency' }])
    expect((await allow(false)).beneficiaries).toEqual([])
    const gift = await market('supplyTo(address,address,uint256)', [bob, usdc, 5n])
    expect(gift).toMatchObject({ limits: [send(dollars, 5n)], cautions: [notYours] })
  })

  test('the bulker’s actions are read as calls to their markets', async () => {
    const invoke = (comet, last = 'WITHDRAW_ASSET') =>
      reader('Compound V3 Bulker', { view })(
        'invoke(bytes32[],bytes[])',
        [
          ['SUPPLY_NATIVE_TOKEN', last].map((name) => stringToHex(`ACTION_${name}`, { size: 32 })),
          [
            packed('address, address, uint256', comet, account, 9n),
            packed('address, address, address, uint256', comet, account, usdc, 500n),
          ],
        ],
        9n,
      )
    const reading = await invoke(market.address)
    expect(reading.intent).toBe('Supply or repay, then borrow')
    expect(limitsOf(reading)).toEqual([send('native', 9n), receive(dollars, 500n, account)])
    expect((await invoke(bob)).children[0].cautions).toEqual([cautioned('as a Compound market')])
    await expect(invoke(market.address, 'OTHER')).rejects.toMatchObject(refusal('cannot read the action'))
  })
})

describe('Curve', () => {
  test('the router’s output is the token before the first empty pool', async () => {
    const route = [usdc, router, weth, zeroAddress, bob, ...Array(6).fill(zeroAddress)]
    const args = [route, Array(5).fill(Array(5).fill(0n)), 100n, 3n]
    const { limits } = await reader('Curve Router')('exchange(address[11],uint256[5][5],uint256,uint256)', args)
    expect(limits).toEqual([send(dollars, 100n), receive(wrapped, 3n, account, false)])
  })

  test('a pool’s minimum is judged but not promised, and only a trade needs one', async () => {
    const limits = async (...call) => (await read(router, encode(...call))).looseLimits
    const least = (amount) => [{ kind: 'receive', amount, recipient: account, basis: 'guess' }]
    expect(await limits('exchange(int128,int128,uint256,uint256)', [0n, 1n, 100n, 99n])).toEqual(least(99n))
    expect(await limits('add_liquidity(uint256[2],uint256)', [[5n, 0n], 0n])).toEqual(least(0n))
    expect(await limits('add_liquidity(uint256[2],uint256)', [[5n, 5n], 0n])).toEqual([])
    expect(await limits('remove_liquidity(uint256,uint256[2])', [5n, [0n, 0n]])).toEqual([])
  })
})

describe('Aerodrome', () => {
  const swapped = [send(dollars, 100n), receive(wrapped, 3n, account, false)]

  test('the router’s swaps have their limits', async () => {
    const signature = 'swapExactTokensForTokens(uint256,uint256,(address,address,bool,address)[],address,uint256)'
    const routes = [
      [usdc, bob, true, router],
      [bob, weth, false, router],
    ]
    const reading = await reader('Aerodrome Router', { chainId: 8453 })(signature, [100n, 3n, routes, account, 9n])
    expect(reading.limits).toEqual(swapped)
  })

  test.each([
    ['0x6Cb442acF35158D5eDa88fe602221b67B400Be3E', '(address, address, bool)[], bool', [[[usdc, weth, false]], true]],
    ['0x6Df1c91424F79E40E33B1A48F0687B666bE71075', 'bytes, bool, bool', [concat([usdc, '0x00', weth]), true, false]],
  ])('the Universal Router at %s has its own layout of a route', async (address, types, route) => {
    const input = packed(`address, uint256, uint256, ${types}`, account, 100n, 3n, ...route)
    const reading = await readerAt(address, { chainId: 8453 })(encode('execute(bytes,bytes[])', ['0x08', [input]]))
    expect(reading).toMatchObject({ intent: 'Swap', limits: swapped, cautions: [] })
  })
})

describe('ENS', () => {
  test('a resolver is warned of unless it is one of ENS’s own', async () => {
    const set = (resolver) => reader('ENS Registry')('setResolver(bytes32,address)', [zeroHash, resolver])
    expect((await set(bob)).cautions).toEqual([cautioned('decides where payments to the name go')])
    for (const resolver of [reader('ENS Public Resolver').address, zeroAddress])
      expect((await set(resolver)).cautions).toEqual([])
  })

  const register = (owner, pointsTo) =>
    reader('ENS Registrar Controller')(
      'register((string,address,uint256,bytes32,address,bytes[],uint8,bytes32))',
      [
        [
          'alice',
          owner,
          31_536_000n,
          zeroHash,
          reader('ENS Public Resolver').address,
          [encode('setAddr(bytes32,uint256,bytes)', [zeroHash, 60n, pointsTo])],
          0,
          zeroHash,
        ],
      ],
      5n,
    )

  test('a registration shows the name, and warns of another owner or another address', async () => {
    const own = await register(account, account)
    expect(shown(own.summary)).toEqual({ Name: 'alice.eth', For: '365 days' })
    expect(own).toMatchObject({ cautions: [], children: [{ cautions: [], beneficiaries: [] }] })
    expect((await register(bob, account)).cautions).toEqual([notYours])
    expect((await register(account, bob)).children).toMatchObject([
      { cautions: [cautioned(`will go to ${bob}`)], beneficiaries: [{ address: bob }] },
    ])
  })

  test.each([
    ['ENS Registry', 'setOwner(bytes32,address)', [zeroHash, bob]],
    ['ENS .eth Registrar', 'reclaim(uint256,address)', [1n, bob]],
    ['ENS Name Wrapper', 'unwrapETH2LD(bytes32,address,address)', [zeroHash, account, bob]],
  ])('%s: %s hands over control', async (name, signature, args) => {
    expect(await reader(name)(signature, args)).toMatchObject({
      beneficiaries: [{ role: 'spender', address: bob }],
      cautions: [cautioned(`gives ${bob} control`, 'danger')],
    })
  })
})

describe('Pendle', () => {
  const pendle = reader('Pendle Router')
  const conversion = '(address,uint256,address,address,(uint8,address,bytes,bool))'
  const converted = (amount, kind = 0) => [usdc, amount, usdc, zeroAddress, [kind, zeroAddress, '0x', false]]

  test('a purchase has a minimum that no card promises', async () => {
    const buy = (to) =>
      pendle(`swapExactTokenForPtSimple(address,address,uint256,${conversion})`, [to, router, 104n, converted(100n)])
    expect(await buy(account)).toMatchObject({
      limits: [send(dollars, 100n)],
      looseLimits: [{ amount: 104n, recipient: account, basis: 'guess' }],
      cautions: [],
    })
    expect((await buy(bob)).cautions).toEqual([notYours])
  })

  test('a redemption needs a minimum only if it swaps', async () => {
    const redeem = (kind) =>
      pendle(`redeemPyToToken(address,address,uint256,${conversion})`, [account, router, 9n, converted(0n, kind)])
    expect(await redeem(0)).toMatchObject({ looseLimits: [], cautions: [] })
    expect(await redeem(1)).toMatchObject({ looseLimits: [{ amount: 0n }], cautions: [cautioned('no minimum')] })
  })
})

test('Merkl’s amounts are totals and no limits, and a claim for another is warned of', async () => {
  const merkl = reader('Merkl Distributor')
  const [types, claimed] = ['address[],address[],uint256[],bytes32[][]', [[account], [usdc], [5n], [[zeroHash]]]]
  expect(await merkl(`claim(${types})`, claimed)).toMatchObject({ intent: 'Claim rewards', limits: [], cautions: [] })
  expect((await merkl(`claimWithRecipient(${types},address[],bytes[])`, [...claimed, [bob], ['0x']])).cautions).toEqual(
    [notYours],
  )
})

test('Disperse pays each recipient, and counts the call’s value once', async () => {
  const lists = [
    [bob, router],
    [1n, 2n],
  ]
  const native = await read(router, encode('disperseEther(address[],uint256[])', lists), 3n)
  expect(native.limits).toEqual([send('native', 3n), receive('native', 1n, bob), receive('native', 2n, router)])
  const uneven = encode('disperseToken(address,address[],uint256[])', [usdc, [bob], [1n, 2n]])
  await expect(read(router, uneven)).rejects.toMatchObject(refusal('1 and 2 items'))
})

test('a vote shows its choice, and a delegate is a party', async () => {
  const vote = await read(router, encode('castVoteWithReason(uint256,uint8,string)', [12n, 1, 'Sound']))
  expect(shown(vote.summary)).toEqual({ Vote: 'For', Proposal: '12', Reason: 'Sound' })
  const space = stringToHex('ens.eth', { size: 32 })
  const onSnapshot = await reader('Snapshot Delegate Registry')('setDelegate(bytes32,address)', [space, bob])
  expect(shown(onSnapshot.summary)).toEqual({ Space: 'ens.eth' })
  for (const { beneficiaries } of [onSnapshot, await read(usdc, encode('delegate(address)', [bob]))])
    expect(beneficiaries).toMatchObject([{ address: bob, power: 'votes' }])
  const appoint = (isOn) =>
    reader('delegate.xyz Registry V2')('delegateAll(address,bytes32,bool)', [bob, zeroHash, isOn])
  expect((await appoint(true)).cautions).toEqual([cautioned('in your place', 'danger')])
  expect(await appoint(false)).toMatchObject({ intent: 'End a delegation', beneficiaries: [], cautions: [] })
})

test('a delegation with a value is a stake, which the next source reads without any voting power', async () => {
  const item = parseAbiItem('function delegate(address validator) payable')
  const library = { ...libraryOn(1), dictionary: async () => [{ item, source: 'Dictionary', voucher: 'dictionary' }] }
  const call = { account, target: router, value: 5n, calldata: encode('delegate(address)', [bob]) }
  const reading = await decodeCall(call, { ...offline, library })
  expect(reading).toMatchObject({
    voucher: 'dictionary',
    cautions: [cautioned('unverified guess')],
    limits: [send('native', 5n)],
  })
  expect(reading.beneficiaries).toEqual([{ role: 'unknown', address: bob }])
})

test('a submitted ERC-3009 authorisation spends the account’s tokens only if the account signed it', async () => {
  const submit = (from) =>
    read(
      usdc,
      encode('transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,bytes)', [
        from,
        router,
        5n,
        0n,
        9n,
        zeroHash,
        '0x01',
      ]),
    )
  expect((await submit(account)).limits).toEqual([send(dollars, 5n), receive(dollars, 5n, router)])
  expect((await submit(bob)).limits).toEqual([receive(dollars, 5n, router)])
})
