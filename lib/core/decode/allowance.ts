import { type Hex, numberToHex, toFunctionSelector } from 'viem'
import { lowerHex } from '../action/primitives.ts'
import type { Reading } from './reading.ts'

/** The functions whose allowance the owner can lower, and which argument holds it. */
const approvals = [
  { method: 'approve(address,uint256)', argument: 1, assets: 'erc20:' },
  { method: 'approve(address,address,uint160,uint48)', argument: 2, assets: 'permit2:' },
]

/** An ERC-721 `approve` has the same signature, but its number is a token id, so the decoded asset is checked too. */
export function isLowerable({ method, limits }: Reading): boolean {
  const approval = approvals.find((one) => one.method === method)
  if (!approval) return false
  return limits.some(({ kind, asset, amount }) => kind === 'grant' && asset.startsWith(approval.assets) && amount > 0n)
}

/** The same call with a smaller allowance. Returns undefined if it is not an approval, or if `amount` is larger. */
export function lowerAllowance(calldata: Hex, amount: bigint): Hex | undefined {
  const hex = lowerHex(calldata)
  const approval = approvals.find(({ method }) => hex.startsWith(toFunctionSelector(method)))
  if (!approval) return undefined
  const start = 10 + 64 * approval.argument
  const current = hex.slice(start, start + 64)
  if (current.length < 64 || amount < 0n || amount > BigInt(`0x${current}`)) return undefined
  return `0x${hex.slice(2, start)}${numberToHex(amount, { size: 32 }).slice(2)}${hex.slice(start + 64)}`
}
