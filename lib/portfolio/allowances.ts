import { type Address, encodeFunctionData, erc20Abi, erc721Abi, type Hex, parseAbi, zeroAddress } from 'viem'
import type { DraftCall } from '../chain/bind/draft.ts'
import { erc20, wordOf } from '../chain/rpc/tokens.ts'
import { type Allowance, allowanceReader } from '../chain/simulate/allowances.ts'
import { type Asset, assetParts, contractOf, permit2Address } from '../core/action/asset.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import type { AddressValue, AmountValue, Remark } from '../core/card/model.ts'
import { addressValue, ceilingValue, formatTime, isNever } from '../core/card/values.ts'
import type { GrantRow } from '../storage/schema.ts'
import { type NamedView, readDisplayContext, readMany } from './chain-view.ts'

type Grant = Pick<GrantRow, 'asset' | 'spender' | 'grantedAt'>

export type LiveAllowance = { asset: Asset; spender: AddressValue; amount: AmountValue; remarks: Remark[] }

function expiryRemarks({ asset, until }: Allowance): Remark[] {
  if (!asset.startsWith('permit2:')) return []
  const expiry = isNever(until) ? 'with no end' : `until ${formatTime(until)}`
  return [{ text: `through Permit2, ${expiry}`, tone: 'plain' }]
}

/** The grants that are still in force, newest first. If a contract does not answer, its amount is shown as unknown. */
export async function readAllowances(view: NamedView, account: Address, grants: Grant[]): Promise<LiveAllowance[]> {
  const gauges = grants
    .toSorted((a, b) => b.grantedAt - a.grantedAt)
    .flatMap((grant) => allowanceReader(account, grant) ?? [])
  const contracts = grants.flatMap(({ asset }) => contractOf(asset) ?? [])
  const supplyQuery = (to: Address) => ({ to, data: erc20.totalSupply })
  const tokens = [
    ...new Set(grants.flatMap(({ asset }) => (/^erc(721|1155):/.test(asset) ? [] : (contractOf(asset) ?? [])))),
  ]
  const queries = [...gauges.flatMap((gauge) => gauge.queries), ...tokens.map(supplyQuery)]
  const [answerTo, display] = await Promise.all([
    readMany(view, 'allowances', queries),
    readDisplayContext(view, contracts),
  ])

  const reported = tokens.map((token) => [token, wordOf(answerTo(supplyQuery(token))) ?? 0n] as const)
  const supplies = new Map(reported.filter(([, supply]) => supply > 0n))

  const live = gauges.flatMap((gauge): LiveAllowance[] => {
    const answers = gauge.queries.map(answerTo)
    const allowance = gauge.read(answers)
    const { asset, amount, until } = allowance
    const spender = addressValue(display, allowance.spender)
    const value = ceilingValue({ ...display, supplies }, asset, amount)
    // A burnt NFT also gives no answer, but its approval is gone, so it is not reported as unknown.
    if (answers[0] === '0x' && !asset.includes('/')) {
      const remarks: Remark[] = [{ text: 'the contract did not answer', tone: 'caution' }]
      return [{ asset, spender, amount: { ...value, number: 'Unknown' }, remarks }]
    }
    const hasExpired = asset.startsWith('permit2:') && until < view.block.timestamp
    return amount === 0n || hasExpired ? [] : [{ asset, spender, amount: value, remarks: expiryRemarks(allowance) }]
  })
  // An operator may have been recorded under both NFT standards, so duplicates are dropped.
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
