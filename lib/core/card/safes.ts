import type { Address } from 'viem'
import { type Asset, isUnlimitedIn } from '../action/asset.ts'
import { assetsMoved, changesOf, sum } from '../action/simulation.ts'
import { isPayment, limitsOfKind, localPayees } from '../decode/limits.ts'
import { caution, danger, flatten } from '../decode/reading.ts'
import { type SafeEffects, safeGrantsOf } from '../decode/safe-effects.ts'
import { safeSlippage } from '../policy/safes.ts'
import { predicted } from './assurance.ts'
import { allowanceRows } from './grants.ts'
import { amountLine, costOf, gainOf, shownAs } from './lines.ts'
import type { Remark, Row, Warning } from './model.ts'
import { type CardContext, partyRow, partyWarnings } from './parties.ts'
import { payeeLines } from './payees.ts'
import { simulatedTrades } from './trades.ts'
import { formatPercent, isDebt, textRow } from './values.ts'
import { divertsProceeds } from './warnings.ts'

// What a Safe's transaction does to the Safe, by its simulation. The tree of calls says what the calldata asks for.

/** The allowances that the simulation shows and no call names. */
function hiddenGrants(effects: SafeEffects) {
  const named = limitsOfKind(effects.readings, 'grant')
  return safeGrantsOf([effects]).filter(
    (grant) => !named.some(({ asset, spender }) => asset === grant.asset && spender === grant.spender),
  )
}

/** Those whom the Safe's calls name and its simulation pays. */
function payeesOf({ safe, readings, simulation }: SafeEffects) {
  if (!simulation) return []
  const changeOf = (asset: Asset, holder: Address) => sum(changesOf(simulation, asset, holder))
  if (assetsMoved(simulation, safe).every((asset) => changeOf(asset, safe) === 0n)) return []
  const named = new Set(localPayees(readings).map(({ address }) => address))
  return [...named].flatMap((address) => {
    const gains = assetsMoved(simulation, address).map((asset) => ({ asset, amount: changeOf(asset, address) }))
    const paid = gains.filter(({ amount }) => amount > 0n)
    const isAll = named.size === 1 && paid.every(({ asset, amount }) => amount === -changeOf(asset, safe))
    return address === safe || paid.length === 0 ? [] : [{ address, gains: isAll ? [] : paid }]
  })
}

function paymentRows(context: CardContext, effects: SafeEffects, name: string): Row[] {
  return payeesOf(effects).flatMap(({ address, gains }, _, { length }) => {
    const party = partyRow(context, `${name} pays`, address)
    const lines = gains.map(({ asset, amount }) => amountLine('who gets', gainOf(context, asset, amount)))
    return shownAs(payeeLines({ ...party, label: 'To' }, lines, { isPaid: true, isOneOfMany: length > 1 }), party)
  })
}

export const safePayees = (safes: SafeEffects[]) => safes.flatMap(payeesOf).map(({ address }) => address)

/** Whether the lines say all that the tree of calls would: the request is one Safe's payments, and each arrives. */
export function linesTellAll([effects, ...others]: SafeEffects[]): boolean {
  if (!effects || others.length > 0 || effects.readings.length > 1) return false
  const leaves = effects.readings.flatMap(flatten).filter(({ children }) => children.length === 0)
  const paid = safePayees([effects])
  return leaves.every(isPayment) && localPayees(leaves).every(({ address }) => paid.includes(address))
}

function rowsOf(context: CardContext, effects: SafeEffects, name: string): Row[] {
  const { safe, simulation } = effects
  if (!simulation) return []
  const changes = assetsMoved(simulation, safe)
    .map((asset) => ({ asset, change: sum(changesOf(simulation, asset, safe)) }))
    .filter(({ change }) => change !== 0n)
    .sort((a, b) => Number(b.change < 0n) - Number(a.change < 0n))
  const remarks = [predicted]
  const simulated: Remark[] = [{ text: 'as simulated, not guaranteed', tone: 'plain' }]
  const flows = changes.flatMap(({ asset, change }) => {
    const [less, more] = isDebt(context, asset) ? ['repays', 'owes'] : ['sends', 'receives']
    const flow = change < 0n || isDebt(context, asset) ? 'out' : 'in'
    const figure = (flow === 'out' ? costOf : gainOf)(context, asset, change < 0n ? -change : change)
    const label = `${name} ${change < 0n ? less : more}`
    return shownAs([amountLine(label, figure, { flow, remarks: simulated })], {
      label,
      value: figure.amount,
      remarks,
      flow,
    })
  })
  const allows = `${name} allows`
  const grants = hiddenGrants(effects).flatMap((grant) => allowanceRows(context, grant, [allows, allows], remarks))
  const slippage = safeSlippage(effects)
  return [
    ...(flows.length > 0 ? flows : [textRow(`${name}'s balances`, 'no change in the simulation')]),
    ...paymentRows(context, effects, name),
    ...grants,
    ...(slippage > 0 ? [textRow(`${name}'s slippage`, `up to ${formatPercent(slippage)}`)] : []),
  ]
}

export function safeRows(context: CardContext, safes: SafeEffects[]): Row[] {
  const nameOf = ({ safe }: SafeEffects) =>
    safes.length === 1 ? 'The Safe' : (context.directory.get(safe)?.name ?? `Safe ${safe}`)
  return safes.flatMap((effects) => rowsOf(context, effects, nameOf(effects)))
}

export const safeTrades = (context: CardContext, safes: SafeEffects[]) =>
  safes.flatMap(({ safe, readings, simulation }) =>
    simulation ? simulatedTrades(context, safe, readings, simulation) : [],
  )

export function safeWarnings(context: CardContext, safes: SafeEffects[]): Warning[] {
  return safes.flatMap((effects) => {
    const { safe, readings, failure } = effects
    const grants = hiddenGrants(effects)
    const swaps = readings.flatMap(flatten).map((reading) => ({ ...reading, children: [] }))
    const failing = `The Safe's transaction fails in the simulation, so its effects are not measured. ${failure}`
    return [
      ...(failure ? [caution(failing)] : []),
      ...(divertsProceeds(context, safe, swaps)
        ? [danger('The Safe pays, and the proceeds go to another address.')]
        : []),
      ...partyWarnings(
        context,
        grants.map(({ spender }) => spender),
      ),
      ...grants
        .filter(({ asset, amount }) => isUnlimitedIn(context.supplies, asset, amount))
        .map(({ spender }) => danger(`${spender} gains an unlimited allowance from the Safe, which no call names.`)),
    ]
  })
}
