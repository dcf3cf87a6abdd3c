import {
  type Address,
  encodeFunctionData,
  erc20Abi,
  erc721Abi,
  type Hex,
  maxUint256,
  parseAbi,
  toEventSelector,
  zeroAddress,
} from 'viem'
import type { Grant } from '../action/action.ts'
import { type Asset, assetParts, permit2Address, toAsset } from '../action/asset.ts'
import type { Log } from '../chain/receipts.ts'
import { supportsInterface, wordOf } from '../chain/tokens.ts'
import { addressIn, topicOf } from './logs.ts'
import type { Query } from './probe.ts'

/** An allowance that may exist. `keeper` is the Permit2 contract that logged it. */
export type Candidate = { asset: Asset; spender: Address; keeper?: Address }

/** `until` is Permit2's expiration, and 0 elsewhere. */
export type Allowance = Grant & { until: bigint }

/** How to read one allowance: what to ask, and what the answers, in that order, mean. */
export type Gauge = { queries: Query[]; read(answers: Hex[]): Allowance }

const permit2Abi = parseAbi(['function allowance(address,address,address) view returns (uint160,uint48,uint48)'])

export function gaugeOf(owner: Address, { asset, spender, keeper = permit2Address }: Candidate): Gauge | undefined {
  const parts = assetParts(asset)
  if (parts.standard === 'native') return undefined
  const { standard, contract, id } = parts
  const allowance = (amount = 0n, until = 0n): Allowance => ({ asset, spender, amount, until })
  if (standard === 'erc20') {
    const data = encodeFunctionData({ abi: erc20Abi, functionName: 'allowance', args: [owner, spender] })
    return { queries: [{ to: contract, data }], read: ([answer = '0x']) => allowance(wordOf(answer)) }
  }
  if (standard === 'permit2') {
    const data = encodeFunctionData({ abi: permit2Abi, args: [owner, contract, spender] })
    return { queries: [{ to: keeper, data }], read: ([answer = '0x']) => allowance(wordOf(answer), wordOf(answer, 1)) }
  }
  if (id !== undefined) {
    const data = encodeFunctionData({ abi: erc721Abi, functionName: 'getApproved', args: [id] })
    const read = ([answer = '0x']: Hex[]) => allowance(wordOf(answer) === BigInt(spender) ? 1n : 0n)
    // The zero address is how an item says that nobody is approved.
    return standard === 'erc721' && spender !== zeroAddress ? { queries: [{ to: contract, data }], read } : undefined
  }
  const data = encodeFunctionData({ abi: erc721Abi, functionName: 'isApprovedForAll', args: [owner, spender] })
  return {
    queries: [
      { to: contract, data },
      { to: contract, data: supportsInterface('erc1155') },
    ],
    // Both NFT standards log and answer alike for an operator, so the contract is asked which it is.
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

export function loggedCandidates(logs: Log[], owner: Address): Candidate[] {
  return logs.flatMap(({ address, topics: [event, first, second, third] }): Candidate[] => {
    if (!event || first !== topicOf(owner) || !second) return []
    const spender = addressIn(second)
    if (event === approvalForAll) return [{ asset: toAsset('erc721', address), spender }]
    if (event === approval) {
      return [{ asset: third ? toAsset('erc721', address, BigInt(third)) : toAsset('erc20', address), spender }]
    }
    if (!third || !permit2Events.includes(event)) return []
    return [{ asset: toAsset('permit2', addressIn(second)), spender: addressIn(third), keeper: address }]
  })
}

export function isRaised(before: Allowance, after: Allowance): boolean {
  return after.amount > before.amount || (after.amount > 0n && after.until > before.until)
}
