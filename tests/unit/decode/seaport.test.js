import { expect, test } from 'vitest'
import { seaport } from '../../support/defi-calls.js'
import {
  account,
  asset,
  bob,
  cautioned,
  encode,
  nft,
  read,
  readerAt,
  receive,
  refusal,
  router,
  send,
  shown,
  weth,
} from './support.js'

const { native, money, anyOf, order } = seaport
const onSeaport = readerAt(seaport.address)
const [fees, item, wrapped] = [router, asset('erc721', nft, 7), asset('erc20', weth)]
const seven = seaport.nft(nft, 7n)

const listing = (id, options) =>
  order(
    bob,
    [seaport.nft(nft, id)],
    [
      [native(95n), bob],
      [native(5n), fees],
    ],
    options,
  )
const bid = (fee = 5n) =>
  order(
    bob,
    [money(weth, 100n)],
    [
      [seven, bob],
      [money(weth, fee), fees],
    ],
  )
const labelsOf = ({ beneficiaries }) => beneficiaries.map(({ address, label }) => [address, label])

test.each([
  ['basic', seaport.basic(0, listing(7n))],
  ['advanced', seaport.fill(listing(7n))],
  ['only available', seaport.fillAvailable([listing(7n)])],
])('a purchase by the %s order names the item, the seller and the fee', async (_, calldata) => {
  const reading = await onSeaport(calldata, 100n)
  expect(reading).toMatchObject({ intent: 'Buy on Seaport', cautions: [], unexplained: [], isIdentified: true })
  expect(reading.limits).toEqual([
    send('native', 100n),
    receive(item, 1n, account),
    receive('native', 95n, bob),
    receive('native', 5n, fees),
  ])
  expect(labelsOf(reading)).toEqual([
    [account, undefined],
    [bob, 'Seller'],
    [fees, 'Also paid'],
  ])
})

test('the selector of four zeros is Seaport’s only on Seaport', async () => {
  const calldata = seaport.basic(0, listing(7n))
  expect(calldata.slice(0, 10)).toBe('0x00000000')
  await expect(read(router, calldata)).rejects.toMatchObject(refusal('selector 0x00000000'))
})

test.each([
  ['basic', seaport.basic(4, bid())],
  ['advanced', seaport.fill(bid())],
])('accepting a %s offer pays its fee out of the price', async (_, calldata) => {
  const reading = await onSeaport(calldata)
  expect(reading).toMatchObject({ intent: 'Sell on Seaport', cautions: [] })
  expect(reading.limits).toEqual([
    send(item, 1n),
    send(wrapped, 5n),
    receive(wrapped, 100n, account),
    receive(item, 1n, bob),
    receive(wrapped, 5n, fees),
  ])
})

test('an offer for a collection sells the item that the resolver names, at its share of the price', async () => {
  const offer = order(bob, [money(weth, 300n)], [[anyOf(nft, 3n), bob]], { type: 1, fraction: [1n, 3n] })
  const { limits } = await onSeaport(seaport.fill(offer, { resolved: [[0n, 1, 0n, 7n, []]] }))
  expect(limits).toEqual([send(item, 1n), receive(wrapped, 100n, account), receive(item, 1n, bob)])
})

test('orders that may be skipped or may shrink promise no delivery', async () => {
  const sweep = await onSeaport(seaport.fillAvailable([listing(7n), listing(8n)]), 200n)
  expect(sweep.limits).toEqual([send('native', 200n)])
  expect(shown(sweep.summary).Filled).toContain('still open')
  const editions = order(bob, [[3, nft, 7n, 10n, 10n]], [[money(weth, 100n), bob]], { type: 1, fraction: [1n, 2n] })
  expect((await onSeaport(seaport.fill(editions))).limits).toEqual([send(wrapped, 50n)])
})

test('a price that moves over time counts at its worst', async () => {
  const auction = order(bob, [seven], [[[1, weth, 0n, 200n, 100n], bob]])
  const { limits } = await onSeaport(seaport.fill(auction))
  expect(limits).toEqual([send(wrapped, 200n), receive(item, 1n, account), receive(wrapped, 100n, bob)])
})

test.each([
  ['a purchase', seaport.fill(listing(7n), { recipient: fees }), 100n],
  ['a sale', seaport.fill(bid(), { recipient: fees }), 0n],
  ['what a match leaves over', seaport.match([bid(), order(account, [seven], [])], [], fees), 0n],
])('%s that is delivered to another is warned of', async (_, calldata, value) => {
  const { cautions } = await onSeaport(calldata, value)
  expect(cautions).toEqual([cautioned(`goes to ${fees}, and not to your account`, 'danger')])
})

test('a match counts the sender’s own order, which needs no signature', async () => {
  const own = (...asked) => order(account, [seven], asked)
  for (const sale of [own([money(weth, 95n), account]), own()]) {
    const reading = await onSeaport(seaport.match([bid(), sale]))
    expect(reading).toMatchObject({ intent: 'Sell on Seaport', cautions: [] })
    expect(new Set(reading.limits)).toEqual(
      new Set([send(item, 1n), receive(wrapped, 95n, account), receive(item, 1n, bob)]),
    )
  }
  const gift = await onSeaport(seaport.match([own(), order(bob, [], [[seven, bob]])]))
  expect(gift.cautions).toEqual([cautioned('nothing in return', 'danger')])
})

test('a fee that takes most or all of the price is warned of', async () => {
  expect((await onSeaport(seaport.fill(bid(60n)))).cautions).toEqual([cautioned('Others get more', 'danger')])
  expect((await onSeaport(seaport.fill(bid(100n)))).cautions).toEqual([cautioned('nothing in return', 'danger')])
})

test('a cancellation names what was offered, and moves nothing', async () => {
  const reading = await onSeaport(seaport.cancel(order(account, [seven], [[native(95n), account]])))
  expect(reading).toMatchObject({ intent: 'Cancel a Seaport order', limits: [], beneficiaries: [] })
  expect(shown(reading.summary)).toEqual({ 'No longer offered': [1n, item] })
  expect((await onSeaport(encode('incrementCounter()', []))).intent).toBe('Cancel all your Seaport orders')
})

test('validating one’s own order is placing it', async () => {
  const reading = await onSeaport(seaport.validate(order(account, [seven], [[seven, bob]])))
  expect(reading).toMatchObject({ placesOrder: true, cautions: [cautioned('Nothing comes back', 'danger')] })
})
