import { type Address, encodeFunctionData, erc20Abi, parseAbi } from 'viem'
import type { DraftCall } from '../chain/bind/draft.ts'
import { wordOf } from '../chain/rpc/tokens.ts'
import { amountOf } from '../core/action/amount-notation.ts'
import { toAsset } from '../core/action/asset.ts'
import { Refusal } from '../core/action/refusal.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import type { DecoderLibrary } from '../core/decode/reading.ts'
import { call, type Evidence, readAllowance, readBalance, type View } from './evidence.ts'
import type { IntentOf, ParsedIntent } from './intents.ts'

/** The calls that carry out an intent, and the evidence behind them. `library` lets the builder decode them. */
export type CallPlan = { calls: DraftCall[]; evidence: Evidence[]; library?: DecoderLibrary }

export const isNative = (name: string) => name.toLowerCase() === 'native'

/** Resolves a token's name to its address, or to undefined for the native asset. */
export const tokenNamed = ({ directory }: View, name: string) =>
  isNative(name) ? undefined : directory.resolve(name, 'contract', 'token').address

export function erc20Named(view: View, name: string): Address {
  const token = tokenNamed(view, name)
  if (!token) throw invalidParams('This needs a token. The native asset has no contract and no allowances.')
  return token
}

/** Checks the balance first, because a simulation would fail with the token's own error, which is seldom clear. */
export async function requireHeld(view: View, token: Address | undefined, amount: bigint): Promise<Evidence[]> {
  const { value, evidence } = await readBalance(view, token, view.account)
  if (value >= amount) return evidence
  const asset = token ? toAsset('erc20', token) : 'native'
  throw new Refusal(
    'SIMULATION_FAILED',
    `This needs ${amountOf(amount, asset)}, and the account holds ${amountOf(value, asset)}.`,
  )
}

const approval = (target: Address, spender: Address, amount: bigint): DraftCall => ({
  target,
  value: 0n,
  calldata: encodeFunctionData({ abi: erc20Abi, functionName: 'approve', args: [spender, amount] }),
})

/**
 * Sets the allowance to exactly `amount`, even if it already suffices, because another proposal may spend it first.
 * Tokens such as USDT refuse to change a non-zero allowance, so for those it is first reset to zero.
 */
export async function planApproval(view: View, token: Address, spender: Address, amount: bigint): Promise<CallPlan> {
  const { value: current, evidence } = await readAllowance(view, token, spender)
  const wanted = approval(token, spender, amount)
  const request = { from: view.account, to: token, data: wanted.calldata }
  const needsNoReset =
    current === 0n || amount === 0n || wordOf((await call(view, 'an approval', request)).value) === 1n
  return { calls: needsNoReset ? [wanted] : [approval(token, spender, 0n), wanted], evidence }
}

export async function planTransfer(view: View, { token: named, to, amount }: IntentOf<'transfer'>): Promise<CallPlan> {
  const [token, payee] = [tokenNamed(view, named), view.directory.resolve(to, 'party', 'recipient').address]
  const evidence = await requireHeld(view, token, amount)
  if (!token) return { calls: [{ target: payee, value: amount, calldata: '0x' }], evidence }
  const calldata = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [payee, amount] })
  return { calls: [{ target: token, value: 0n, calldata }], evidence }
}

export function planGrant(view: View, intent: IntentOf<'approve' | 'revoke'>): Promise<CallPlan> {
  const spender = view.directory.resolve(intent.spender, 'party', 'spender').address
  return planApproval(view, erc20Named(view, intent.token), spender, intent.type === 'approve' ? intent.amount : 0n)
}

const wrappedAbi = parseAbi(['function deposit() payable', 'function withdraw(uint256)'])

export async function planWrapping(
  view: View,
  { type, token, amount }: ParsedIntent & { type: 'wrap' | 'unwrap' },
): Promise<CallPlan> {
  const target = erc20Named(view, token)
  const evidence = await requireHeld(view, type === 'wrap' ? undefined : target, amount)
  const wrapping =
    type === 'wrap'
      ? { value: amount, calldata: encodeFunctionData({ abi: wrappedAbi, functionName: 'deposit' }) }
      : { value: 0n, calldata: encodeFunctionData({ abi: wrappedAbi, functionName: 'withdraw', args: [amount] }) }
  return { calls: [{ target, ...wrapping }], evidence }
}
