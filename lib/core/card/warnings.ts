import { type Address, formatGwei } from 'viem'
import type { Action } from '../action/action.ts'
import { canBeGuarded } from '../action/execution.ts'
import { largest, smaller } from '../action/simulation.ts'
import { type Evidence, limitsOfKind } from '../decode/limits.ts'
import { caution, danger, distinct, flatten, type Reading, withRole } from '../decode/reading.ts'
import type { Warning } from './model.ts'
import type { CardContext } from './parties.ts'
import { type DisplayContext, formatAmount, isDebt } from './values.ts'

export function feeWarnings(action: Action, { price, baseFee = 0n }: { price: bigint; baseFee?: bigint }): Warning[] {
  const paid = smaller(action.max_fee_per_gas, baseFee + action.max_priority_fee_per_gas)
  // A fee within 0.1 gwei of the going rate is negligible, even if it is five times that rate.
  if (paid <= 5n * price || paid - price < 100_000_000n) return []
  const much = price > 0n ? `${formatAmount(paid / price)} times` : 'far above'
  return [danger(`The fee is ${much} the going rate: ${formatGwei(paid)} gwei for each unit of gas.`)]
}

/** A requester's own action keeps its fees. A cap that is close to the base fee cuts the tip that is paid. */
export function lowTipWarnings(
  { chain }: CardContext,
  action: Action,
  { baseFee = 0n, floor = 0n }: { baseFee?: bigint; floor?: bigint },
): Warning[] {
  const tip = largest([smaller(action.max_priority_fee_per_gas, action.max_fee_per_gas - baseFee)])
  if (tip >= floor) return []
  const text = `The tip comes to ${formatGwei(tip)} gwei, and most nodes of ${chain} mine nothing under ${formatGwei(floor)} gwei. This may never be mined, and your later transactions would wait behind it.`
  return [caution(text)]
}

/** The payer may be a Safe, or another wallet's account that the owner co-signs for, and so not in the directory. */
const isOwnTo =
  ({ directory }: DisplayContext, payer: Address) =>
  (address: Address) =>
    address === payer || directory.get(address)?.source === 'account'

export const paysAnother = danger('You pay, and the proceeds go to an address that is not yours.')

/** Whether a call trades the payer's asset for another that someone else receives. */
export function divertsProceeds(context: DisplayContext, payer: Address, readings: Reading[]): boolean {
  const isOwn = isOwnTo(context, payer)
  return readings.some((reading) => {
    const sent = limitsOfKind([reading], 'send').map(({ asset }) => asset)
    const isElsewhere = ({ asset, recipient }: Action['receive_min'][number]) =>
      !sent.includes(asset) && !isOwn(recipient)
    return sent.length > 0 && limitsOfKind([reading], 'receive').some(isElsewhere)
  })
}

export function callWarnings(context: CardContext, action: Action, evidence: Evidence, discards = 0): Warning[] {
  const isOwn = isOwnTo(context, action.account)
  // These calls take from the account, and return nothing measurable to it or to a recipient of the same asset.
  const unreturned = evidence.readings.filter(({ method }, call) => {
    const movements = evidence.simulation.steps[call]?.movements ?? []
    const isPayment = movements.some(({ holder, change }) => holder === action.account && change < 0n)
    const sent = movements.filter(({ change }) => change < 0n).map(({ asset }) => asset)
    const isReturned = movements.some(({ holder, asset, change }) =>
      change > 0n ? holder === action.account || sent.includes(asset) : isDebt(context, asset),
    )
    return method !== '' && isPayment && !isReturned
  })
  const isStranger = ({ address }: { address: Address }) => !isOwn(address)
  const strangers = unreturned.flatMap((reading) => {
    const recipients = withRole([reading], 'recipient')
    return recipients.every(isStranger) ? recipients : []
  })
  const paysOthers =
    divertsProceeds(context, action.account, evidence.readings) || strangers.some(({ isGuess }) => !isGuess)
  const mayPayOthers = !paysOthers && strangers.length > 0
  const isExplained = (reading: Reading) =>
    reading.isBridge ||
    (reading.target &&
      context.directory.has(reading.target) &&
      flatten(reading).some(({ paysForRecord }) => paysForRecord))
  const rest = discards === 1 ? 'last call' : `last ${discards} calls`
  const noReturn = 'Nothing comes back to your account that Countersign can measure.'
  return [
    ...(!unreturned.every(isExplained) && !paysOthers && !mayPayOthers ? [caution(noReturn)] : []),
    ...(mayPayOthers ? [danger(`${noReturn} The address in the call may be credited in your place.`)] : []),
    ...(discards > 0 ? [danger(`The ${rest} of the batch will not be sent.`)] : []),
    ...(paysOthers ? [paysAnother] : []),
  ]
}

/** An approver's wallet cannot know whether the account that it approves for has the guard on. */
export function atomicityWarnings({ isForApprover }: CardContext, { calls }: Action, { checks }: Evidence): Warning[] {
  if (calls.length < 2 || checks) return []
  const fact =
    isForApprover && canBeGuarded(calls)
      ? `Unless their account is guarded, these are ${calls.length} separate transactions.`
      : `These are ${calls.length} separate transactions.`
  return [caution(`${fact} If one fails, those before it stand and the rest are not sent.`)]
}

export function readingWarnings(readings: Reading[]): Warning[] {
  const all = readings.flatMap(flatten)
  const cautions = all.flatMap(({ cautions }) => cautions)
  if (all.some(({ unexplained }) => unexplained.length > 0)) {
    cautions.push(caution('This holds values that nothing explains. They are listed under “Every argument”.'))
  }
  return distinct(cautions)
}

export function loudestFirst(warnings: Warning[]): Warning[] {
  return distinct(warnings).sort((a, b) => Number(b.tone === 'danger') - Number(a.tone === 'danger'))
}
