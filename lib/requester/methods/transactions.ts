import { zeroAddress } from 'viem'
import { address, calldata, chainId, uint64, uint256 } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import type { DraftCall } from '../../bind/draft.ts'
import { hashesOf } from '../../review/outcome.ts'
import { type Method, method, review } from '../caller.ts'

/** Libraries write "not given" as null, or as an empty string. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional())

export const callFields = {
  to: optional(address.refine((to) => to !== zeroAddress, 'must not be the zero address, where funds are lost')),
  value: optional(z.preprocess((value) => (value === '0x' ? 0 : value), uint256)),
  data: optional(calldata),
}

export function toDraftCall({ to, value, data }: z.output<z.ZodObject<typeof callFields>>): DraftCall {
  return { target: to ?? zeroAddress, value: value ?? 0n, calldata: data ?? '0x' }
}

const transaction = z.object({
  ...callFields,
  from: optional(address),
  input: optional(calldata),
  chainId: optional(chainId),
  nonce: optional(uint64),
  gas: optional(uint64),
  gasLimit: optional(uint64),
  gasPrice: optional(uint256),
  maxFeePerGas: optional(uint256),
  maxPriorityFeePerGas: optional(uint256),
  // Another chain's own type has keys that would be dropped here, so what is sent would not be what was asked.
  type: optional(uint64.refine((type) => type <= 4, 'is not a type of Ethereum transaction')),
  authorizationList: optional(z.array(z.unknown())),
  blobs: optional(z.array(z.unknown())),
  blobVersionedHashes: optional(z.array(z.unknown())),
})

function opacityOf({ type, authorizationList, blobs, blobVersionedHashes }: z.output<typeof transaction>) {
  if (authorizationList?.length || type === 4) {
    return 'An EIP-7702 authorisation hands the whole account to a contract, and Countersign does not sign those.'
  }
  const hasBlobs = blobs?.length || blobVersionedHashes?.length || type === 3
  return hasBlobs ? 'The transaction carries blobs, which Countersign cannot read.' : undefined
}

export const transactionMethods: Record<string, Method> = {
  eth_sendTransaction: method(z.tuple([transaction], z.unknown()), async (caller, [asked]) => {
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
    const opaque = opacityOf(asked)
    const subject = { kind: 'action' as const, ...(opaque ? { opaque } : { draft }) }
    return hashesOf(await review(caller, subject, { account, chainId }))[0]
  }),
}
