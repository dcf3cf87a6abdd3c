import type { AmountLine, CallNode, Card, Figure, Line, Row } from './model.ts'

/** Where a window puts each part of a card. Whatever is not marked otherwise is in the first view. */
export type FirstView = {
  /** The one contract through which the amounts move, if it has a name. It stands beside the title. */
  venue?: Row
  steps?: Row
  /** What leaves, arrives and is granted, and for whom. */
  blocks: Line[][]
  rows: Row[]
  tree: CallNode[]
  /** Who simulated the request, and who read it. */
  footnotes: Row[]
  fee?: AmountLine
  details: { rows: Row[]; tree: CallNode[] }
}

/** A router's steps have no rows, since the lines give their combined effect. */
const isRoutine = ({ rows, remarks, children, isFolded }: CallNode): boolean =>
  isFolded || (rows.length === 0 && remarks.length === 0 && children.every(isRoutine))

const partyOf = ([first]: Line[]) => (first?.kind === 'party' ? first : undefined)

/** So many payees and spenders fit in the first view, and stay in the order of the calls. */
const maxUnsorted = 3

/** More parties than fit come after the totals: strangers first, then spenders, then the largest shares. */
function inOrderOfWeight(blocks: Line[][]): Line[][] {
  const parties = blocks.filter(partyOf)
  if (parties.length <= maxUnsorted) return blocks
  const shares = parties.flatMap((block) => partyOf(block)?.share ?? [])
  const sizeOf = ({ amount }: Figure) => Number(amount.number.replaceAll(',', ''))
  // Amounts of different assets are compared by the part that each is of its asset's total. This only sorts.
  function partOf(share: Figure): number {
    const total = shares.reduce((sum, each) => sum + (each.asset === share.asset ? sizeOf(each) : 0), 0)
    return sizeOf(share) / total || 0
  }
  function weightOf(block: Line[]): number {
    const { party, share } = partyOf(block) ?? {}
    return (party?.name ? 0 : 4) + (share ? partOf(share) : 2)
  }
  return [...blocks.filter((block) => !partyOf(block)), ...parties.sort((a, b) => weightOf(b) - weightOf(a))]
}

export function firstViewOf({ rows, tree = [] }: Pick<Card, 'rows' | 'tree'>): FirstView {
  const open = rows.filter(({ lines }) => !lines)
  const blocks = rows.flatMap(({ role, lines }) => (lines?.length && role !== 'fee' ? [lines] : []))
  const [contract, another] = open.filter(({ role }) => role === 'contract')
  const isNamed = contract?.value.type === 'address' && contract.value.name
  const venue = isNamed && !another && blocks.length > 0 ? contract : undefined
  const steps = open.find(({ role }) => role === 'steps')
  const footnotes = open.filter(({ role }) => role === 'simulation' || role === 'source')
  const [fee] = rows.find(({ role }) => role === 'fee')?.lines ?? []
  return {
    venue,
    steps,
    blocks: inOrderOfWeight(blocks),
    rows: open.filter((row) => row !== venue && row !== steps && !footnotes.includes(row)),
    tree: tree.filter((node) => !isRoutine(node)),
    footnotes,
    fee: fee?.kind === 'amount' ? fee : undefined,
    details: { rows: rows.filter(({ lines }) => lines), tree: tree.filter(isRoutine) },
  }
}
