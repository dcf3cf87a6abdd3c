import type { ReactNode } from 'react'
import type { Card, Row } from '../../lib/core/card/model.ts'
import { Rows } from '../values/rows.tsx'
import { AttributedRows, CallTree } from './call-tree.tsx'

/** The rows above the fields that a descriptor, an ABI or a requester names: the effects, and who vouches for the names. */
function leadingRows(rows: Row[]): Row[] {
  const firstNamed = rows.findIndex(({ wordedBy }) => wordedBy)
  const before = rows.slice(0, Math.max(0, firstNamed))
  return [...before.filter(({ flow }) => !flow), ...rows.filter(({ role }) => role === 'voucher')]
}

/** Every row of a card but its flows. `control` may return an element to show in one of the wallet's own rows. */
export function CardRows({ card, control }: { card: Card; control?: (row: Row) => ReactNode }) {
  const leading = leadingRows(card.rows)
  return (
    <>
      <Rows rows={leading} />
      <AttributedRows rows={card.rows} />
      <CallTree tree={card.tree} />
      <Rows rows={card.rows.filter((row) => !row.flow && !row.wordedBy && !leading.includes(row))} control={control} />
    </>
  )
}
