import { type Address, encodeFunctionData, erc20Abi, erc721Abi, type Hex, parseAbi, zeroAddress } from 'viem'
import type { DraftCall } from '../chain/bind/draft.ts'
import { erc20, plausibleDecimals, readSymbol, wordOf } from '../chain/rpc/tokens.ts'
import { type Allowance, allowanceReader } from '../chain/simulate/allowances.ts'
import { readHighest } from '../chain/simulate/read-many.ts'
import { type Asset, assetParts, contractOf, isUnlimitedIn, permit2Address } from '../core/action/asset.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import type { AddressValue, AmountValue, Remark } from '../core/card/model.ts'
import { addressValue, ceilingValue, formatTime, isNever } from '../core/card/values.ts'
import type { TokenFacts } from '../core/decode/reading.ts'
import type { NamedView } from './chain-view.ts'
import { distinct } from './groups.ts'

/**
 * An allowance that may stand. `isRecorded`: it was granted through this wallet.
 * `isClaim`: all that speaks for it is the word of an unlisted contract that the account is not known to have used.
 */
export type Candidate = { asset: Asset; spender: Address; isRecorded?: boolean; isClaim?: boolean }

export type LiveAllowance = {
  asset: Asset
  spender: AddressValue
  amount: AmountValue
  remarks: Remark[]
  isUnlimited: boolean
  isClaim: boolean
}

function expiryRemarks({ asset, until }: Allowance): Remark[] {
  if (!asset.startsWith('permit2:')) return []
  const expiry = isNever(until) ? 'with no end' : `until ${formatTime(until)}`
  return [{ text: `through Permit2, ${expiry}`, tone: 'plain' }]
}

/** Some of these contracts are spam, which must not be able to fail the read by burning its gas. */
async function readUnits(view: NamedView, assets: Asset[]) {
  const { directory, network } = view
  const contracts = [...new Set(assets.flatMap((asset) => contractOf(asset) ?? []))]
  const fungible = assets.flatMap((asset) => (/^erc(721|1155):/.test(asset) ? [] : (contractOf(asset) ?? [])))
  const unlisted = contracts.filter((contract) => !directory.get(contract)?.token)
  const answerTo = await readHighest(view, 'the symbols of tokens', [
    ...unlisted.flatMap((to) => [erc20.symbol, erc20.decimals].map((data) => ({ to, data }))),
    ...fungible.map((to) => ({ to, data: erc20.totalSupply })),
  ])
  const factsOf = (to: Address): TokenFacts => ({
    standard: 'unchecked',
    hasCode: true,
    symbol: readSymbol(answerTo({ to, data: erc20.symbol })),
    decimals: plausibleDecimals(wordOf(answerTo({ to, data: erc20.decimals }))),
  })
  const reported = fungible.map((to) => [to, wordOf(answerTo({ to, data: erc20.totalSupply })) ?? 0n] as const)
  const supplies = new Map(reported.filter(([, supply]) => supply > 0n))
  const tokens = new Map(unlisted.map((contract) => [contract, factsOf(contract)]))
  return { currency: network.chain.currency, directory, tokens, supplies }
}

/** The candidates that are in force, in their order but with the unlimited ones first. */
export async function readAllowances(view: NamedView, account: Address, candidates: Candidate[]) {
  const gauges = candidates.flatMap((candidate) => {
    const gauge = allowanceReader(account, candidate)
    return gauge ? [{ ...candidate, ...gauge }] : []
  })
  const answerTo = await readHighest(
    view,
    'allowances',
    gauges.flatMap(({ queries }) => queries),
  )
  const standing = gauges.flatMap(({ queries, read, isRecorded = false, isClaim = false }) => {
    const answers = queries.map(answerTo)
    const allowance = read(answers)
    const { asset, amount, until } = allowance
    // A burnt NFT also gives no answer, but its approval is gone, so it is not reported as unknown.
    const isUnknown = answers[0] === '0x' && !asset.includes('/') && isRecorded
    const hasExpired = asset.startsWith('permit2:') && until < view.block.timestamp
    return isUnknown || (amount > 0n && !hasExpired) ? [{ ...allowance, isUnknown, isClaim }] : []
  })
  // One allowance can have several leads, and an operator may have been recorded under both NFT standards.
  const found = distinct(standing, ({ asset, spender }) => asset + spender)
  const display = await readUnits(
    view,
    found.map(({ asset }) => asset),
  )
  const live = found.map(({ isUnknown, isClaim, ...allowance }): LiveAllowance => {
    const { asset, amount, spender } = allowance
    const value = ceilingValue(display, asset, amount)
    return {
      asset,
      spender: addressValue(display, spender),
      amount: isUnknown ? { ...value, number: 'Unknown' } : value,
      remarks: isUnknown ? [{ text: 'the contract did not answer', tone: 'caution' }] : expiryRemarks(allowance),
      isUnlimited: isUnlimitedIn(display.supplies, asset, amount),
      isClaim,
    }
  })
  return live.sort((a, b) => Number(b.isUnlimited) - Number(a.isUnlimited))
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
