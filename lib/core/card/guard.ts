import type { Action } from '../action/action.ts'
import type { Asset } from '../action/asset.ts'
import { canBeGuarded } from '../action/execution.ts'
import { balanceFor, checkOn } from '../action/guard/checks.ts'
import type { GuardTerms } from '../action/guard/terms.ts'
import { assetsMoved } from '../action/simulation.ts'
import { noMinimum } from '../decode/effects.ts'
import { type Evidence, legsOf, limitsOfKind } from '../decode/limits.ts'
import { beneficiariesOf, caution, flatten } from '../decode/reading.ts'
import { assuranceOf } from './assurance.ts'
import { inDetails } from './lines.ts'
import type { AmountValue, Remark, Row, Term, Warning } from './model.ts'
import type { CardContext } from './parties.ts'
import { amountValue, formatTime, isDebt, text, textRow, unitOf } from './values.ts'

// What a card says of the guard as a whole. flows.ts says of each amount whether the guard enforces it.

/** `extraGas` is what the guarded transaction used beyond the same calls sent one by one. */
export type GuardShown = { terms: GuardTerms; delegation?: 'guard' | 'none' | 'foreign'; extraGas?: bigint }

const listed = (items: string[]) => new Intl.ListFormat('en').format(items)
const boundAssets = ({ send_max, receive_min }: Action) => [...send_max, ...receive_min].map(({ asset }) => asset)

/** An asset's name after some words, drawn as an amount is, so that an unlisted token has its address beside it. */
function naming(context: CardContext, words: string, asset: Asset): AmountValue {
  const [{ symbol = 'a token', unlisted }, id] = [unitOf(context, asset), asset.split('/')[1]]
  return { type: 'amount', number: words, unit: id ? `${symbol} #${id}` : symbol, unlisted }
}

/** An unlisted token gets a row of its own, with its address, since its symbol could pass for a list of others. */
function keptRows(context: CardContext, action: Action, { checks = [] }: Evidence): Row[] {
  // The fee is paid outside the checks, so the native balance always falls.
  const [shown, words] = [['native', ...boundAssets(action).map(balanceFor)], 'your balance of']
  const isCount = (asset: Asset) => asset.startsWith('erc721:')
  const kept = checks
    .filter(({ asset, holder, least }) => holder === action.account && least === 0n && !shown.includes(asset))
    .map(({ asset }) => naming(context, isCount(asset) ? 'the number of your' : words, asset))
  const isListed = ({ number, unlisted }: AmountValue) => number === words && !unlisted
  const names = kept.filter(isListed).map(({ unit }) => unit)
  const values = [
    ...(names.length > 0 ? [text(`${words} ${listed(names)}`)] : []),
    ...kept.filter((value) => !isListed(value)),
  ]
  return values.map((value) => ({ label: 'Cannot fall', value }))
}

/** What this action has that no enforcer sees, beside what none ever sees. */
function gapsOf(context: CardContext, action: Action, evidence: Evidence, { whole, rounding }: GuardTerms): string[] {
  const { account, readings, simulation, checks = [] } = evidence
  const bounded = boundAssets(action)
  const nameOf = (asset: Asset) => naming(context, '', asset).unit
  const isChecked = (asset: Asset) => checks.some((check) => check.asset === asset)
  const leavesChain =
    readings.flatMap(flatten).some(({ isBridge }) => isBridge) ||
    readings.flatMap(beneficiariesOf).some(({ isRemote }) => isRemote)
  return [
    'allowances',
    assetsMoved(simulation, account).some((asset) => isDebt(context, asset)) && 'debts',
    leavesChain && 'what arrives on another chain',
    [...bounded, ...checks.map(({ asset }) => asset)].some((asset) => asset.startsWith('erc721:')) && 'which NFTs move',
    !bounded.every(balanceFor) && 'ERC-1155 items of any id',
    ...whole.filter((asset) => !isChecked(asset)).map((asset) => `how much ${nameOf(asset)} leaves`),
    ...rounding.filter(isChecked).map((asset) => `up to 4 base units of ${nameOf(asset)} in rounding`),
    'any other asset',
  ].filter((gap) => gap !== false)
}

function whyUnused(action: Action, { plain }: GuardTerms): string {
  const { calls } = action
  if (!canBeGuarded(calls)) return 'it cannot run a deployment'
  if (calls.every(({ method }) => method === '')) return 'a plain send needs none'
  const isKept = plain.some(({ target, method }) => target === calls[0]?.target && method === calls[0].method)
  return isKept && boundAssets(action).length > 0 ? 'a known contract keeps the bounds' : 'it has nothing to check'
}

/** Spam can pose as an exposed token, so such tokens are counted and their symbols kept off the card. */
function exposedRows({ gaps }: GuardTerms): Row[] {
  const count = gaps?.assets.length ?? 0
  const open = [
    count > 0 && `${count} other ${count > 1 ? 'tokens' : 'token'} that this call may be allowed to take`,
    gaps?.partial && 'allowances that were given in another wallet: the search for them was incomplete',
  ]
  return open.filter((each) => each !== false && each !== undefined).map((each) => textRow('Not checked', each))
}

export function guardRows(context: CardContext, action: Action, evidence: Evidence, { terms }: GuardShown): Row[] {
  if (!evidence.checks)
    return [...inDetails(textRow('Guard', `not used: ${whyUnused(action, terms)}`)), ...exposedRows(terms)]
  const how = 'it checks net changes, on each token’s word'
  return [
    textRow('Guard', `All or nothing. Reverts if a check fails, or from ${formatTime(action.expires_at)}.`),
    ...inDetails(...keptRows(context, action, evidence)),
    ...exposedRows(terms),
    ...inDetails({
      ...textRow('Not guarded', listed(gapsOf(context, action, evidence, terms))),
      remarks: [{ text: how, tone: 'plain' }],
    }),
  ]
}

/** Whether the guard gives a minimum to every swap that sets none. What is paid later or elsewhere escapes it. */
export function mendsMinimums({ readings, checks }: Evidence): boolean {
  const swaps = readings.flatMap(flatten).filter(({ cautions }) => cautions.includes(noMinimum))
  return swaps.every((swap) => {
    const open = limitsOfKind([swap], 'receive').filter(({ amount, exact }) => amount === 0n && !exact)
    const isHeld = open.every(({ asset, recipient }) => (checkOn(checks, asset, recipient)?.least ?? 0n) > 0n)
    return open.length > 0 && isHeld && !swap.isBridge && !swap.placesOrder
  })
}

export const guardWarnings = ({ calls }: Action): Warning[] =>
  calls.length > 1 && !canBeGuarded(calls)
    ? [caution('The guard cannot run a deployment, so it checks none of this batch.')]
    : []

/** An estimate needs no more than two digits. */
function roughly(amount: bigint): bigint {
  const unit = 10n ** BigInt(Math.max(0, `${amount}`.length - 2))
  return ((amount + unit / 2n) / unit) * unit
}

/** `price` is that of one unit of gas. A batch can cost less as one transaction than as several. */
export function guardFeeRemark(context: CardContext, extraGas: bigint, price: bigint): Remark {
  const [verb, gas] = extraGas < 0n ? ['saves', -extraGas] : ['adds', extraGas]
  const { number, unit } = amountValue(context, 'native', roughly(gas * price))
  return { text: `the guard ${verb} about ${number} ${unit} in gas`, tone: 'plain' }
}

/** Whether the guard would add something to an unguarded action: atomicity, or a check of a predicted amount. */
export function wouldGainFromGuard(context: CardContext, action: Action, evidence: Evidence): boolean {
  const { account, calls, send_max, receive_min } = action
  const isPredicted = [...send_max.map((send) => ({ ...send, recipient: account })), ...receive_min].some(
    ({ asset, recipient }) =>
      balanceFor(asset) &&
      !isDebt(context, asset) &&
      !assuranceOf(context, asset, legsOf(evidence, asset, recipient)).isPromised,
  )
  return canBeGuarded(calls) && (calls.length > 1 || isPredicted)
}

/** The bounds have terms of their own, so these say only what is checked. `holders` starts with the account. */
export function guardTerms(context: CardContext, { checks }: Evidence, holders: string[]): Term[] {
  if (!checks) return []
  const safeguard = { identity: '', isSafeguard: true }
  return [
    { ...safeguard, key: 'Guard', label: 'Guard', value: text('all or nothing') },
    ...checks.map(({ asset, holder }) => ({
      ...safeguard,
      key: `Guard ${asset} ${holders.indexOf(holder)}`,
      label: 'Checked by the guard',
      value: naming(context, `${holder === holders[0] ? 'your' : 'the recipient’s'} balance of`, asset),
    })),
  ]
}
