import { type Asset, contractOf } from '../action/asset.ts'
import { sum } from '../action/simulation.ts'
import type { Leg } from '../decode/limits.ts'
import { flatten, limitsOf } from '../decode/reading.ts'
import type { Remark } from './model.ts'
import type { CardContext } from './parties.ts'

// Who holds an amount to its bound once the transaction is sent: a contract, the transaction itself, or nobody.

export const predicted: Remark = { text: 'predicted', tone: 'caution' }
export const heldByWallet: Remark = {
  text: 'checked here, and not on the chain',
  tone: 'plain',
}
const goodWill: Remark = { text: "predicted, on an unknown contract's good will", tone: 'caution' }
const enforced: Remark = { text: 'enforced by the contract', tone: 'good' }
const described: Remark = { text: 'enforced by the contract, says its descriptor', tone: 'good' }

function callsKnownCode({ directory }: CardContext, { reading }: Leg): boolean {
  if (reading.method === '' && !reading.creates) return true
  return flatten(reading).every(({ target, isIdentified }) => !target || isIdentified || directory.has(target))
}

/** Any code can use a selector or report a balance, so a limit counts only with known contracts and known tokens. */
function isKept(context: CardContext, leg: Leg): boolean {
  const { reading, simulated, limit, limits } = leg
  const tokens = limitsOf(reading).flatMap(({ asset }) => contractOf(asset) ?? [])
  const isWithinLimit = limit !== undefined && simulated >= limit && limits.every(({ basis }) => basis !== 'guess')
  return isWithinLimit && tokens.every((token) => context.directory.has(token))
}

/** `legs` are what each call does to one balance. A call that left it alone in the simulation may not when it is mined. */
export function assuranceOf(
  context: CardContext,
  asset: Asset,
  legs: Leg[],
): { isPromised: boolean; remarks: Remark[] } {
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
