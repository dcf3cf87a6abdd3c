import { encodeAbiParameters, parseAbiParameters, zeroAddress, zeroHash } from 'viem'
import { describe, expect, test } from 'vitest'
import { never, typedData, uniswapXKinds, uniswapXOrder } from '../../support/typed-messages.js'
import {
  account,
  asset,
  bob,
  cautioned,
  grant,
  nft,
  receive,
  refusal,
  router,
  send,
  shown,
  usdc,
  weth,
} from './support.js'
import { partiesOf, read } from './typed-support.js'

const [coin, wrapped] = [asset('erc20', usdc), asset('erc20', weth)]
const diverted = cautioned('proceeds go to another address', 'danger')

describe('UniswapX', () => {
  const output = (least, recipient = account, token = weth) => ({ token, least, recipient })
  const order = (outputs, kind = 'V2DutchOrder', more = {}) =>
    read(uniswapXOrder(kind, account, { token: usdc, amount: 500n }, outputs, more))

  describe.each(Object.entries(uniswapXKinds))('%s', (kind, { reactor }) => {
    test('has the most that is given and the least that is received', async () => {
      const reading = await order([output(90n), output(10n), output(3n, account, zeroAddress)], kind)
      expect(reading).toMatchObject({ intent: 'Place a swap order on UniswapX', described: true, cautions: [] })
      expect(reading.deadline).toBe(BigInt(never))
      expect(reading.limits).toEqual([
        send(coin, 500n, false),
        receive(wrapped, 100n, account, false),
        receive('native', 3n, account, false),
      ])
      expect(partiesOf(reading)).toContainEqual(['spender', reactor])
    })

    test.each([
      ['a stranger', { reactor: router }],
      ["another chain's reactor", { chainId: 59144 }],
      ["another kind's reactor", { reactor: '0x0000000015757c461808EA25Eb309638B62681cf', chainId: 1 }],
    ])('is only a permit for %s', async (_, more) => {
      const isOwnKind = kind === 'V3DutchOrder' && more.chainId === 1
      const spender = isOwnKind ? uniswapXKinds.V2DutchOrder.reactor : (more.reactor ?? reactor)
      const reading = await order([output(90n)], kind, { ...more, reactor: spender })
      expect(reading).toMatchObject({ intent: 'Allow one transfer', described: false })
      expect(reading.limits).toEqual([grant(asset('permit2', usdc), 500n, spender, BigInt(never))])
      expect(reading.cautions).toEqual([cautioned('is not the UniswapX contract', 'danger')])
    })
  })

  test('a small share for another is a fee, and anything more is a danger', async () => {
    const fee = await order([output(190n), output(5n, bob)])
    expect([fee.cautions, shown(fee.summary)]).toEqual([[], { 'Highest signed fee': [10n, wrapped] }])
    expect(fee.beneficiaries).toContainEqual({ role: 'recipient', address: bob, label: 'Fee recipient' })
    for (const outputs of [[output(189n), output(5n, bob)], [output(1n, bob)], [output(95n), output(1n, bob, usdc)]]) {
      expect((await order(outputs)).cautions).toEqual([diverted])
    }
  })

  test.each([
    ['ExclusiveDutchOrder', { startAmount: 300n, endAmount: 0n }, 300n],
    ['V3DutchOrder', { curve: { relativeBlocks: 4, relativeAmounts: [-298] } }, 300n],
    ['V3DutchOrder', { adjustmentPerGweiBaseFee: 300 }, 2n],
    ['PriorityOrder', { mpsPerPriorityFeeWei: 300 }, 1n],
  ])("another's output in a %s is judged at its highest: %o", async (kind, change, most) => {
    const data = uniswapXOrder(kind, account, { token: usdc, amount: 500n }, [output(100n), output(1n, bob)])
    const { outputs, baseOutputs } = data.message.witness
    Object.assign((outputs ?? baseOutputs)[1], change)
    const { cautions, summary } = await read(data)
    expect([cautions, shown(summary)]).toEqual([[diverted], { 'Highest signed amount for others': [most, wrapped] }])
  })

  test('an order with no minimum is a danger', async () => {
    for (const outputs of [[], [output(0n)]]) {
      expect((await order(outputs)).cautions).toEqual([cautioned('no minimum', 'danger')])
    }
  })
})

describe('Polymarket', () => {
  const shares = asset('erc1155', '0x4D97DCd97eC945f40cF65F87097ACe5EA0476045', 77)
  const domain = (version, verifyingContract) => ({
    name: 'Polymarket CTF Exchange',
    version,
    chainId: 137,
    verifyingContract,
  })
  const [v1, v2] = [
    domain('1', '0x4bFb41d5B3570DeFd03C39a9A4D8dE6Bd8B8982E'),
    domain('2', '0xe2222d279d744050d28e00520010520000310F59'),
  ]
  const Order =
    'uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,uint256 takerAmount,uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,bytes32 builder'
  const buy = {
    salt: 1,
    maker: bob,
    signer: account,
    tokenId: 77,
    makerAmount: 5_500_000,
    takerAmount: 10_000_000,
    side: 0,
    signatureType: 2,
  }
  const buyV2 = { ...buy, timestamp: 1, metadata: zeroHash, builder: `0x${'b1'.repeat(32)}` }

  test('a purchase in version 1 is limited to its collateral', async () => {
    const structs = {
      Order:
        'uint256 salt,address maker,address signer,address taker,uint256 tokenId,uint256 makerAmount,uint256 takerAmount,uint256 expiration,uint256 nonce,uint256 feeRateBps,uint8 side,uint8 signatureType',
    }
    const reading = await read(
      typedData(v1, structs, { ...buy, taker: router, expiration: 0, nonce: 0, feeRateBps: 0 }),
    )
    expect(reading).toMatchObject({ intent: 'Buy shares on Polymarket', deadline: undefined, cautions: [] })
    expect(reading.limits).toEqual([
      send(asset('erc20', '0x2791Bca1f2de4661ED88A30C99A7a9449Aa84174'), 5_500_000n, false),
    ])
    expect(shown(reading.summary)).toMatchObject({
      'If filled in full, you get': [10_000_000n, shares],
      'Price of a share': [550_000n, reading.limits[0].asset],
      'Only for': router,
      'Trading wallet': bob,
    })
    expect(partiesOf(reading)).toEqual([['unknown', router]])
  })

  test('in version 2 a sale is limited, and a purchase is not, since its fee comes on top', async () => {
    const sale = await read(typedData(v2, { Order }, { ...buyV2, side: 1 }))
    expect([sale.limits, sale.unjudged]).toEqual([[send(shares, 5_500_000n, false)], undefined])
    const TypedDataSign =
      'Order contents,string name,string version,uint256 chainId,address verifyingContract,bytes32 salt'
    const wrapper = {
      contents: buyV2,
      name: 'DepositWallet',
      version: '1',
      chainId: 137,
      verifyingContract: bob,
      salt: zeroHash,
    }
    for (const data of [typedData(v2, { Order }, buyV2), typedData(v2, { TypedDataSign, Order }, wrapper)]) {
      expect(await read(data)).toMatchObject({ intent: 'Buy shares on Polymarket', limits: [], unjudged: 'spending' })
    }
  })

  test('another contract or chain under its name is not read', async () => {
    for (const other of [{ verifyingContract: router }, { chainId: 1 }, { version: '1' }]) {
      await expect(read(typedData({ ...v2, ...other }, { Order }, buyV2))).rejects.toMatchObject(refusal('"builder"'))
    }
  })
})

describe('Rarible', () => {
  const encoded = (types, ...values) => encodeAbiParameters(parseAbiParameters(types), values)
  const item = (value = 1) => ({
    assetType: { assetClass: '0x73ad2146', data: encoded('address,uint256', nft, 9n) },
    value,
  })
  const money = { assetType: { assetClass: '0x8ae85d84', data: encoded('address', weth) }, value: 700 }
  const parts = (payouts, fees) => encoded('((address,uint96)[],(address,uint96)[],bool)', [payouts, fees, true])
  const order = (more) =>
    read(
      typedData(
        { name: 'Exchange', version: '2', chainId: 1, verifyingContract: '0x9757F2d2b135150BBeb65308D4a91804107cd8D6' },
        {
          Order:
            'address maker,Asset makeAsset,address taker,Asset takeAsset,uint256 salt,uint256 start,uint256 end,bytes4 dataType,bytes data',
          Asset: 'AssetType assetType,uint256 value',
          AssetType: 'bytes4 assetClass,bytes data',
        },
        {
          ...{ maker: account, makeAsset: item(), taker: zeroAddress, takeAsset: money, salt: 1, start: 0, end: never },
          ...{ dataType: '0x4ade54ca', data: parts([], [[bob, 250n]]), ...more },
        },
      ),
    )

  test('a listing gives one item, and names its price and fees', async () => {
    const reading = await order()
    expect([reading.limits, reading.cautions]).toEqual([[send(asset('erc721', nft, 9), 1n, false)], []])
    expect(shown(reading.summary)['Price, before fees and royalties']).toEqual([700n, wrapped])
    expect(partiesOf(reading)).toEqual([['recipient', bob]])
  })

  test('an offer has no limit, since fees come on top', async () => {
    expect(await order({ makeAsset: money, takeAsset: item() })).toMatchObject({
      limits: [],
      unjudged: 'spending',
      beforeFees: { asset: wrapped, amount: 700n },
    })
  })

  test('a payout to another and a large fee are dangers', async () => {
    expect((await order({ data: parts([[bob, 10_000n]], []) })).cautions).toEqual([diverted])
    expect((await order({ data: parts([], [[bob, 9900n]]) })).cautions).toEqual([cautioned('99%', 'danger')])
  })

  test('unknown data, and a price for several of one NFT, are not read', async () => {
    for (const more of [{ dataType: '0x12345678' }, { data: '0x01' }, { makeAsset: item(1000) }]) {
      await expect(order(more)).rejects.toMatchObject(refusal('holds bytes'))
    }
  })
})

describe('Velora', () => {
  const domain = {
    name: 'AUGUSTUS RFQ',
    version: '1',
    chainId: 1,
    verifyingContract: '0xe92b586627ccA7a83dC919cc7127196d70f55a06',
  }
  const members = (assets) =>
    `uint256 nonceAndMeta,uint128 expiry,${assets},address maker,address taker,uint256 makerAmount,uint256 takerAmount`
  const common = { nonceAndMeta: 1, expiry: never, maker: account, taker: zeroAddress, takerAmount: 4 }

  test("an order has the limit that the registry's descriptor lacks", async () => {
    const structs = { Order: members('address makerAsset,address takerAsset') }
    const reading = await read(
      typedData(domain, structs, { ...common, makerAsset: usdc, takerAsset: weth, makerAmount: 9 }),
    )
    expect([reading.source, reading.limits]).toEqual(['Built-in Velora decoder', [send(coin, 9n, false)]])
    expect(shown(reading.summary)['If filled in full, you get']).toEqual([4n, wrapped])
  })

  test('an NFT order is unpacked, and refused if a partial fill could take the NFT cheaply', async () => {
    const structs = {
      OrderNFT: members('uint256 makerAsset,uint256 makerAssetId,uint256 takerAsset,uint256 takerAssetId'),
    }
    const assets = {
      makerAsset: (2n << 160n) + BigInt(nft),
      makerAssetId: 9,
      takerAsset: BigInt(weth),
      takerAssetId: 0,
    }
    const order = (makerAmount) => read(typedData(domain, structs, { ...common, ...assets, makerAmount }))
    expect((await order(1)).limits).toEqual([send(asset('erc721', nft, 9), 1n, false)])
    await expect(order(4)).rejects.toMatchObject(refusal('4 of a single NFT'))
  })
})
