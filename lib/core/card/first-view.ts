import type { AmountLine, CallNode, Card, Line, Row } from './model.ts'

/** Where a window puts each part of a card. Whatever is not marked otherwise is in the first view. */
export type FirstView = {
  /** The one contract that is called, if it has a name. It stands beside the title. */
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

const isPayee = (lines: Line[]) =>
  lines[0]?.kind === 'party' && lines.every((line) => line.kind === 'party' || !line.flow)

/** So many payees fit in the first view, and stay in the order of the calls. */
const maxUnsorted = 3

/** A list of payees can be longer than the window, so it comes last, with its strangers and its largest shares first. */
function inOrderOfWeight(blocks: Line[][]): Line[][] {
  const payees = blocks.filter(isPayee)
  if (payees.length < 2) return blocks
  const shareOf = ([to]: Line[]) => (to?.kind === 'party' ? to.share : undefined)
  const sizeOf = (payee: Line[]) => Number(shareOf(payee)?.amount.number.replaceAll(',', '') ?? 0)
  // Amounts of different assets are compared by the part that each is of its asset's total. Nothing is paid by this.
  function partOf(payee: Line[]): number {
    const alike = payees.filter((each) => shareOf(each)?.asset === shareOf(payee)?.asset)
    return shareOf(payee) ? sizeOf(payee) / alike.reduce((total, each) => total + sizeOf(each), 0) || 0 : 1
  }
  const doubtOf = ([to]: Line[]) => Number(to?.kind === 'party' && !to.party.name)
  const weighed = payees.map((payee) => ({ payee, weight: doubtOf(payee) * 2 + partOf(payee) }))
  if (payees.length > maxUnsorted) weighed.sort((a, b) => b.weight - a.weight)
  return [...blocks.filter((lines) => !isPayee(lines)), ...weighed.map(({ payee }) => payee)]
}

export function firstViewOf({ rows, tree = [] }: Pick<Card, 'rows' | 'tree'>): FirstView {
  const open = rows.filter(({ lines }) => !lines)
  const [contract, another] = open.filter(({ role }) => role === 'contract')
  const venue = contract?.value.type === 'address' && contract.value.name && !another ? contract : undefined
  const steps = open.find(({ role }) => role === 'steps')
  const footnotes = open.filter(({ role }) => role === 'simulation' || role === 'source')
  const [fee] = rows.find(({ role }) => role === 'fee')?.lines ?? []
  return {
    venue,
    steps,
    blocks: inOrderOfWeight(rows.flatMap(({ role, lines }) => (lines?.length && role !== 'fee' ? [lines] : []))),
    rows: open.filter((row) => row !== venue && row !== steps && !footnotes.includes(row)),
    tree: tree.filter((node) => !isRoutine(node)),
    footnotes,
    fee: fee?.kind === 'amount' ? fee : undefined,
    details: { rows: rows.filter(({ lines }) => lines), tree: tree.filter(isRoutine) },
  }
}
