import { type Address, encodeFunctionData, erc20Abi, isAddress, parseAbi } from 'viem'
import type { DraftCall } from '../chain/bind/draft.ts'
import { wordOf } from '../chain/rpc/tokens.ts'
import { amountOf } from '../core/action/amount-notation.ts'
import { toAsset } from '../core/action/asset.ts'
import { parse } from '../core/action/parse.ts'
import { address } from '../core/action/primitives.ts'
import { Refusal } from '../core/action/refusal.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import type { DecoderLibrary } from '../core/decode/reading.ts'
import { callInTurn, type Evidence, readAllowance, readBalance, type View } from './evidence.ts'
import type { IntentOf, ParsedIntent } from './intents.ts'

/** What a line takes from the account, or brings it or another. A price can make `amount` worse by up to `margin`. */
export type Flow = { token: Address | undefined; amount: bigint; margin: bigint; isForOther?: boolean }

const exactly = (token: Address | undefined, amount: bigint): Flow => ({ token, amount, margin: 0n })

/** The calls that carry out an intent, and the evidence behind them. `library` lets the builder decode them. */
export type CallPlan = {
  calls: DraftCall[]
  evidence: Evidence[]
  library?: DecoderLibrary
  spends?: Flow
  brings?: Flow
  /** Set if the intent is to give this allowance. */
  grant?: { token: Address; spender: Address }
}

/** The view of one line of a list, with what the lines before it do. */
export type Turn = View & {
  earlier: DraftCall[]
  isApproved(token: Address, spender: Address): boolean
  /** How far their prices can leave the balance below its simulation. */
  doubtOf(token: Address): bigint
  /** The least that they bring, and have not spent since. */
  receivedOf(token: Address): bigint
  /** The line fails in the simulation, and is being planned again to find the cause. */
  hasFailed?: boolean
}

export const isNative = (name: string) => name.toLowerCase() === 'native'

/** Resolves a token's name to its address, or to undefined for the native asset. */
export const tokenNamed = ({ directory }: View, name: string) =>
  isNative(name) ? undefined : directory.resolve(name, 'contract', 'token').address

export function erc20Named(view: View, name: string): Address {
  const token = tokenNamed(view, name)
  if (!token) throw invalidParams('This needs a token. The native asset has no contract and no allowances.')
  return token
}

/**
 * Checks the balance first, because a simulation would fail with the token's own error, which is seldom clear. For a
 * later line that takes a simulation of its own, so it waits until the line has failed.
 */
export async function requireHeld(turn: Turn, token: Address | undefined, amount: bigint): Promise<Evidence[]> {
  const isLater = turn.earlier.length > 0
  const { value, evidence } = await readBalance(turn.hasFailed ? turn : { ...turn, earlier: [] }, token, turn.account)
  if (value >= amount || (isLater && !turn.hasFailed)) return evidence
  const asset = token ? toAsset('erc20', token) : 'native'
  throw new Refusal(
    'SIMULATION_FAILED',
    `This needs ${amountOf(amount, asset)}, and the account holds ${amountOf(value, asset)}${isLater ? ' after the earlier lines' : ''}.`,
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
async function planApproval(view: View, token: Address, spender: Address, amount: bigint): Promise<CallPlan> {
  const { value: current, evidence } = await readAllowance(view, token, spender)
  const wanted = approval(token, spender, amount)
  const request = { from: view.account, to: token, data: wanted.calldata }
  const needsNoReset =
    current === 0n || amount === 0n || wordOf((await callInTurn(view, 'an approval', request)).value) === 1n
  return { calls: needsNoReset ? [wanted] : [approval(token, spender, 0n), wanted], evidence }
}

/** The approval that a spend needs. There is none if an earlier line gives that allowance, and enough of it is left. */
export async function planSpending(turn: Turn, token: Address, spender: Address, amount: bigint): Promise<CallPlan> {
  const left = turn.isApproved(token, spender) ? await readAllowance(turn, token, spender) : undefined
  return left && left.value >= amount
    ? { calls: [], evidence: left.evidence }
    : planApproval(turn, token, spender, amount)
}

export async function planTransfer(view: Turn, { token: named, to, amount }: IntentOf<'transfer'>): Promise<CallPlan> {
  const [token, payee] = [tokenNamed(view, named), view.directory.resolve(to, 'payee', 'recipient').address]
  const evidence = await requireHeld(view, token, amount)
  const spends = exactly(token, amount)
  if (!token) return { calls: [{ target: payee, value: amount, calldata: '0x' }], evidence, spends }
  const calldata = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [payee, amount] })
  return { calls: [{ target: token, value: 0n, calldata }], evidence, spends }
}

/** A revocation gives nothing to its spender, who may be just the stranger that should never have been approved. */
function formerSpender({ directory }: View, given: string): Address {
  const isUnnamed = isAddress(given, { strict: false }) && !directory.has(given, 'contract')
  if (isUnnamed) return parse(address, given, 'intent.spender')
  return directory.resolve(given, directory.has(given, 'payee') ? 'payee' : 'contract', 'spender').address
}

export async function planGrant(view: View, intent: IntentOf<'approve' | 'revoke'>): Promise<CallPlan> {
  if (intent.type === 'revoke')
    return planApproval(view, erc20Named(view, intent.token), formerSpender(view, intent.spender), 0n)
  const spender = view.directory.resolve(intent.spender, 'party', 'spender').address
  const token = erc20Named(view, intent.token)
  return { ...(await planApproval(view, token, spender, intent.amount)), grant: { token, spender } }
}

const wrappedAbi = parseAbi(['function deposit() payable', 'function withdraw(uint256)'])

export async function planWrapping(
  view: Turn,
  { type, token, amount }: ParsedIntent & { type: 'wrap' | 'unwrap' },
): Promise<CallPlan> {
  const target = erc20Named(view, token)
  const [from, to] = type === 'wrap' ? [undefined, target] : [target, undefined]
  const evidence = await requireHeld(view, from, amount)
  const wrapping =
    type === 'wrap'
      ? { value: amount, calldata: encodeFunctionData({ abi: wrappedAbi, functionName: 'deposit' }) }
      : { value: 0n, calldata: encodeFunctionData({ abi: wrappedAbi, functionName: 'withdraw', args: [amount] }) }
  return { calls: [{ target, ...wrapping }], evidence, spends: exactly(from, amount), brings: exactly(to, amount) }
}
