import { type Address, formatGwei } from 'viem'
import type { Action } from '../action/action.ts'
import { smaller } from '../action/simulation.ts'
import { type Evidence, limitsOfKind } from '../decode/limits.ts'
import { withRole } from '../decode/reading.ts'
import type { Warning } from './model.ts'
import type { CardContext } from './parties.ts'

export function feeWarnings(action: Action, { price, baseFee = 0n }: { price: bigint; baseFee?: bigint }): Warning[] {
  const paid = smaller(action.max_fee_per_gas, baseFee + action.max_priority_fee_per_gas)
  // Five times next to nothing is still next to nothing.
  if (paid <= 5n * price || paid - price < 100_000_000n) return []
  const text = `The fee is ${formatGwei(paid)} gwei for each unit of gas, far above the going rate of ${formatGwei(price)}.`
  return [{ text, tone: 'danger' }]
}

export function shapeWarnings(context: CardContext, action: Action, evidence: Evidence, discards = 0): Warning[] {
  const warnings: Warning[] = []
  // The account of an action that is co-signed is not among the approver's.
  const isOwn = (address: Address) => address === action.account || context.directory.get(address)?.source === 'account'
  const divertsOutput = evidence.readings.some((reading) => {
    const sent = limitsOfKind([reading], 'send').map(({ asset }) => asset)
    const isElsewhere = ({ asset, recipient }: Action['receive_min'][number]) =>
      !sent.includes(asset) && !isOwn(recipient)
    return sent.length > 0 && limitsOfKind([reading], 'receive').some(isElsewhere)
  })
  // A call that takes something and gives nothing that can be measured: to the account, or to anyone whom it names.
  const unreturned = evidence.readings.filter(({ method }, call) => {
    const movements = evidence.simulation.steps[call]?.movements ?? []
    const isPayment = movements.some(({ holder, change }) => holder === action.account && change < 0n)
    const sent = movements.filter(({ change }) => change < 0n).map(({ asset }) => asset)
    const isReturned = movements.some(
      ({ holder, asset, change }) => change > 0n && (holder === action.account || sent.includes(asset)),
    )
    return method !== '' && isPayment && !isReturned
  })
  const isStranger = ({ address }: { address: Address }) => !isOwn(address)
  const paysStranger = unreturned.some((reading) => {
    const recipients = withRole([reading], 'recipient')
    return recipients.length > 0 && recipients.every(isStranger)
  })
  if (unreturned.length > 0 && !paysStranger && !divertsOutput) {
    warnings.push({ text: 'Nothing comes back to your account that Countersign can measure.', tone: 'caution' })
  }
  if (discards > 0) {
    const rest = discards === 1 ? 'last call' : `last ${discards} calls`
    warnings.push({ text: `The ${rest} of the batch will not be sent.`, tone: 'danger' })
  }
  if (divertsOutput || paysStranger)
    warnings.push({ text: 'You pay, and the proceeds go to an address that is not yours.', tone: 'danger' })
  if (action.calls.length > 1) {
    const text = `Not atomic: these are ${action.calls.length} transactions. If one fails, those before it stand and the rest are not sent.`
    warnings.push({ text, tone: 'caution' })
  }
  return warnings
}
