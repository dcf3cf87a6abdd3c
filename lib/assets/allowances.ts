import { type Address, encodeFunctionData, erc20Abi, erc721Abi, type Hex, parseAbi, zeroAddress } from 'viem'
import { type Asset, assetParts, contractOf, permit2Address } from '../action/asset.ts'
import { invalidParams } from '../action/rpc-error.ts'
import type { DraftCall } from '../bind/draft.ts'
import type { AddressValue, AmountValue, Remark } from '../card/model.ts'
import { addressValue, ceilingValue, formatTime } from '../card/values.ts'
import type { Directory } from '../policy/directory.ts'
import { type Allowance, gaugeOf } from '../simulate/allowances.ts'
import type { GrantRow } from '../store/database.ts'
import { readMany, type View } from './view.ts'
import { readVocabulary } from './vocabulary.ts'

type Granted = Pick<GrantRow, 'asset' | 'spender' | 'grantedAt'>

export type LiveAllowance = { asset: Asset; spender: AddressValue; amount: AmountValue; remarks: Remark[] }

function termsOf({ asset, until }: Allowance): Remark[] {
  if (!asset.startsWith('permit2:')) return []
  const end = formatTime(until)
  return [{ text: `through Permit2, ${end === 'Never' ? 'with no end' : `until ${end}`}`, tone: 'plain' }]
}

/** What still stands of these grants, newest first. One whose contract does not answer is kept, and says so. */
export async function readAllowances(
  view: View,
  directory: Directory,
  account: Address,
  grants: Granted[],
): Promise<LiveAllowance[]> {
  const gauges = grants.toSorted((a, b) => b.grantedAt - a.grantedAt).flatMap((grant) => gaugeOf(account, grant) ?? [])
  const contracts = grants.flatMap(({ asset }) => contractOf(asset) ?? [])
  const queries = gauges.flatMap((gauge) => gauge.queries)
  const [answerTo, vocabulary] = await Promise.all([
    readMany(view, 'allowances', queries),
    readVocabulary(view, directory, contracts),
  ])

  const live = gauges.flatMap((gauge): LiveAllowance[] => {
    const answers = gauge.queries.map(answerTo)
    const allowance = gauge.read(answers)
    const { asset, amount, until } = allowance
    const spender = addressValue(vocabulary, allowance.spender)
    const value = ceilingValue(vocabulary, asset, amount)
    // An NFT that was burnt answers nothing, and has no approval left.
    if (answers[0] === '0x' && !asset.includes('/')) {
      const remarks: Remark[] = [{ text: 'the contract did not answer', tone: 'caution' }]
      return [{ asset, spender, amount: { ...value, number: 'Unknown' }, remarks }]
    }
    const hasLapsed = asset.startsWith('permit2:') && until < view.block.timestamp
    return amount === 0n || hasLapsed ? [] : [{ asset, spender, amount: value, remarks: termsOf(allowance) }]
  })
  // An operator may have been recorded under both NFT standards.
  return [...new Map(live.map((each) => [each.asset + each.spender.address, each])).values()]
}

const permit2Abi = parseAbi(['function lockdown((address token, address spender)[])'])

export function revocationOf(asset: Asset, spender: Address): DraftCall {
  const parts = assetParts(asset)
  if (parts.standard === 'native') throw invalidParams('The native asset has no allowances.')
  const { standard, contract, id } = parts
  const call = (calldata: Hex, target = contract) => ({ target, value: 0n, calldata })
  if (standard === 'erc20') {
    return call(encodeFunctionData({ abi: erc20Abi, functionName: 'approve', args: [spender, 0n] }))
  }
  if (standard === 'permit2') {
    return call(encodeFunctionData({ abi: permit2Abi, args: [[{ token: contract, spender }]] }), permit2Address)
  }
  if (standard === 'erc721' && id !== undefined) {
    return call(encodeFunctionData({ abi: erc721Abi, functionName: 'approve', args: [zeroAddress, id] }))
  }
  return call(encodeFunctionData({ abi: erc721Abi, functionName: 'setApprovalForAll', args: [spender, false] }))
}
