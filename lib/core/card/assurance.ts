import type { Address } from 'viem'
import type { Action } from '../action/action.ts'
import { type Asset, contractOf, toAsset } from '../action/asset.ts'
import { roundingOf } from '../action/bounds.ts'
import { isUnnamed } from '../action/execution.ts'
import { checkOn, tokenTransfer } from '../action/guard/checks.ts'
import { sum } from '../action/simulation.ts'
import { type Evidence, type Leg, legsOf, worstOf, worstOutflow } from '../decode/limits.ts'
import { flatten, limitsOf } from '../decode/reading.ts'
import type { Directory } from '../policy/directory.ts'
import type { Remark } from './model.ts'
import type { CardContext } from './parties.ts'

// Who holds an amount to its bound once the transaction is sent: the guard, a contract, the transaction, or nobody.

export const predicted: Remark = { text: 'not guaranteed', tone: 'caution' }
export const heldByWallet: Remark = {
  text: 'checked here, and not on the chain',
  tone: 'plain',
}
const goodWill: Remark = { text: 'not guaranteed: unknown contract', tone: 'caution' }
export const enforced: Remark = { text: 'enforced by the contract', tone: 'good' }
const described: Remark = { text: 'enforced by the contract, says its descriptor', tone: 'good' }

export const guarded: Remark = { text: 'enforced by the guard', tone: 'good' }

/** Whether a check of the guard keeps this very balance from changing by less than `least`, rounding aside. */
export function isGuarded({ checks }: Evidence, asset: Asset, holder: Address, least: bigint): boolean {
  const check = checkOn(checks, asset, holder)
  return check !== undefined && check.least >= least - roundingOf(asset, least < 0n ? -least : least)
}

type Known = Pick<CardContext, 'directory'>

function callsKnownCode({ directory }: Known, { reading }: Pick<Leg, 'reading'>): boolean {
  if (reading.method === '' && !reading.creates) return true
  return flatten(reading).every(({ target, isIdentified }) => !target || isIdentified || directory.has(target))
}

/** Any code can use a selector or report a balance, so a limit counts only with known contracts and known tokens. */
function isKept(context: Known, leg: Leg): boolean {
  const { reading, simulated, limit, limits } = leg
  const tokens = limitsOf(reading).flatMap(({ asset }) => contractOf(asset) ?? [])
  const isWithinLimit = limit !== undefined && simulated >= limit && limits.every(({ basis }) => basis !== 'guess')
  return isWithinLimit && tokens.every((token) => context.directory.has(token))
}

/** `legs` are what each call does to one balance. A call that left it alone in the simulation may not when it is mined. */
export function assuranceOf(context: Known, asset: Asset, legs: Leg[]): { isPromised: boolean; remarks: Remark[] } {
  const moving = legs.filter(({ simulated, limit }) => simulated !== 0n || limit !== undefined)
  const isValue = ({ simulated, limit, limits, reading }: Leg) =>
    asset === 'native' &&
    limit !== undefined &&
    simulated >= limit &&
    (reading.method === '' || limits.every(({ kind }) => kind === 'send'))
  const isAllValue = moving.length > 0 && moving.every(isValue)
  if (isAllValue && moving.every(({ reading }) => reading.method === '')) return { isPromised: true, remarks: [] }
  if (
    moving.length > 0 &&
    moving.every((leg) => isKept(context, leg)) &&
    legs.every((leg) => callsKnownCode(context, leg))
  ) {
    const isDescribed = moving.some(({ limits }) => limits.some(({ basis }) => basis === 'descriptor'))
    return { isPromised: true, remarks: [isDescribed ? described : enforced] }
  }
  // Whatever the contract does, it cannot take more of the native asset than the transaction's own value.
  if (isAllValue) return { isPromised: true, remarks: [] }
  const isGain = sum(legs.map(({ simulated }) => simulated)) > 0n
  const restsOnGoodWill = isGain && moving.some((leg) => leg.simulated > 0n && !callsKnownCode(context, leg))
  return { isPromised: false, remarks: [restsOnGoodWill ? goodWill : predicted] }
}

/**
 * Whether the action is one call whose every bound a known contract keeps, so that the guard would add only its fee.
 * The address book says who a contract is, and not what its code does, so an entry there counts only for a token.
 */
export function isKeptByContracts(directory: Directory, action: Action, evidence: Evidence): boolean {
  const { account, calls, send_max, receive_min } = action
  const [[call], [reading]] = [calls, evidence.readings]
  if (!call || !reading || calls.length > 1 || isUnnamed(call)) return false
  const isToken = (address: Address) => send_max.some(({ asset }) => asset === toAsset('erc20', address))
  const listing = directory.get(call.target)
  if (call.method === tokenTransfer && listing && listing.source !== 'payee' && isToken(call.target))
    return [...send_max, ...receive_min].every(({ asset }) => contractOf(asset) === call.target)
  const known = { directory: new Map([...directory].filter(([, { source, token }]) => token || source === 'contract')) }
  const isPromised = (asset: Asset, legs: Leg[]) => assuranceOf(known, asset, legs).isPromised
  const sendsAreKept = send_max.every(({ asset, amount }) => {
    const legs = legsOf(evidence, asset, account)
    return isPromised(asset, legs) && amount >= worstOutflow(legs)
  })
  const receiptsAreKept = receive_min.every(({ asset, amount, recipient }) => {
    const legs = legsOf(evidence, asset, recipient)
    return amount === 0n || (isPromised(asset, legs) && amount <= sum(legs.map(worstOf)))
  })
  return callsKnownCode(known, { reading }) && sendsAreKept && receiptsAreKept
}
