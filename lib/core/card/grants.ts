import { zeroAddress } from 'viem'
import type { Action, Grant } from '../action/action.ts'
import { isFungible, isUnlimited, isUnlimitedIn, tokenOf } from '../action/asset.ts'
import { type Evidence, innerGrantsOf, limitsOfKind } from '../decode/limits.ts'
import { danger, flatten, type Reading } from '../decode/reading.ts'
import { amountLine, ceilingOf, partyLines, shownAs } from './lines.ts'
import type { Remark, Row, Warning } from './model.ts'
import { type CardContext, roleRow, subjectOf } from './parties.ts'
import { addressValue, ceilingValue, formatTime, isNever, plainText } from './values.ts'

type ShownGrant = Grant & { until?: bigint }

const endOf = (until?: bigint) => (until === undefined || isNever(until) ? undefined : `until ${formatTime(until)}`)

export function grantRows(context: CardContext, { asset, spender, amount, until }: ShownGrant): Row[] {
  const through: Remark[] = asset.startsWith('permit2:') ? [{ text: 'through Permit2', tone: 'plain' }] : []
  if (amount === 0n) {
    const { unit, unlisted } = ceilingValue(context, asset, 2n ** 255n)
    const value = { type: 'amount', number: 'Access to', unit, unlisted } as const
    const revoked: Row = { label: 'Revoke', value, remarks: through, flow: 'grant' }
    const figure = { ...ceilingOf(context, asset, 0n), amount: value }
    const line = amountLine(`${subjectOf(context)} revoke`, figure, { flow: 'grant', remarks: through })
    // The approval of a single NFT is cleared by approving the zero address.
    if (spender === zeroAddress) return shownAs([line], revoked)
    const party: Row = { label: 'Spender', role: 'spender', value: addressValue(context, spender) }
    return shownAs([line, ...partyLines('Held by', party)], revoked, party)
  }
  const remarks: Remark[] = [{ text: endOf(until) ?? 'until you revoke it', tone: 'plain' }, ...through]
  if (!isUnlimited(amount) && isUnlimitedIn(context.supplies, asset, amount)) {
    remarks.push({ text: "more than the token's whole supply", tone: 'caution' })
  }
  return allowanceRows(context, { asset, spender, amount, until }, ['Allow', `${subjectOf(context)} allow`], remarks)
}

/** The lines read as one sentence: "You allow" someone "to take" an amount. The labels are the row's and the line's. */
export function allowanceRows(
  context: CardContext,
  grant: ShownGrant,
  [label, lead]: [string, string],
  remarks: Remark[],
) {
  const { asset, amount, until } = grant
  const hasLimit = isFungible(tokenOf(asset)) && !isUnlimitedIn(context.supplies, asset, amount)
  const figure = ceilingOf(context, asset, amount, hasLimit ? 'up to' : undefined)
  const time = endOf(until) ? Number(until) : undefined
  const party = roleRow(context, 'spender', grant.spender)
  const lines = [...partyLines(lead, party), amountLine('to take', figure, { flow: 'grant', remarks, time })]
  return shownAs(lines, { label, value: figure.amount, remarks, flow: 'grant' }, party)
}

export function grantWarnings(context: CardContext, grants: ShownGrant[]): Warning[] {
  return grants.flatMap(({ asset, spender, amount, until }): Warning[] => {
    const listing = context.directory.get(spender)
    const warnings: Warning[] = []
    if (isUnlimitedIn(context.supplies, asset, amount)) {
      const what = plainText({ ...ceilingValue(context, asset, amount), number: 'all your', unlisted: undefined })
      const when = endOf(until) ?? 'now or later'
      const text = `${listing?.name ?? 'The spender'} could take ${what}, ${when}, without asking again.`
      warnings.push({ text, tone: listing ? 'caution' : 'danger' })
    }
    if (amount > 0n && !listing && context.tokens.get(spender)?.hasCode === false) {
      warnings.push(danger('The spender is a plain account, not a contract. Apps do not ask for this.'))
    }
    return warnings
  })
}

/** A batch's allowance is for the contract that the batch then calls. One for a stranger could ride along unread. */
export function strayGrantWarnings(context: CardContext, grants: ShownGrant[], readings: Reading[]): Warning[] {
  if (readings.length < 2 || readings.every((reading) => limitsOfKind([reading], 'grant').length > 0)) return []
  const called = readings.flatMap(flatten).flatMap(({ method, target }) => (method === '' ? [] : target))
  return grants
    .filter(({ asset, amount }) => amount > 0n && !isUnlimitedIn(context.supplies, asset, amount))
    .filter(({ spender }) => !context.directory.has(spender) && !called.includes(spender))
    .map(({ asset, amount }) => {
      const what = plainText({ ...ceilingValue(context, asset, amount), unlisted: undefined })
      return danger(`This also lets someone on no list take ${what}, though no call here goes to them.`)
    })
}

export function innerGrantWarnings(context: CardContext, readings: Reading[]): Warning[] {
  return innerGrantsOf(readings)
    .filter(({ asset, amount }) => isUnlimitedIn(context.supplies, asset, amount))
    .map(({ asset, amount, spender }) => {
      const listing = context.directory.get(spender)
      const what = plainText({ ...ceilingValue(context, asset, amount), number: 'all the', unlisted: undefined })
      const text = `An inner call lets ${listing?.name ?? spender} take ${what} of its sender, now or later.`
      return { text, tone: listing ? 'caution' : 'danger' }
    })
}

/** The action's `grant_max`, plus the allowances that its calls revoke or lower, which need no bound. */
export function grantsShown({ grant_max }: Action, { readings }: Evidence): ShownGrant[] {
  const decoded = limitsOfKind(readings, 'grant')
  const isSame = (a: Grant) => (b: Grant) => a.asset === b.asset && a.spender === b.spender
  const bounded = grant_max.map((grant) => {
    const ends = decoded.filter(isSame(grant)).map(({ until }) => until)
    return { ...grant, until: ends.length === 1 ? ends[0] : undefined }
  })
  // A bound of zero is not a revocation. It only forbids the allowance to rise.
  const raised = bounded.filter(({ amount }) => amount > 0n)
  const last = decoded.filter((grant) => decoded.findLast(isSame(grant)) === grant)
  return [...raised, ...last.filter((grant) => grant.amount === 0n || !raised.some(isSame(grant)))]
}
