import { concat, hashDomain, maxUint256, numberToHex, pad, zeroAddress } from 'viem'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { permit2Address } from '../../../lib/core/action/asset.ts'
import { isLowerable } from '../../../lib/core/decode/allowance.ts'
import { parseTypedData } from '../../../lib/core/decode/payload.ts'
import { beneficiariesOf, flatten, limitsOf } from '../../../lib/core/decode/reading.ts'
import { described, inDomain, knowing, onContract, readTypedWith, readWith, typedData } from './erc7730-support.js'
import { account, asset, bob, cautioned, encode, nft, refusal, router, send, shown, usdc } from './support.js'

const supply = 'supply(address token, uint256 amount, address onBehalfOf, uint16 referral)'
const amount = { path: 'amount', label: 'Amount', format: 'tokenAmount', params: { tokenPath: 'token' } }
const pool = onContract({ [supply]: { intent: 'supply', fields: [amount, { path: 'referral', visible: 'never' }] } })
const supplied = encode(supply, [usdc, 5n, bob, 7])
const lines = ({ rendering }) => rendering.lines.map(({ label, text }) => [label, text])

afterEach(() => vi.unstubAllGlobals())

describe('the gate on calls', () => {
  test('shows the fields typed, and every argument that is hidden or left out, without the network', async () => {
    const fetch = vi.fn()
    vi.stubGlobal('fetch', fetch)
    const reading = await readWith(knowing([pool]), supplied)
    expect(reading).toMatchObject({ intent: 'Supply', source: 'Descriptor 0.json', limits: [], cautions: [] })
    expect(shown(reading.summary)).toEqual({ Amount: [5n, asset('erc20', usdc)] })
    expect(shown(reading.unexplained)).toEqual({ onBehalfOf: bob, referral: '7' })
    expect(reading.beneficiaries).toEqual([{ role: 'recipient', address: bob }])
    expect(fetch).not.toHaveBeenCalled()
  })

  test('shows the value and trailing bytes as unexplained', async () => {
    const reading = await readWith(knowing([pool]), `${supplied}c0ffee`, { value: 9n })
    const extras = { 'Value sent': [9n, 'native'], 'Trailing bytes': '0xc0ffee' }
    expect(shown(reading.unexplained)).toMatchObject(extras)
    expect(shown(reading.rendering.omitted)).toMatchObject(extras)
    expect(reading).toMatchObject({ trailingBytes: 3, limits: [send('native', 9n)] })
  })

  test('a value that the descriptor shows is explained', async () => {
    const reading = await described('stake()', [{ path: '@.value', label: 'Stake', format: 'amount' }], [], {
      value: 9n,
    })
    expect(shown(reading.fields)).toEqual({ Stake: [9n, 'native'] })
    expect(reading.unexplained).toEqual([])
  })

  test.each([
    ['another chain', knowing([pool], 10), router],
    ['another contract', knowing([pool]), usdc],
    ['a factory', knowing([{ ...pool, context: { contract: { factory: { deployments: [] } } } }]), router],
  ])('a descriptor of %s reads nothing', async (_, known, target) => {
    await expect(readWith(known, supplied, { target })).rejects.toMatchObject(refusal('cannot read the function'))
  })

  test('refuses an address without code', async () => {
    await expect(described('stake()', [], [], { target: bob })).rejects.toMatchObject(refusal('has no code'))
  })

  test('the first descriptor that has the function is the one used', async () => {
    const others = [onContract({ 'stake()': { intent: 'Stake' } }), onContract({ [supply]: { intent: 'Lend' } })]
    expect((await readWith(knowing([...others, pool]), supplied)).intent).toBe('Lend')
  })

  const batch = 'batch(uint256[] amounts)'
  const batching = knowing([pool, onContract({ [batch]: { fields: [{ path: 'amounts.[]', label: 'Amount' }] } })])
  test.each([
    ['dirty padding', `${supplied.slice(0, 10)}ff${supplied.slice(12)}`],
    ['a number wider than its type', `${supplied.slice(0, -6)}010007`],
    ['a missing byte', supplied.slice(0, -2)],
    ['a false array length', `${encode(batch, [[]]).slice(0, -64)}${pad('0xffffffffff').slice(2)}`],
  ])('refuses %s', async (_, calldata) => {
    await expect(readWith(batching, calldata)).rejects.toMatchObject(refusal('not the canonical encoding'))
  })

  test.each([
    ['a path to nothing', { path: 'missing' }, 'there is no value at "missing"'],
    ['no path', {}, 'neither a path nor a value'],
    ['a list that is none', { path: 'kind.[]' }, 'there is no list'],
    ['an index past the end', { path: 'list.[1]' }, 'there is no value'],
    ['a slice past the end', { path: 'route.[0:20]', format: 'addressName' }, 'there is no value'],
    ['too few bytes for an address', { path: 'route.[0:2]', format: 'addressName' }, 'does not hold an address'],
    ['an address as an amount', { path: 'who', format: 'amount' }, 'does not hold a number'],
    ['an unlisted choice', { path: 'kind', format: 'enum', params: { $ref: '$.metadata.enums.kinds' } }, 'not list'],
    ['a forbidden value', { path: 'kind', visible: { mustMatch: [0, 1] } }, 'does not allow'],
    ['a call to no one', { path: 'route', format: 'calldata', params: { calleePath: 'nobody' } }, 'callee'],
  ])('refuses a field with %s', async (_, entry, cause) => {
    const signature = 'f(uint8 kind, address who, bytes route, uint8[] list)'
    const metadata = { enums: { kinds: { 0: 'Fixed' } } }
    const reading = described(signature, [{ label: 'It', ...entry }], [2, bob, '0xabcdef', [1]], { metadata })
    await expect(reading).rejects.toMatchObject(refusal(cause))
  })
})

describe('formats', () => {
  const metadata = { enums: { on: { True: 'Grant' } }, constants: { base: 'bps' } }
  test.each([
    ['string', 'Zoë', 'raw', {}, 'Zoë', { type: 'foreign', text: 'Zoë' }],
    ['uint256', 1_800_000_000n, 'date', { encoding: 'timestamp' }, '2027-01-15 08:00:00Z', { type: 'time' }],
    ['uint256', 2n ** 64n, 'date', { encoding: 'timestamp' }, `Never (${2n ** 64n})`, { type: 'time' }],
    ['uint256', 12n, 'date', { encoding: 'blockheight' }, '12', { text: 'Block 12' }],
    ['uint256', 3661n, 'duration', {}, '01:01:01', { text: '01:01:01' }],
    ['uint256', 305n, 'unit', { base: '$.metadata.constants.base', decimals: 1 }, '30.5bps', { text: '30.5bps' }],
    ['int256', -15n, 'unit', { base: '%', decimals: 1 }, '-15 base units', { text: '-15 base units' }],
    ['bool', true, 'enum', { $ref: '$.metadata.enums.on' }, 'Grant', { type: 'foreign', text: 'Grant' }],
    ['uint256', 5n, 'tokenAmount', {}, '5 base units', { text: '5 base units' }],
    ['uint256', 5n, 'tokenAmount', { token: usdc }, '5', { asset: asset('erc20', usdc), amount: 5n }],
    ['uint256', 5n, 'tokenAmount', { token: bob, nativeCurrencyAddress: [bob] }, '5', { asset: 'native' }],
    ['uint256', 5n, 'tokenAmount', { token: usdc, chainId: 10 }, '5', { text: `5 base units of ${usdc} on chain 10` }],
    ['uint256', 5n, 'nftName', { collection: nft }, '5', { asset: asset('erc721', nft, 5), amount: 1n }],
    ['address', bob, 'addressName', {}, bob, { type: 'address', address: bob }],
    ['address', usdc, 'tokenTicker', {}, usdc, { type: 'address', address: usdc }],
  ])('%s %s as %s', async (type, argument, format, params, words, value) => {
    const reading = await described(`f(${type} x)`, [{ path: 'x', label: 'X', format, params }], [argument], {
      metadata,
    })
    expect(lines(reading)).toEqual([['X', words]])
    expect(reading).toMatchObject({ fields: [{ label: 'X', value }], unexplained: [] })
  })

  test("an amount past its threshold keeps its number beside the descriptor's word", async () => {
    const params = { token: usdc, threshold: `0x${'f'.repeat(40)}`, message: 'All' }
    const reading = await described('f(uint256 amount)', [{ ...amount, params }], [2n ** 160n])
    expect(shown(reading.fields)).toEqual({ 'Amount (All)': [2n ** 160n, asset('erc20', usdc)] })
  })

  test('takes a token from a map', async () => {
    const params = { token: { map: '$.metadata.maps.token', keyPath: '@.chainId' } }
    const metadata = { maps: { token: { values: { 1: usdc, 10: bob } } } }
    const reading = await described('f(uint256 amount)', [{ ...amount, params }], [5n], { metadata })
    expect(shown(reading.fields)).toEqual({ Amount: [5n, asset('erc20', usdc)] })
  })

  test('what is shown only in part is listed whole', async () => {
    const fields = [
      { ...amount, params: { tokenPath: 'route.[0:20]' } },
      { path: 'packed', label: 'Beneficiary', format: 'addressName' },
      { path: 'fee', label: 'Fee', visible: { ifNotIn: [0] } },
    ]
    const [route, packed] = [concat([usdc, '0x0001f4']).toLowerCase(), 2n ** 255n + BigInt(bob)]
    const reading = await described('f(uint256 amount, bytes route, uint256 packed, uint8 fee)', fields, [
      5n,
      route,
      packed,
      0,
    ])
    expect(shown(reading.fields)).toEqual({ Amount: [5n, asset('erc20', usdc)], Beneficiary: bob })
    expect(shown(reading.unexplained)).toEqual({ route, packed: `${packed}`, fee: '0' })
    expect(reading.beneficiaries).toEqual([{ role: 'recipient', address: bob }])
  })

  test('runs over groups and lists, and numbers the items', async () => {
    const legs = { path: 'legs.[]', fields: [{ path: 'ids.[]', label: 'Id' }] }
    const pairs = {
      iteration: 'bundled',
      fields: [
        { path: 'a.[]', label: 'A' },
        { path: '#.b.[]', label: 'B' },
      ],
    }
    const signature = 'f((uint8[] ids)[] legs, uint8[] a, uint8[] b)'
    const reading = await described(
      signature,
      [legs, pairs],
      [
        [[[1, 2]], [[3]]],
        [4, 5],
        [6, 7],
      ],
    )
    expect(reading.fields.map(({ label, value }) => `${label}=${value.text}`).join(' ')).toBe(
      'Id 1.1=1 Id 1.2=2 Id 2=3 A 1=4 B 1=6 A 2=5 B 2=7',
    )
    await expect(described(signature, [pairs], [[], [4], []])).rejects.toMatchObject(refusal('differ in length'))
  })

  test("finds a bridge's padded receiver, and says that delivery is not simulated", async () => {
    const signature = 'depart(bytes32 receiver, uint256 destinationChainId, address tokenOut, address refundTo)'
    const away = await described(signature, [], [pad(bob), 10n, usdc, zeroAddress])
    expect(away.beneficiaries).toEqual([{ role: 'recipient', address: bob }])
    expect(away.cautions).toEqual([cautioned('another chain is not simulated')])
    expect((await described(signature, [], [pad(bob), 1n, usdc, zeroAddress])).cautions).toEqual([])
  })
})

describe('with a built-in decoder', () => {
  const approve = 'approve(address spender, uint256 amount)'
  const fields = [{ ...amount, params: { tokenPath: '@.to' } }]
  const known = knowing([onContract({ [approve]: { intent: 'Approve USDC', fields } }, usdc)])
  const approving = (allowance) => readWith(known, encode(approve, [bob, allowance]), { target: usdc })

  test('the descriptor gives the words, and the decoder its limits', async () => {
    const reading = await approving(maxUint256)
    expect(reading).toMatchObject({
      intent: 'Approve USDC',
      source: 'Descriptor 0.json · Built-in ERC-20 decoder',
      limits: [{ kind: 'grant', asset: asset('erc20', usdc), amount: maxUint256, spender: bob }],
      beneficiaries: [{ role: 'spender', address: bob }],
      unexplained: [],
    })
    expect(shown(reading.fields).Spender).toBe(bob)
    expect(isLowerable(reading)).toBe(true)
  })

  test('a revocation is still called one', async () => {
    expect(await approving(0n)).toMatchObject({ intent: 'Revoke allowance', beneficiaries: [] })
  })
})

describe('inner calls', () => {
  const forward = 'forward(address to, bytes data)'
  const inner = { path: 'data', label: 'Call', format: 'calldata', params: { calleePath: 'to' } }
  const known = knowing([pool, onContract({ [forward]: { intent: 'Forward', fields: [inner] } })])

  test("are read as the contract's own, so their limits are not the account's", async () => {
    const reading = await readWith(known, encode(forward, [usdc, encode('transfer(address,uint256)', [bob, 5n])]))
    expect(reading.children).toMatchObject([{ intent: 'Send', target: usdc }])
    expect(beneficiariesOf(reading)).toEqual([{ role: 'recipient', address: bob }])
    expect(limitsOf(reading)).toEqual([])
    expect(reading.rendering.lines).toMatchObject([{ label: 'Call', child: 0 }])
  })

  test.each([
    ['unknown', '0x12345678', 'selector 0x12345678'],
    ['malformed', supplied.slice(0, -2), 'not the canonical encoding'],
    [
      'too deep',
      Array(17)
        .fill()
        .reduce((data) => encode(forward, [router, data]), supplied),
      '16 deep',
    ],
  ])('one that is %s makes the whole opaque', async (_, data, cause) => {
    await expect(readWith(known, encode(forward, [router, data]))).rejects.toMatchObject(refusal(cause))
  })
})

describe('a built-in wrapper that a descriptor describes', () => {
  const multicall = 'multicall(bytes[] data)'
  const batching = (...fields) => knowing([pool, onContract({ [multicall]: { intent: 'Batch', fields } })])

  test('stays opaque round an unreadable call, though the descriptor hides it', async () => {
    const reading = readWith(
      batching({ path: 'data.[]', visible: 'never' }),
      encode(multicall, [[supplied, '0x12345678']]),
    )
    await expect(reading).rejects.toMatchObject(refusal('selector 0x12345678'))
  })

  test('has each inner call read once, at any depth', async () => {
    const known = batching({ path: 'data.[]', label: 'Call', format: 'calldata', params: { calleePath: '@.to' } })
    const wrap = (data) => encode(multicall, [[data]])
    const reading = await readWith(known, Array(12).fill().reduce(wrap, supplied))
    expect(flatten(reading).map(({ intent }) => intent)).toEqual([...Array(12).fill('Batch'), 'Supply'])
  })
})

describe('the gate on typed data', () => {
  const order = 'Order(string memo,address receiver,bytes32 root,uint256 deadline)'
  const formats = { [order]: { intent: 'Place order', fields: [{ path: 'memo', label: 'Memo', format: 'raw' }] } }
  const message = { memo: '007', receiver: bob, root: pad('0x01'), deadline: 1_800_000_000 }
  const domain = { name: 'Market', chainId: 1, verifyingContract: router }
  const deployments = [{ chainId: 1, address: router }]
  const market = knowing([inDomain(formats, { deployments, domain: { name: 'Market' } })])

  test('takes types from the declaration, and lists what is left out', async () => {
    const reading = await readTypedWith(market, typedData(order, message, domain))
    expect(reading).toMatchObject({ intent: 'Place order', described: true, deadline: 1_800_000_000n })
    expect(reading.summary).toEqual([{ label: 'Memo', value: { type: 'foreign', text: '007' } }])
    expect(shown(reading.unexplained)).toEqual({ receiver: bob, root: message.root, deadline: '1800000000' })
    expect(reading.beneficiaries).toEqual([{ role: 'recipient', address: bob }])
  })

  const unsigned = typedData(order, message, domain)
  unsigned.types.EIP712Domain = [{ name: 'name', type: 'string' }]
  test.each([
    ['another name', typedData(order, message, { ...domain, name: 'Bazaar' })],
    ['another chain', typedData(order, message, { ...domain, chainId: 10 })],
    ['no chain', typedData(order, message, { name: 'Market', verifyingContract: router })],
    ['another verifier', typedData(order, message, { ...domain, verifyingContract: usdc })],
    ['a domain that is given but not signed', unsigned],
    ['another member', typedData(order.replace(')', ',uint8 side)'), { ...message, side: 1 }, domain)],
    ['another type of member', typedData(order.replace('uint256', 'uint64'), message, domain)],
  ])('with %s, it is undescribed', async (_, data) => {
    await expect(readTypedWith(market, data)).rejects.toMatchObject(refusal('it holds bytes'))
  })

  test('binds by a domain separator, or by a chain in the salt', async () => {
    const data = typedData(order, message, domain)
    const { typedData: parsed } = parseTypedData(data, 'v4')
    const separated = knowing([inDomain(formats, { domainSeparator: hashDomain(parsed) })])
    expect((await readTypedWith(separated, data)).described).toBe(true)
    await expect(readTypedWith(separated, typedData(order, message))).rejects.toMatchObject(refusal('it holds bytes'))

    const salted = (id) =>
      typedData(order, message, { name: 'Market', verifyingContract: router, salt: numberToHex(id, { size: 32 }) })
    expect((await readTypedWith(market, salted(1))).described).toBe(true)
    await expect(readTypedWith(market, salted(10))).rejects.toMatchObject(refusal('it holds bytes'))
  })

  test("explains a Permit2 witness, under the permit's own limits", async () => {
    const type =
      'PermitWitnessTransferFrom(TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline,Fill witness)' +
      'Fill(address recipient,bytes hook)TokenPermissions(address token,uint256 amount)'
    const permit2 = { deployments: [{ chainId: 1, address: permit2Address }] }
    const witness = { recipient: account, hook: '0xabcd' }
    const values = { permitted: { token: usdc, amount: 5 }, spender: bob, nonce: 0, deadline: 9, witness }
    const data = typedData(type, values, { name: 'Permit2', chainId: 1, verifyingContract: permit2Address })
    const reading = await readTypedWith(knowing([inDomain({ [type]: { intent: 'Fill' } }, permit2)]), data)
    expect(reading).toMatchObject({ intent: 'Fill', described: true, deadline: 9n, limits: [{ amount: 5n }] })
    expect(reading.beneficiaries.map(({ address }) => address)).toEqual([bob, account])
    expect(shown(reading.unexplained)['witness.hook']).toBe('0xabcd')
  })
})
