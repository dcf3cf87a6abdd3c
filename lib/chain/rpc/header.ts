import { type Hex, keccak256, numberToHex, toRlp, zeroAddress } from 'viem'
import { bytes, bytes32, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'

/** RLP encodes an integer without leading zero bytes, and zero as the empty string. */
const integer = uint256.transform((value): Hex => (value === 0n ? '0x' : numberToHex(value)))
/** A header's nonce is hashed as eight bytes, but some clients print it as a number. */
const nonce = uint256.refine((value) => value < 2n ** 64n).transform((value) => numberToHex(value, { size: 8 }))

/** The header's fields, in the order in which they are hashed. Each fork adds its fields at the end. */
const fields = {
  parentHash: bytes32,
  sha3Uncles: bytes32,
  miner: bytes,
  stateRoot: bytes32,
  transactionsRoot: bytes32,
  receiptsRoot: bytes32,
  logsBloom: bytes,
  difficulty: integer,
  number: integer,
  gasLimit: integer,
  gasUsed: integer,
  timestamp: integer,
  extraData: bytes,
  mixHash: bytes32,
  nonce,
  baseFeePerGas: integer.nullish(),
  withdrawalsRoot: bytes32.nullish(),
  blobGasUsed: integer.nullish(),
  excessBlobGas: integer.nullish(),
  parentBeaconBlockRoot: bytes32.nullish(),
  requestsHash: bytes32.nullish(),
  blockAccessListHash: bytes32.nullish(),
  slotNumber: integer.nullish(),
}

const headerSchema = z.object(fields)
export type Header = z.output<typeof headerSchema>

/** Nodes send these fields with a block, but they are not part of its hash. */
const unhashed: readonly string[] = [
  ...['hash', 'size', 'totalDifficulty', 'transactions', 'uncles', 'withdrawals', 'author', 'calls'],
  ...['l1BlockNumber', 'sendCount', 'sendRoot'],
]

function hashOf(header: Header): Hex {
  const values = (Object.keys(fields) as (keyof Header)[]).map((name) => header[name])
  return keccak256(toRlp(values.filter((value) => value !== undefined && value !== null)))
}

/**
 * Returns the header if it hashes to `hash`, and 'false' if it does not. A header with missing or unfamiliar fields is
 * 'unknown' instead, because it may be honest and hashed by rules that this wallet lacks.
 */
export function checkHeader(block: Record<string, unknown>, hash: Hex): Header | 'false' | 'unknown' {
  const { data: header } = headerSchema.safeParse(block)
  if (!header) return 'unknown'
  if (hashOf(header) === hash) return header
  // Polygon hashes a zero miner, but some of its nodes report the block's signer in that field.
  const unsigned = { ...header, miner: zeroAddress }
  if (hashOf(unsigned) === hash) return unsigned
  const isFamiliar = ([name, value]: [string, unknown]) => value === null || name in fields || unhashed.includes(name)
  return Object.entries(block).every(isFamiliar) ? 'false' : 'unknown'
}
