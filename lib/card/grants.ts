import { zeroAddress } from 'viem'
import type { Action, Grant } from '../action/action.ts'
import { isUnlimited } from '../action/asset.ts'
import { type Evidence, innerGrantsOf, limitsOfKind } from '../decode/limits.ts'
import type { Reading } from '../decode/reading.ts'
import type { Remark, Row, Warning } from './model.ts'
import { type CardContext, partyRow } from './parties.ts'
import { addressValue, ceilingValue, formatTime, plainText } from './values.ts'

// What a card says of allowances.

type ShownGrant = Grant & { until?: bigint }

export function grantRows(context: CardContext, { asset, spender, amount, until }: ShownGrant): Row[] {
  const through: Remark[] = asset.startsWith('permit2:') ? [{ text: 'through Permit2', tone: 'plain' }] : []
  if (amount === 0n) {
    const { unit, unlisted } = ceilingValue(context, asset, 2n ** 255n)
    return [
      {
        label: 'Revoke',
        value: { type: 'amount', number: 'Access to', unit, unlisted },
        remarks: through,
        flow: 'grant',
      },
      // One NFT's approval is cleared by naming nobody.
      ...(spender === zeroAddress ? [] : [{ label: 'Spender', value: addressValue(context, spender) }]),
    ]
  }
  const end = until === undefined ? 'Never' : formatTime(until)
  const remarks: Remark[] = [
    { text: end === 'Never' ? 'until you revoke it' : `until ${end}`, tone: 'plain' },
    ...through,
  ]
  return [
    { label: 'Allow', value: ceilingValue(context, asset, amount), remarks, flow: 'grant' },
    partyRow(context, 'Spender', spender),
  ]
}

export function grantWarnings(context: CardContext, grants: ShownGrant[]): Warning[] {
  return grants.flatMap(({ asset, spender, amount, until }): Warning[] => {
    const listing = context.directory.get(spender)
    const warnings: Warning[] = []
    if (isUnlimited(amount)) {
      const what = plainText({ ...ceilingValue(context, asset, amount), number: 'all your', unlisted: undefined })
      const when = until === undefined || formatTime(until) === 'Never' ? 'now or later' : `until ${formatTime(until)}`
      const text = `${listing?.name ?? 'The spender'} could take ${what}, ${when}, without asking again.`
      warnings.push({ text, tone: listing ? 'caution' : 'danger' })
    }
    if (amount > 0n && !listing && context.tokens.get(spender)?.hasCode === false) {
      warnings.push({
        text: 'The spender is a plain account, not a contract. Apps do not ask for this.',
        tone: 'danger',
      })
    }
    return warnings
  })
}

export function innerGrantWarnings(context: CardContext, readings: Reading[]): Warning[] {
  return innerGrantsOf(readings)
    .filter(({ amount }) => isUnlimited(amount))
    .map(({ asset, amount, spender }) => {
      const listing = context.directory.get(spender)
      const what = plainText({ ...ceilingValue(context, asset, amount), number: 'all the', unlisted: undefined })
      const text = `An inner call lets ${listing?.name ?? spender} take ${what} of its sender, now or later.`
      return { text, tone: listing ? 'caution' : 'danger' }
    })
}

/** The action's grants, and what its calls revoke or lower, which no bound needs to list. */
export function grantsShown({ grant_max }: Action, { readings }: Evidence): ShownGrant[] {
  const decoded = limitsOfKind(readings, 'grant')
  const isSame = (a: Grant) => (b: Grant) => a.asset === b.asset && a.spender === b.spender
  const bounded = grant_max.map((grant) => {
    const ends = decoded.filter(isSame(grant)).map(({ until }) => until)
    return { ...grant, until: ends.length === 1 ? ends[0] : undefined }
  })
  // A bound of zero allows nothing to rise, and revokes nothing.
  const raised = bounded.filter(({ amount }) => amount > 0n)
  const last = decoded.filter((grant) => decoded.findLast(isSame(grant)) === grant)
  return [...raised, ...last.filter((grant) => grant.amount === 0n || !raised.some(isSame(grant)))]
}
