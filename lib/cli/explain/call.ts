import { zeroAddress } from 'viem'
import { parse } from '../../action/parse.ts'
import { address, calldata, chainId, uint256 } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import type { CallInput } from '../../decode/decoder.ts'
import { opaque } from '../../decode/reading.ts'

/** A saved transaction has these too. They do not change what its call means. */
const inert = [
  'gas',
  'gasLimit',
  'gasPrice',
  'maxFeePerGas',
  'maxPriorityFeePerGas',
  'nonce',
  'type',
  'accessList',
  ...'hash blockHash blockNumber blockTimestamp transactionIndex r s v yParity'.split(' '),
]

// Any other key is an error: a misspelt `value` must not be explained as a call that pays nothing.
const callSchema = z.strictObject({
  ...Object.fromEntries(inert.map((key) => [key, z.unknown().optional()])),
  chainId,
  to: address.refine((to) => to !== zeroAddress, 'must not be the zero address').nullish(),
  from: address.nullish(),
  value: z.preprocess((value) => (value === '0x' ? 0 : value), uint256.nullish()),
  data: calldata.nullish(),
  input: calldata.nullish(),
  authorizationList: z.array(z.unknown()).nullish(),
  blobVersionedHashes: z.array(z.unknown()).nullish(),
})

export function parseCall(json: unknown): CallInput & { chainId: number } {
  const { chainId, to, from, value, data, input, ...rest } = parse(callSchema, json, 'call')
  if (data && input && data !== input) throw invalidParams('call: data and input differ')
  const calldata = data ?? input ?? '0x'
  if (!to && calldata === '0x') throw invalidParams('call.to: is missing')
  if (rest.authorizationList?.length) throw opaque('The call hands the account to a contract (EIP-7702).')
  if (rest.blobVersionedHashes?.length) throw opaque('The call carries blobs, which Countersign cannot read.')
  return { chainId, account: from ?? undefined, target: to ?? zeroAddress, value: value ?? 0n, calldata }
}
