import type { AmountLine, CallNode, Card, Line, Row } from './model.ts'

/** Where a window puts each part of a card. Whatever is not marked otherwise is in the first view. */
export type FirstView = {
  /** The one contract that is called, if it has a name. It stands beside the title. */
  venue?: Row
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

export function firstViewOf({ rows, tree = [] }: Pick<Card, 'rows' | 'tree'>): FirstView {
  const open = rows.filter(({ lines }) => !lines)
  const [contract, another] = open.filter(({ role }) => role === 'contract')
  const venue = contract?.value.type === 'address' && contract.value.name && !another ? contract : undefined
  const footnotes = open.filter(({ role }) => role === 'simulation' || role === 'source')
  const [fee] = rows.find(({ role }) => role === 'fee')?.lines ?? []
  return {
    venue,
    blocks: rows.flatMap(({ role, lines }) => (lines?.length && role !== 'fee' ? [lines] : [])),
    rows: open.filter((row) => row !== venue && !footnotes.includes(row)),
    tree: tree.filter((node) => !isRoutine(node)),
    footnotes,
    fee: fee?.kind === 'amount' ? fee : undefined,
    details: { rows: rows.filter(({ lines }) => lines), tree: tree.filter(isRoutine) },
  }
}
