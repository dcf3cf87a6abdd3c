import { bytesToHex, encodeAbiParameters, maxUint256, parseAbiParameters, zeroAddress, zeroHash } from 'viem'
import { encode } from './protocol-calls.js'

// Calls to position managers and to Seaport. The layouts are written out here, apart from the decoders' own.

const pack =
  (code, types) =>
  (...values) => [code, encodeAbiParameters(parseAbiParameters(types), values)]

export const v4 = {
  increase: pack(0, 'uint256, uint256, uint128, uint128, bytes'),
  decrease: pack(1, 'uint256, uint256, uint128, uint128, bytes'),
  mint: pack(2, '(address, address, uint24, int24, address), int24, int24, uint256, uint128, uint128, address, bytes'),
  burn: pack(3, 'uint256, uint128, uint128, bytes'),
  settlePair: pack(13, 'address, address'),
  take: pack(14, 'address, address, uint256'),
  takePair: pack(17, 'address, address, address'),
  close: pack(18, 'address'),
  sweep: pack(20, 'address, address'),
}

export const v4Plan = (...actions) =>
  encodeAbiParameters(parseAbiParameters('bytes, bytes[]'), [
    bytesToHex(Uint8Array.from(actions, ([code]) => code)),
    actions.map(([, input]) => input),
  ])

export const modifyLiquidities = (...actions) =>
  encode('modifyLiquidities(bytes,uint256)', [v4Plan(...actions), maxUint256])

const item = 'uint8,address,uint256,uint256,uint256'
const terms = `(address,address,(${item})[],(${item},address)[],uint8,uint256,uint256,bytes32,uint256,bytes32,uint256)`
const advanced = `(${terms},uint120,uint120,bytes,bytes)`
const [resolvers, places] = ['(uint256,uint8,uint256,uint256,bytes32[])[]', '(uint256,uint256)[]']

export const seaport = {
  address: '0x0000000000000068F116a894984e2DB1123eB395',
  native: (amount) => [0, zeroAddress, 0n, amount, amount],
  money: (token, amount) => [1, token, 0n, amount, amount],
  nft: (collection, id) => [2, collection, id, 1n, 1n],
  anyOf: (collection, count = 1n) => [4, collection, 0n, count, count],
  /** `asked` holds pairs of an item and its recipient. */
  order(offerer, offer, asked, { type = 0, fraction = [1n, 1n], salt = 0n } = {}) {
    const consideration = asked.map(([each, to]) => [...each, to])
    const rest = [type, 0n, 2n ** 40n, zeroHash, salt, zeroHash, BigInt(asked.length)]
    return [[offerer, zeroAddress, offer, consideration, ...rest], ...fraction, '0x', '0x']
  },
  /** Takes an order of one item for another, whose further items are its fees. */
  basic(route, [[offerer, zone, [offered], [asked, ...fees], , start, end, zoneHash, salt]]) {
    const head = [asked[1], asked[2], asked[3], offerer, zone, offered[1], offered[2], offered[3], route * 4]
    const tail = [
      start,
      end,
      zoneHash,
      salt,
      zeroHash,
      zeroHash,
      BigInt(fees.length),
      fees.map((fee) => [fee[3], fee[5]]),
      '0x',
    ]
    return encode(
      'fulfillBasicOrder_efficient_6GL6yc((address,uint256,uint256,address,address,address,uint256,uint256,uint8,uint256,uint256,bytes32,uint256,bytes32,bytes32,uint256,(uint256,address)[],bytes))',
      [[...head, ...tail]],
    )
  },
  fill: (order, { recipient = zeroAddress, resolved = [] } = {}) =>
    encode(`fulfillAdvancedOrder(${advanced},${resolvers},bytes32,address)`, [order, resolved, zeroHash, recipient]),
  fillAvailable(orders) {
    const each = (side) => orders.flatMap(([parts], order) => parts[side].map((_, at) => [[BigInt(order), BigInt(at)]]))
    const signature = `fulfillAvailableAdvancedOrders(${advanced}[],${resolvers},${places}[],${places}[],bytes32,address,uint256)`
    return encode(signature, [orders, [], each(2), each(3), zeroHash, zeroAddress, BigInt(orders.length)])
  },
  match: (orders, matches = [], recipient = zeroAddress) =>
    encode(`matchAdvancedOrders(${advanced}[],${resolvers},(${places},${places})[],address)`, [
      orders,
      [],
      matches,
      recipient,
    ]),
  cancel: (...orders) => encode(`cancel(${terms}[])`, [orders.map(([parts]) => parts)]),
  validate: (...orders) => encode(`validate((${terms},bytes)[])`, [orders.map(([parts]) => [parts, '0x'])]),
}
