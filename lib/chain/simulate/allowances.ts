import {
  type Address,
  encodeFunctionData,
  erc721Abi,
  type Hex,
  maxUint256,
  parseAbi,
  toEventSelector,
  zeroAddress,
} from 'viem'
import type { Grant } from '../../core/action/action.ts'
import { type Asset, assetParts, permit2Address, toAsset } from '../../core/action/asset.ts'
import type { Log } from '../rpc/receipts.ts'
import { erc20, supportsInterface, wordOf } from '../rpc/tokens.ts'
import { addressIn, topicOf } from './logs.ts'
import type { Query } from './probe.ts'

/** An allowance that the calls may have changed. `permit2` is the contract that logged a Permit2 event for it. */
export type AllowanceCandidate = { asset: Asset; spender: Address; permit2?: Address }

/** `until` is the expiration of a Permit2 allowance, and 0 for any other kind. */
export type Allowance = Grant & { until: bigint }

/** The queries that read one allowance, and a function that decodes their answers, given in the same order. */
export type AllowanceReader = { queries: Query[]; read(answers: Hex[]): Allowance }

const permit2Abi = parseAbi(['function allowance(address,address,address) view returns (uint160,uint48,uint48)'])

export function allowanceReader(
  owner: Address,
  { asset, spender, permit2 = permit2Address }: AllowanceCandidate,
): AllowanceReader | undefined {
  const parts = assetParts(asset)
  if (parts.standard === 'native') return undefined
  const { standard, contract, id } = parts
  const allowance = (amount = 0n, until = 0n): Allowance => ({ asset, spender, amount, until })
  if (standard === 'erc20') {
    const data = erc20.allowance(owner, spender)
    return { queries: [{ to: contract, data }], read: ([answer = '0x']) => allowance(wordOf(answer)) }
  }
  if (standard === 'permit2') {
    const data = encodeFunctionData({ abi: permit2Abi, args: [owner, contract, spender] })
    return { queries: [{ to: permit2, data }], read: ([answer = '0x']) => allowance(wordOf(answer), wordOf(answer, 1)) }
  }
  if (id !== undefined) {
    const data = encodeFunctionData({ abi: erc721Abi, functionName: 'getApproved', args: [id] })
    const read = ([answer = '0x']: Hex[]) => allowance(wordOf(answer) === BigInt(spender) ? 1n : 0n)
    // getApproved returns the zero address when nobody is approved, so that address is never a spender.
    return standard === 'erc721' && spender !== zeroAddress ? { queries: [{ to: contract, data }], read } : undefined
  }
  const data = encodeFunctionData({ abi: erc721Abi, functionName: 'isApprovedForAll', args: [owner, spender] })
  return {
    queries: [data, supportsInterface('erc1155')].map((each) => ({ to: contract, data: each })),
    // ERC-721 and ERC-1155 have the same operator event and getter, so ERC-165 is used to tell them apart.
    read: ([approved = '0x', is1155 = '0x']) => ({
      ...allowance(wordOf(approved) ? maxUint256 : 0n),
      asset: toAsset(wordOf(is1155) === 1n ? 'erc1155' : 'erc721', contract),
    }),
  }
}

const approval = toEventSelector('Approval(address,address,uint256)')
const approvalForAll = toEventSelector('ApprovalForAll(address,address,bool)')
const permit2Events = [
  toEventSelector('Approval(address,address,address,uint160,uint48)'),
  toEventSelector('Permit(address,address,address,uint160,uint48,uint48)'),
]

export const allowanceEvents = [approval, approvalForAll, ...permit2Events]

export function loggedCandidates(logs: Log[], owner: Address): AllowanceCandidate[] {
  return logs.flatMap(({ address, topics: [event, first, second, third] }): AllowanceCandidate[] => {
    if (!event || first !== topicOf(owner) || !second) return []
    const spender = addressIn(second)
    if (event === approvalForAll) return [{ asset: toAsset('erc721', address), spender }]
    if (event === approval) {
      return [{ asset: third ? toAsset('erc721', address, BigInt(third)) : toAsset('erc20', address), spender }]
    }
    if (!third || !permit2Events.includes(event)) return []
    return [{ asset: toAsset('permit2', addressIn(second)), spender: addressIn(third), permit2: address }]
  })
}

export function isRaised(before: Allowance, after: Allowance): boolean {
  return after.amount > before.amount || (after.amount > 0n && after.until > before.until)
}
