import type { Address } from 'viem'
import type { Receive, Send } from '../action/action.ts'
import { type Asset, collectionOf, isFungible } from '../action/asset.ts'
import { debtCapsOf, distanceBps, isRounding } from '../action/bounds.ts'
import { checkOn } from '../action/guard/checks.ts'
import { largest, peakOutflow, smaller, sum } from '../action/simulation.ts'
import { type Evidence, isPriced, type Leg, legsOf, pricedSize, worstOf, worstOutflow } from '../decode/limits.ts'
import { isUnknownCall } from '../decode/reading.ts'
import { assuranceOf, enforced, guarded, heldByWallet, isGuarded, predicted } from './assurance.ts'
import { amountLine, ceilingOf, costOf, gainOf, inDetails, shownAs } from './lines.ts'
import type { AmountValue, Line, Remark, Row } from './model.ts'
import { type CardContext, subjectOf } from './parties.ts'
import { amountValue, ceilingValue, formatPercent, isDebt, text } from './values.ts'

// The rows of one amount that leaves or arrives: what is expected, its bound, and who holds that bound.

/** A lender mints debt tokens to the borrower, so gaining them is a cost. */
function debtRows(context: CardContext, label: string, asset: Asset, amount: bigint, flow?: Row['flow']): Row[] {
  const remarks = [predicted]
  const line = amountLine(label, (flow ? costOf : gainOf)(context, asset, amount, 'about'), { flow, remarks })
  return shownAs([line], { label, value: amountValue(context, asset, amount), remarks, flow })
}

export function ownDebtRows(
  context: CardContext,
  { account, simulation }: Evidence,
  asset: Asset,
  gain: bigint,
): Row[] {
  const caps = debtCapsOf([asset], account, simulation)
  return [
    ...debtRows(context, `${subjectOf(context)} owe`, asset, gain, 'out'),
    ...inDetails(...caps.map(({ amount }) => leewayRow('Not signed above', amountValue(context, asset, amount)))),
  ]
}

/** The row above has already given an unlisted token's address. */
const briefly = (value: AmountValue): AmountValue => ({ ...value, unlisted: undefined })

/** The bound that only the wallet holds: it is checked in a last simulation, and nothing on the chain enforces it. */
const leewayRow = (label: string, value: AmountValue): Row => ({
  label,
  value: briefly(value),
  remarks: [heldByWallet],
})

/** Only the distance from a price limit is slippage. */
function slippageRemarks(legs: Leg[], bound: bigint, simulated: bigint, words: string): Remark[] {
  if (!legs.some(isPriced) || simulated <= 0n) return []
  // If another call spends what a swap brings, the net amount is smaller than the one that the price moves.
  const size = largest([simulated, pricedSize(legs)])
  const bps = distanceBps(size + bound - simulated, size)
  return [{ text: `${words} ${formatPercent(bps)}`, tone: bps > 300 ? 'caution' : 'plain' }]
}

/** The labels of one amount's line and rows, such as "You pay", "Send", "at most", "Expected to send" and "Not signed above". */
type Wording = { line: string; verb: string; limit: string; expected: string; leeway: string }

/** `named` is the worst that the calldata allows, and is the simulated amount where it sets no limit. */
type Figures = { asset: Asset; legs: Leg[]; simulated: bigint; named: bigint; bound: bigint }

/** `byGuard` is set if the guard enforces the bound. Otherwise `asides` are added to the remarks. */
type Lead = Pick<Row, 'flow'> & { byGuard?: Remark; asides?: Remark[] }

/** The calldata's own limit, if the guard's bound is tighter than that or the calldata has none. */
function looserRows(context: CardContext, { asset, legs, named, bound }: Figures, isSend: boolean): Row[] {
  const hasOwn = legs.some(({ limit }) => limit !== undefined) && named > 1n
  if (!isFungible(asset) || (hasOwn && (isSend ? bound >= named : bound <= named))) return []
  // A call that is known only by its name, or not at all, may hold a limit that nothing recognises.
  const mayHideOne = ({ reading, simulated, limit }: Leg) =>
    simulated !== 0n && (isUnknownCall(reading) || (limit === undefined && !reading.isBuiltIn))
  if (legs.some(mayHideOne)) return []
  const noun = isSend ? 'limit' : 'minimum'
  const value = hasOwn ? briefly(ceilingValue(context, asset, named)) : text(`no ${noun}`)
  return [{ label: 'The call sets', value, remarks: [{ text: `the guard adds the ${noun} above`, tone: 'plain' }] }]
}

/** The guard can count the tokens of an ERC-721 collection, but cannot tell them apart. */
function countRemarks({ checks }: Evidence, asset: Asset, holder: Address): Remark[] {
  const isCounted = asset.startsWith('erc721:') && checkOn(checks, collectionOf(asset), holder)
  return isCounted ? [{ text: 'the guard checks only the net count', tone: 'plain' }] : []
}

const noMinimum: Remark = { text: 'no minimum: it could be nothing', tone: 'caution' }

/** The expected amount leads. Its bound follows, with who holds it. */
function lineOf(context: CardContext, figures: Figures, words: Wording, flow: Row['flow'], held: Remark[]): Line {
  const { asset, simulated, bound } = figures
  const risk = isFungible(asset) ? `: it could be ${flow === 'out' ? 'more' : 'less'}` : ''
  const remarks = held.map((remark) => (remark === predicted ? { ...remark, text: remark.text + risk } : remark))
  const [figureOf, boundOf] = flow === 'out' ? [costOf, ceilingOf] : [gainOf, gainOf]
  if (isRounding(asset, bound, simulated)) {
    // Nobody doubts that a known token sends the amount that it is told to.
    const said = flow === 'out' ? remarks.filter((remark) => remark !== enforced) : remarks
    return amountLine(words.line, figureOf(context, asset, bound), { flow, remarks: said })
  }
  const figure = figureOf(context, asset, simulated, 'about')
  if (flow !== 'out' && bound <= 1n && isFungible(asset))
    return amountLine(words.line, figure, { flow, remarks: [noMinimum] })
  const slippage = slippageRemarks(figures.legs, bound, simulated, 'slippage up to').filter(
    ({ tone }) => tone !== 'plain',
  )
  return amountLine(words.line, figure, {
    flow,
    bound: boundOf(context, asset, bound, words.limit),
    remarks: [...remarks, ...slippage],
  })
}

/** A bound is worded as a promise only if something on the chain keeps it. Otherwise the simulated amount leads. */
function amountRows(
  context: CardContext,
  figures: Figures,
  words: Wording,
  { byGuard, asides = [], ...lead }: Lead,
): Row[] {
  const { asset, legs, simulated, named, bound } = figures
  const [expected, worst] = [amountValue(context, asset, simulated), ceilingValue(context, asset, bound)]
  const assurance = assuranceOf(context, asset, legs)
  const remarks = byGuard ? [byGuard] : [...assurance.remarks, ...asides]
  const isHeld = byGuard !== undefined || assurance.isPromised
  const limit = isHeld ? words.limit : bound === named ? `asks for ${words.limit}` : words.leeway.toLowerCase()
  const lines = [lineOf(context, figures, { ...words, limit }, lead.flow, remarks)]
  if (isRounding(asset, bound, simulated))
    return shownAs(lines, { label: words.verb, value: amountValue(context, asset, bound), remarks, ...lead })
  if (isHeld) {
    return shownAs(
      lines,
      { label: `${words.verb} ${words.limit}`, value: worst, remarks, ...lead },
      { label: words.expected, value: expected, remarks: slippageRemarks(legs, bound, simulated, 'slippage at most') },
      ...(byGuard ? looserRows(context, figures, lead.flow === 'out') : []),
    )
  }
  const asked: Row = {
    label: `The call asks for ${words.limit}`,
    value: briefly(worst),
    remarks: slippageRemarks(legs, bound, simulated, 'if that is kept, slippage of up to'),
  }
  return shownAs(
    lines,
    { label: `${words.verb} about`, value: expected, remarks, ...lead },
    bound === named ? asked : leewayRow(words.leeway, worst),
  )
}

/** `line` is the label in the first view, such as "You pay". */
export function sendRows(context: CardContext, evidence: Evidence, { asset, amount }: Send, line: string): Row[] {
  const legs = legsOf(evidence, asset, evidence.account)
  const simulated = peakOutflow(legs.map((leg) => leg.simulated))
  if (isDebt(context, asset)) return debtRows(context, 'Debt repaid', asset, simulated)
  const named = worstOutflow(legs)
  const words = { line, verb: 'Send', limit: 'at most', expected: 'Expected to send', leeway: 'Not signed above' }
  const figures = { asset, legs, simulated, named, bound: amount }
  const asides = countRemarks(evidence, asset, evidence.account)
  if (asides.length > 0 || !isGuarded(evidence, asset, evidence.account, -amount))
    return amountRows(context, { ...figures, bound: largest([amount, named]) }, words, { flow: 'out', asides })
  // The bound is the peak of a batch, and the guard does not look between the calls.
  const isPeak = simulated > -sum(legs.map((leg) => leg.simulated))
  const byGuard = isPeak ? { ...guarded, text: `${guarded.text}, net of what comes back` } : guarded
  return amountRows(context, figures, words, { flow: 'out', byGuard })
}

/** A contract that is paid in the native asset may forward it, as an exchange's deposit address does. */
export const isPassedOn = ({ account }: Evidence, recipient: Address, { reading, simulated, limit = simulated }: Leg) =>
  reading.method === '' && recipient !== account && simulated < limit

export function receiveRows(
  context: CardContext,
  evidence: Evidence,
  { asset, amount, recipient }: Receive,
  isNamed: boolean,
): Row[] {
  const legs = legsOf(evidence, asset, recipient)
  const simulated = sum(legs.map((leg) => leg.simulated))
  const isOwn = recipient === evidence.account
  if (isDebt(context, asset))
    return isOwn
      ? ownDebtRows(context, evidence, asset, simulated)
      : debtRows(context, 'Recipient owes', asset, simulated)
  if (simulated === 0n && legs.some((leg) => isPassedOn(evidence, recipient, leg))) return []
  const named = sum(legs.map(worstOf))
  const verb = isOwn ? 'Receive' : isNamed ? 'Gets' : 'Recipient gets'
  const line = isOwn ? `${subjectOf(context)} get` : 'who gets'
  const words = { line, verb, limit: 'at least', expected: 'Expected', leeway: 'Not signed below' }
  const [figures, flow] = [{ asset, legs, simulated, named, bound: amount }, isOwn ? 'in' : undefined] as const
  if (amount > 0n && isGuarded(evidence, asset, recipient, amount))
    return amountRows(context, figures, words, { flow, byGuard: guarded })
  // A requester's bound may be tighter than a limit that it did not know of, and then only the limit is kept on chain.
  const bound = largest([smaller(amount, named)])
  return amountRows(context, { ...figures, bound }, words, { flow, asides: countRemarks(evidence, asset, recipient) })
}
