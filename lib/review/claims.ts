import type { Action } from '../action/action.ts'
import { describeBreach, findBreach, slippageOf } from '../action/bounds.ts'
import { quote } from '../action/parse.ts'
import { Refusal } from '../action/refusal.ts'
import { sum } from '../action/simulation.ts'
import { type Evidence, isSpentLater, legsOf, limitsOfKind, worstOf, worstOutflow } from '../decode/limits.ts'

/** Each returns a sentence for every claim that it finds false or missing. */
type Audit = (action: Action, evidence: Evidence) => string[]

const methods: Audit = ({ calls }, { readings }) =>
  calls.flatMap(({ method }, index) => {
    const decoded = readings[index]?.method ?? ''
    return method === decoded
      ? []
      : [`calls[${index}].method is ${quote(method)}, but the calldata is ${quote(decoded)}`]
  })

const breaches: Audit = (action, { simulation }) => {
  const breach = findBreach(action, simulation)
  return breach ? [`In the simulation, ${describeBreach(breach)}`] : []
}

const sends: Audit = ({ account, send_max }, evidence) =>
  limitsOfKind(evidence.readings, 'send').flatMap(({ asset }) => {
    const worst = worstOutflow(legsOf(evidence, asset, account))
    const bound = send_max.find((send) => send.asset === asset)?.amount ?? 0n
    return worst > bound ? [`send_max is ${bound} of ${asset}, but the calldata lets ${worst} of ${asset} leave`] : []
  })

const receipts: Audit = ({ receive_min }, evidence) =>
  receive_min.flatMap(({ asset, amount, recipient }) => {
    const worst = sum(legsOf(evidence, asset, recipient).map(worstOf))
    return amount > worst
      ? [`receive_min is ${amount} of ${asset}, but the calldata holds only to ${worst} of ${asset}`]
      : []
  })

const grants: Audit = ({ grant_max }, { readings }) =>
  limitsOfKind(readings, 'grant').flatMap(({ asset, spender, amount }) => {
    const bound = grant_max.find((grant) => grant.asset === asset && grant.spender === spender)?.amount ?? amount
    return amount > bound
      ? [`grant_max is ${bound} of ${asset} for ${spender}, but the calldata grants ${amount} of ${asset}`]
      : []
  })

const namedGains: Audit = ({ account, receive_min }, evidence) =>
  evidence.readings.flatMap((reading, call) =>
    limitsOfKind([reading], 'receive').flatMap(({ asset, amount, recipient, exact, forwardable }) => {
      if (exact && amount === 0n) return []
      const legs = legsOf(evidence, asset, recipient)
      const isOwn = recipient === account
      const isRoundTrip =
        isOwn && limitsOfKind([reading], 'send').some((send) => send.asset === asset && send.amount > 0n)
      if (isRoundTrip) return []
      const isPaid = amount === 0n || (forwardable && !isOwn) || (legs[call]?.simulated ?? 0n) > 0n
      // A net loss cannot be written as a receipt: the account's send bound covers it.
      const isNetLoss = legs.some(({ simulated }) => simulated < 0n) && sum(legs.map(worstOf)) <= 0n
      const needsBound = !(isOwn && (isSpentLater(legs, call) || isNetLoss))
      if (needsBound && !receive_min.some((bound) => bound.asset === asset && bound.recipient === recipient)) {
        return [`The calldata pays ${asset} to ${recipient}, but receive_min does not list that`]
      }
      return isPaid ? [] : [`The calldata pays ${amount} of ${asset} to ${recipient}, whose balance does not rise`]
    }),
  )

const slippage: Audit = (action, { simulation }) => {
  const least = slippageOf(action, simulation)
  return action.slippage_bps < least ? [`slippage_bps is ${action.slippage_bps}, but the bounds allow ${least}`] : []
}

/** Check 14. */
export function requireTrueClaims(action: Action, evidence: Evidence, baseFee: bigint | undefined): void {
  const [falsehood] = [methods, breaches, sends, receipts, grants, namedGains, slippage].flatMap((audit) =>
    audit(action, evidence),
  )
  if (falsehood) throw new Refusal('CLAIM_MISMATCH', `${falsehood}.`)
  if (baseFee === undefined && action.max_fee_per_gas !== action.max_priority_fee_per_gas) {
    throw new Refusal('CLAIM_MISMATCH', 'This chain has no base fee, so both fees must hold the gas price.')
  }
}
