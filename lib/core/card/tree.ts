import type { Address } from 'viem'
import { contractOf } from '../action/asset.ts'
import { type Field, flatten, type Reading } from '../decode/reading.ts'
import { summaryRows } from './breakdown.ts'
import { limitRows } from './limits.ts'
import type { CallNode, Remark } from './model.ts'
import { type CardContext, listedParties, roleRow } from './parties.ts'
import { unitOf } from './values.ts'

/** The assets that a router's step passes through. An unlisted token's symbol is not shown, as it could be a lie. */
function routeOf(context: CardContext, summary: Field[]): string | undefined {
  const names = summary.flatMap(({ value }) => {
    if (value.type !== 'asset') return []
    const { symbol, unlisted } = unitOf(context, value.asset)
    return [unlisted || !symbol ? 'unlisted token' : symbol]
  })
  return names.join(summary.some(({ role }) => role === 'pair') ? ' + ' : ' → ') || undefined
}

function nodeOf(context: CardContext, reading: Reading, parent: Reading, account: Address): CallNode {
  const { intent, target, method, source, summary = [], delegated, mayFail } = reading
  const beneficiaries = listedParties(context, reading)
  const remarks: Remark[] = [
    ...(delegated ? [{ text: 'delegatecall', tone: 'danger' as const }] : []),
    ...(mayFail ? [{ text: 'may fail alone', tone: 'plain' as const }] : []),
    ...(reading.isBuiltIn ? [] : [{ text: source, tone: 'plain' as const }]),
  ]
  const node = {
    title: intent,
    remarks,
    children: reading.children.map((child) => nodeOf(context, child, reading, account)),
  }
  // A router's step has no target and usually no rows: the rows of the whole call give the steps' combined effect.
  const { sender, limits } = reading.sentBy ?? { sender: account, limits: reading.limits }
  const isStep = !target
  if (isStep && !(reading.sentBy && limits.length > 0)) return { ...node, route: routeOf(context, summary), rows: [] }
  const alreadyShown = { amounts: limits, parties: beneficiaries.map(({ address }) => address) }
  // No Contract row is needed if the parent has the same target, or if the amounts already name that token.
  const isNamed =
    target === parent.target ||
    (limits.length > 0 && limits.every(({ asset }) => !asset.startsWith('permit2:') && contractOf(asset) === target))
  // A row does not repeat the title that stands right above it.
  const rows = [
    ...limitRows(context, limits, beneficiaries, sender).map(({ lines: _, ...row }) =>
      row.label === intent ? { ...row, label: 'Amount' } : row,
    ),
    ...(isStep ? [] : summaryRows(context, reading, alreadyShown)),
    ...(target && method && !isNamed ? [roleRow(context, 'contract', target)] : []),
  ]
  return { ...node, rows }
}

/** One branch for each reading that wraps others. `isFolded` puts them under “Details”. */
export function callTree(context: CardContext, readings: Reading[], account: Address, isFolded: boolean): CallNode[] {
  return readings
    .filter(({ children }) => children.length > 0)
    .map((reading) => ({
      title: `${readings.length > 1 ? `${reading.intent}: ` : ''}${headingOf(context, reading)}`,
      remarks: [],
      rows: [],
      ...(isFolded && { isFolded }),
      children: reading.children.map((child) => nodeOf(context, child, reading, account)),
    }))
}

function headingOf({ directory }: CardContext, { children }: Reading): string {
  const sender = children.find(({ sentBy }) => sentBy)?.sentBy?.sender
  return sender ? `Sent by ${directory.get(sender)?.name ?? 'the contract'}, not by your account` : 'Step by step'
}

/** The beneficiaries of the account's own calls. Those of calls that a contract sends appear only in the tree. */
export const ownBeneficiaries = (context: CardContext, readings: Reading[]) =>
  readings.flatMap(flatten).flatMap((reading) => (reading.sentBy ? [] : listedParties(context, reading)))
