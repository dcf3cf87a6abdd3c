import type { Address } from 'viem'
import { contractOf } from '../action/asset.ts'
import { type Field, flatten, type Reading } from '../decode/reading.ts'
import { limitRows } from './limit-rows.ts'
import type { CallNode, Remark } from './model.ts'
import { type CardContext, partyRow } from './parties.ts'
import { isBuiltIn, summaryRows } from './summary.ts'
import { unitOf } from './values.ts'

// The calls inside a call or a message, for the face of the card.

/** The assets that a router's step passes through. A token that no list knows is not given its own word for itself. */
function routeOf(context: CardContext, summary: Field[]): string | undefined {
  const names = summary.flatMap(({ value }) => {
    if (value.type !== 'asset') return []
    const { symbol, unlisted } = unitOf(context, value.asset)
    return [unlisted || !symbol ? 'unlisted token' : symbol]
  })
  return names.join(' → ') || undefined
}

function nodeOf(context: CardContext, reading: Reading, parent: Reading, account: Address): CallNode {
  const { intent, target, method, source, summary = [], beneficiaries, delegated, mayFail } = reading
  const remarks: Remark[] = [
    ...(delegated ? [{ text: 'delegatecall', tone: 'danger' as const }] : []),
    ...(mayFail ? [{ text: 'may fail alone', tone: 'plain' as const }] : []),
    ...(isBuiltIn(reading) ? [] : [{ text: source, tone: 'plain' as const }]),
  ]
  const node = {
    title: intent,
    remarks,
    children: reading.children.map((child) => nodeOf(context, child, reading, account)),
  }
  // A router's step has no target. What the steps come to is in the card's own rows, or in those of the call above.
  const { sender, limits } = reading.sentBy ?? { sender: account, limits: reading.limits }
  const isStep = !target
  if (isStep && !(reading.sentBy && limits.length > 0)) return { ...node, route: routeOf(context, summary), rows: [] }
  const said = { amounts: limits, parties: beneficiaries.map(({ address }) => address) }
  // An amount already names its token.
  const isNamed =
    target === parent.target ||
    (limits.length > 0 && limits.every(({ asset }) => !asset.startsWith('permit2:') && contractOf(asset) === target))
  const rows = [
    ...limitRows(context, limits, beneficiaries, sender).map((row) =>
      row.label === intent ? { ...row, label: 'Amount' } : row,
    ),
    ...(isStep ? [] : summaryRows(context, reading, said)),
    ...(target && method && !isNamed ? [partyRow(context, 'Contract', target)] : []),
  ]
  return { ...node, rows }
}

/** One branch for each reading that wraps others. */
export function callTree(context: CardContext, readings: Reading[], account: Address): CallNode[] {
  return readings
    .filter(({ children }) => children.length > 0)
    .map((reading) => ({
      title: `${readings.length > 1 ? `${reading.intent}: ` : ''}${headingOf(context, reading)}`,
      remarks: [],
      rows: [],
      children: reading.children.map((child) => nodeOf(context, child, reading, account)),
    }))
}

function headingOf({ directory }: CardContext, { children }: Reading): string {
  const sender = children.find(({ sentBy }) => sentBy)?.sentBy?.sender
  return sender ? `Sent by ${directory.get(sender)?.name ?? 'the contract'}, not by your account` : 'Step by step'
}

/** Those who gain by the account's own calls. The tree names those who gain by a contract's. */
export const ownBeneficiaries = (readings: Reading[]) =>
  readings.flatMap(flatten).flatMap(({ sentBy, beneficiaries }) => (sentBy ? [] : beneficiaries))
