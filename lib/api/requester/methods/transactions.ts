import { zeroAddress } from 'viem'
import type { DraftCall } from '../../../chain/bind/draft.ts'
import { address, bytes, calldata, chainId, uint64, uint256 } from '../../../core/action/primitives.ts'
import { codes, invalidParams, RpcError } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { isOwnError } from '../../../core/decode/revert.ts'
import { hashesOf } from '../../../signing/outcome.ts'
import { type Method, method, requestReview } from '../caller.ts'

/** Some libraries send null or an empty string for a field that they leave out. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional())

/** Some libraries write empty data as they would the number zero. */
const optionalData = optional(z.preprocess((value) => (value === '0x0' ? '0x' : value), calldata))

export const callFields = {
  to: optional(address.refine((to) => to !== zeroAddress, 'must not be the zero address, where funds are lost')),
  value: optional(z.preprocess((value) => (value === '0x' ? 0 : value), uint256)),
  data: optionalData,
}

export function toDraftCall({ to, value, data }: z.output<z.ZodObject<typeof callFields>>): DraftCall {
  return { target: to ?? zeroAddress, value: value ?? 0n, calldata: data ?? '0x' }
}

const transaction = z.object({
  ...callFields,
  from: optional(address),
  input: optionalData,
  chainId: optional(chainId),
  nonce: optional(uint64),
  gas: optional(uint64),
  gasLimit: optional(uint64),
  gasPrice: optional(uint256),
  maxFeePerGas: optional(uint256),
  maxPriorityFeePerGas: optional(uint256),
  // Chain-specific types have fields that would be dropped here, so the transaction would differ from the request.
  type: optional(uint64.refine((type) => type <= 4, 'is not a type of Ethereum transaction')),
  authorizationList: optional(z.array(z.unknown())),
  blobs: optional(z.array(z.unknown())),
  blobVersionedHashes: optional(z.array(z.unknown())),
})

const emptyPaymentToZero = z.looseObject({
  from: address,
  to: z.literal(zeroAddress),
  nonce: uint64,
  value: callFields.value.refine((value) => !value),
  data: optionalData.refine((data) => !data || data === '0x'),
  input: optionalData.refine((data) => !data || data === '0x'),
})

/** Sites cancel by sending nothing to the zero address. An action reads that as a deployment, so it goes to the sender. */
function asCancellation(asked: unknown): unknown {
  const empty = emptyPaymentToZero.safeParse(asked).data
  return empty ? { ...empty, to: empty.from } : asked
}

function whyOpaque({ type, authorizationList, blobs, blobVersionedHashes }: z.output<typeof transaction>) {
  if (authorizationList?.length || type === 4) {
    return 'An EIP-7702 authorisation hands the whole account to a contract, and Countersign does not sign those.'
  }
  const hasBlobs = blobs?.length || blobVersionedHashes?.length || type === 3
  return hasBlobs ? 'The transaction carries blobs, which Countersign cannot read.' : undefined
}

/** viem decodes a contract's own error only under the code that a node gives a revert. */
function asRevert(error: unknown): never {
  if (!(error instanceof RpcError)) throw error
  const revert = z.object({ data: bytes }).safeParse(error.data).data?.data
  throw revert && isOwnError(revert) ? new RpcError(codes.reverted, error.message, error.data) : error
}

export const transactionMethods: Record<string, Method> = {
  eth_sendTransaction: method(
    z.tuple([z.preprocess(asCancellation, transaction)], z.unknown()),
    async (caller, [asked]) => {
      const { from: account, chainId, nonce, data, input, maxPriorityFeePerGas: tip } = asked
      if (data && input && data !== input) throw invalidParams('params[0].input: differs from data. Give only one')
      // On a chain with a base fee, gasPrice is only a ceiling: paid in full, most of it would be a needless tip.
      // Some libraries write zero for a limit or a price that the wallet is to choose.
      const cap = asked.maxFeePerGas || asked.gasPrice || undefined
      const draft = {
        calls: [
          { ...toDraftCall({ ...asked, data: data ?? input }), gas_limit: asked.gas || asked.gasLimit || undefined },
        ],
        nonce,
        fees:
          cap === undefined && tip === undefined ? undefined : { max_fee_per_gas: cap, max_priority_fee_per_gas: tip },
      }
      const opaque = whyOpaque(asked)
      const subject = { kind: 'action' as const, ...(opaque ? { opaque } : { draft }) }
      return hashesOf(await requestReview(caller, subject, { account, chainId }).catch(asRevert))[0]
    },
  ),
}
