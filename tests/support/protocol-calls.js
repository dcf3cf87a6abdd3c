import {
  concat,
  encodeAbiParameters,
  encodeFunctionData,
  encodePacked,
  maxUint256,
  parseAbiItem,
  parseAbiParameters,
  size,
  toHex,
  zeroAddress,
  zeroHash,
} from 'viem'
import { struct } from './actions.js'

// Calldata as the makers' SDKs build it, written from their interfaces and not from the decoders' signatures.

export const encode = (signature, args) => encodeFunctionData({ abi: [parseAbiItem(`function ${signature}`)], args })
const pack = (types, values) => encodeAbiParameters(parseAbiParameters(types), values)

export const [SENDER, ROUTER] = [1, 2].map((number) => toHex(number, { size: 20 }))
export const ALL = 2n ** 255n
export const ETH = zeroAddress

/** Tokens joined by pools with a fee of 0.3%. */
export const pathOf = (...tokens) =>
  concat(tokens.flatMap((token, index) => (index === 0 ? [token] : ['0x000bb8', token])))

const coded =
  (code, types) =>
  (...values) => [code, pack(types, values)]
const split = (steps) => [
  `0x${steps.map(([code]) => code.toString(16).padStart(2, '0')).join('')}`,
  steps.map(([, input]) => input),
]
const details = '(address,uint160,uint48,uint48)'

/** The Universal Router's commands. */
export const command = {
  v3In: coded(0x00, 'address,uint256,uint256,bytes,bool'),
  v3Out: coded(0x01, 'address,uint256,uint256,bytes,bool'),
  pull: coded(0x02, 'address,address,uint160'),
  sweep: coded(0x04, 'address,address,uint256'),
  transfer: coded(0x05, 'address,address,uint256'),
  portion: coded(0x06, 'address,address,uint256'),
  v2In: coded(0x08, 'address,uint256,uint256,address[],bool'),
  v2Out: coded(0x09, 'address,uint256,uint256,address[],bool'),
  permit: coded(0x0a, `(${details},address,uint256),bytes`),
  wrap: coded(0x0b, 'address,uint256'),
  unwrap: coded(0x0c, 'address,uint256'),
  v4: (...actions) => [0x10, pack('bytes,bytes[]', split(actions))],
  subPlan: (...commands) => [0x21, pack('bytes,bytes[]', split(commands))],
  mayFail: ([code, input]) => [code | 0x80, input],
}

const key = '(address,address,uint24,int24,address)'
const hop = '(address,uint24,int24,address,bytes)'

/** V4's actions. */
export const action = {
  inSingle: coded(0x06, `(${key},bool,uint128,uint128,bytes)`),
  in: coded(0x07, `(address,${hop}[],uint128,uint128)`),
  /** Router 2.1 added a list of prices. */
  inWithPrices: coded(0x07, `(address,${hop}[],uint256[],uint128,uint128)`),
  outSingle: coded(0x08, `(${key},bool,uint128,uint128,bytes)`),
  out: coded(0x09, `(address,${hop}[],uint128,uint128)`),
  settle: coded(0x0b, 'address,uint256,bool'),
  settleAll: coded(0x0c, 'address,uint256'),
  take: coded(0x0e, 'address,address,uint256'),
  takeAll: coded(0x0f, 'address,uint256'),
  takePortion: coded(0x10, 'address,address,uint256'),
}

export const execute = (...commands) => encode('execute(bytes,bytes[],uint256)', [...split(commands), maxUint256])
export const multicall = (...calls) => encode('multicall(bytes[])', [calls])

export function packCalls(...calls) {
  const packed = calls.map(({ operation = 0, to, value = 0n, data = '0x' }) =>
    encodePacked(
      ['uint8', 'address', 'uint256', 'uint256', 'bytes'],
      [operation, to, BigInt(value), BigInt(size(data)), data],
    ),
  )
  return concat(packed)
}

export const multiSend = (...calls) => encode('multiSend(bytes)', [packCalls(...calls)])

const safeMembers =
  'address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 baseGas,uint256 gasPrice,address gasToken,address refundReceiver'

const safeTransaction = (fields) => ({
  to: zeroAddress,
  value: 0,
  data: '0x',
  operation: 0,
  safeTxGas: 0,
  baseGas: 0,
  gasPrice: 0,
  gasToken: zeroAddress,
  refundReceiver: zeroAddress,
  ...fields,
})

export const execTransaction = (fields, signatures = '0x') =>
  encode(`execTransaction(${safeMembers},bytes signatures)`, [...Object.values(safeTransaction(fields)), signatures])

export const safeTypedData = (chainId, verifyingContract, fields, nonce = 0) => ({
  types: {
    EIP712Domain: struct('uint256 chainId,address verifyingContract'),
    SafeTx: struct(`${safeMembers},uint256 nonce`),
  },
  primaryType: 'SafeTx',
  domain: { chainId, verifyingContract },
  message: { ...safeTransaction(fields), nonce },
})

const item = 'uint8 itemType,address token,uint256 identifierOrCriteria,uint256 startAmount,uint256 endAmount'

const itemOf = ([itemType, token, id, amounts, recipient]) => {
  const [start, end = start] = [amounts].flat()
  return {
    itemType,
    token,
    identifierOrCriteria: `${id}`,
    startAmount: `${start}`,
    endAmount: `${end}`,
    ...(recipient && { recipient }),
  }
}

/** Each item is `[type, token, id, amount or [start, end], recipient]`. */
export const seaportOrder = (chainId, offerer, offer, consideration, fields) => ({
  types: {
    OrderComponents: struct(
      'address offerer,address zone,OfferItem[] offer,ConsiderationItem[] consideration,uint8 orderType,uint256 startTime,uint256 endTime,bytes32 zoneHash,uint256 salt,bytes32 conduitKey,uint256 counter',
    ),
    OfferItem: struct(item),
    ConsiderationItem: struct(`${item},address recipient`),
  },
  primaryType: 'OrderComponents',
  domain: { name: 'Seaport', version: '1.6', chainId, verifyingContract: '0x0000000000000068F116a894984e2DB1123eB395' },
  message: {
    offerer,
    zone: zeroAddress,
    offer: offer.map(itemOf),
    consideration: consideration.map(itemOf),
    orderType: 0,
    startTime: 0,
    endTime: 4_000_000_000,
    zoneHash: zeroHash,
    salt: 1,
    conduitKey: toHex(7, { size: 32 }),
    counter: 0,
    ...fields,
  },
})
