import type { Address } from 'viem'
import type { Action, Receive, Send } from '../action/action.ts'
import { type Asset, collectionOf, contractOf } from '../action/asset.ts'
import { distanceBps } from '../action/bounds.ts'
import { assetsMoved, changesOf, peakOutflow, sum } from '../action/simulation.ts'
import { type Evidence, type Leg, legsOf, limitsOfKind } from '../decode/limits.ts'
import { flatten, limitsOf, withRole } from '../decode/reading.ts'
import type { Remark, Row, Warning } from './model.ts'
import { type CardContext, partyRow } from './parties.ts'
import { amountValue, ceilingValue, formatPercent, isDebt } from './values.ts'

// The rows that say what leaves and what arrives.

const enforced: Remark = { text: 'enforced by the contract', tone: 'good' }
const predicted: Remark = { text: 'predicted', tone: 'caution' }

/** A limit in calldata means something only if the contract and its tokens are what their selectors suggest. */
function isTrusted({ directory }: CardContext, { reading }: Pick<Leg, 'reading'>): boolean {
  const contracts = [
    ...flatten(reading).map(({ target }) => target),
    ...limitsOf(reading).map(({ asset }) => contractOf(asset)),
  ]
  return contracts.every((contract) => !contract || directory.has(contract))
}

function backingOf(context: CardContext, legs: Leg[]): Remark[] {
  const moving = legs.filter(({ simulated, limit }) => simulated !== 0n || limit !== undefined)
  const isKept = ({ simulated, limit }: Leg) => limit !== undefined && simulated >= limit
  // A plain payment calls no contract function: its amount is the transaction's own value.
  if (moving.length > 0 && moving.every((leg) => leg.reading.method === '' && isKept(leg))) return []
  return [moving.length > 0 && moving.every((leg) => isKept(leg) && isTrusted(context, leg)) ? enforced : predicted]
}

function expectedRow(context: CardContext, label: string, asset: Asset, bound: bigint, simulated: bigint): Row[] {
  if (bound === simulated) return []
  const bps = distanceBps(bound, simulated)
  const remark: Remark = { text: `slippage at most ${formatPercent(bps)}`, tone: bps > 300 ? 'caution' : 'plain' }
  return [{ label, value: amountValue(context, asset, simulated), remarks: simulated > 0n ? [remark] : [] }]
}

/** A lender mints a debt token to the borrower, so more of it is worse. No bound says how much more. */
function debtRow(context: CardContext, label: string, asset: Asset, amount: bigint, flow?: Row['flow']): Row {
  return { label, value: amountValue(context, asset, amount), remarks: [predicted], flow }
}

function sendRows(context: CardContext, evidence: Evidence, { asset, amount }: Send): Row[] {
  const legs = legsOf(evidence, asset, evidence.account)
  const peak = peakOutflow(legs.map(({ simulated }) => simulated))
  if (isDebt(context, asset)) return [debtRow(context, 'Debt repaid', asset, peak)]
  const value = (amount === peak ? amountValue : ceilingValue)(context, asset, amount)
  return [
    { label: amount === peak ? 'Send' : 'Send at most', value, remarks: backingOf(context, legs), flow: 'out' },
    ...expectedRow(context, 'Expected to send', asset, amount, peak),
  ]
}

function receiveRows(
  context: CardContext,
  evidence: Evidence,
  { asset, amount, recipient }: Receive,
  isNamed: boolean,
): Row[] {
  const legs = legsOf(evidence, asset, recipient)
  const gain = sum(legs.map(({ simulated }) => simulated))
  const isOwn = recipient === evidence.account
  if (isDebt(context, asset))
    return [debtRow(context, isOwn ? 'You owe' : 'Recipient owes', asset, gain, isOwn ? 'out' : undefined)]
  const label = `${isOwn ? 'Receive' : isNamed ? 'Gets' : 'Recipient gets'}${amount === gain ? '' : ' at least'}`
  return [
    {
      label,
      value: amountValue(context, asset, amount),
      remarks: backingOf(context, legs),
      flow: isOwn ? 'in' : undefined,
    },
    ...expectedRow(context, 'Expected', asset, amount, gain),
  ]
}

/** A payment's one receipt repeats its send, and needs no row of its own. */
function repeatsSend({ account, send_max }: Action, { simulation }: Evidence, receipt: Receive): boolean {
  const { asset, amount, recipient } = receipt
  const isSent = send_max.some((send) => send.asset === asset && send.amount === amount)
  return recipient !== account && isSent && sum(changesOf(simulation, asset, recipient)) === amount
}

function unboundGainRows(context: CardContext, { account, receive_min }: Action, { simulation }: Evidence): Row[] {
  const bound = new Set(receive_min.filter(({ recipient }) => recipient === account).map(({ asset }) => asset))
  return assetsMoved(simulation, account).flatMap((asset): Row[] => {
    const gain = sum(changesOf(simulation, asset, account))
    if (gain <= 0n || bound.has(asset) || bound.has(collectionOf(asset))) return []
    if (isDebt(context, asset)) return [debtRow(context, 'You owe', asset, gain, 'out')]
    return [{ label: 'Also expected', value: amountValue(context, asset, gain), remarks: [predicted] }]
  })
}

export function recipientsOf({ account, receive_min }: Action, { readings }: Evidence): Address[] {
  const named = withRole(readings, 'recipient')
  const all = new Set([...receive_min.map(({ recipient }) => recipient), ...named.map(({ address }) => address)])
  return [...all].sort((a, b) => Number(b === account) - Number(a === account))
}

export function movementRows(context: CardContext, action: Action, evidence: Evidence): Row[] {
  const recipients = recipientsOf(action, evidence)
  const named = withRole(evidence.readings, 'recipient')
  const isPlain = (payee: Address) => named.some(({ address, label }) => address === payee && !label)
  const labelOf = (payee: Address) => named.find(({ address }) => address === payee && !isPlain(payee))?.label
  const receipts = action.receive_min.filter(
    (receipt) => recipients.length > 1 || !repeatsSend(action, evidence, receipt),
  )
  return [
    ...action.send_max.flatMap((send) => sendRows(context, evidence, send)),
    ...recipients.flatMap((address) => {
      const label = labelOf(address)
      const gains = receipts
        .filter(({ recipient }) => recipient === address)
        .flatMap((each) => receiveRows(context, evidence, each, label !== undefined))
      return label ? [partyRow(context, label, address), ...gains] : [...gains, partyRow(context, 'Recipient', address)]
    }),
    ...unboundGainRows(context, action, evidence),
  ]
}

/** Where the simulation gives less than the calldata says: a tax, a rebase, or a contract that is not what it seems. */
export function shortfallWarnings(context: CardContext, evidence: Evidence): Warning[] {
  const texts = limitsOfKind(evidence.readings, 'receive').flatMap(({ asset, recipient }) =>
    legsOf(evidence, asset, recipient).flatMap(({ simulated, limit }) => {
      // Rebasing tokens lose a wei or two to rounding.
      if (limit === undefined || limit <= 0n || limit - simulated <= 2n) return []
      const [named, real] = [limit, simulated].map((amount) => amountValue(context, asset, amount))
      return [`The call names ${named?.number} ${named?.unit} for the recipient, who keeps only ${real?.number}.`]
    }),
  )
  return [...new Set(texts)].map((text) => ({ text, tone: 'caution' }))
}
