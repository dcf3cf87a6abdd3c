import { type ReactNode, useMemo } from 'react'
import { itemsOf } from '../../lib/core/card/lists.ts'
import type { Remark, Row, Warning } from '../../lib/core/card/model.ts'
import { Icon } from '../ui/icon.tsx'
import { Notice } from '../ui/notice.tsx'
import { mapByIndex } from './map-by-index.tsx'
import { PagedIfLong } from './paged.tsx'
import { UntrustedText } from './untrusted-text.tsx'
import { ValueView } from './value.tsx'

export function Remarks({ remarks = [] }: { remarks?: Remark[] | undefined }) {
  if (remarks.length === 0) return null
  return (
    <dd className="remarks">
      {mapByIndex(remarks, ({ text, tone }) => (
        <span className={`remark tone-${tone}`} data-remark>
          {tone === 'good' && <Icon name="check" />}
          {tone === 'danger' && <Icon name="alert" />}
          <UntrustedText text={text} />
        </span>
      ))}
    </dd>
  )
}

function RowView({ row, large, children }: { row: Row; large?: true; children?: ReactNode }) {
  return (
    <div className={large ? `flow flow-${row.flow} holds-${row.value.type}` : 'labelled row'} data-row>
      <dt className="label" data-label>
        {large && row.flow && <Icon name={row.flow} />}
        <UntrustedText text={row.label} />
      </dt>
      <dd className="value" data-value>
        <ValueView value={row.value} />
      </dd>
      <Remarks remarks={row.remarks} />
      {children && <dd className="row-control">{children}</dd>}
    </div>
  )
}

/** A list is only a way to store many rows, and is drawn as those rows. */
const unfolded = (row: Row): Row[] =>
  row.value.type === 'list' ? itemsOf(row.value).map((item) => ({ ...row, ...item })) : [row]

/** `control` may return an element to show in a row, such as the fee's Edit button. */
export function Rows({ rows, control }: { rows: Row[]; control?: (row: Row) => ReactNode }) {
  const all = useMemo(() => rows.flatMap(unfolded), [rows])
  if (rows.length === 0) return null
  return (
    <PagedIfLong items={all} noun="rows">
      {(page) => (
        <dl className="rows">
          {mapByIndex(page, (row) => (
            <RowView row={row}>{control?.(row)}</RowView>
          ))}
        </dl>
      )}
    </PagedIfLong>
  )
}

/** The large rows at the top of a card: what the account pays, receives or allows. */
export function Flows({ rows }: { rows: Row[] }) {
  if (rows.length === 0) return null
  return (
    <dl className="flows">
      {mapByIndex(rows, (row) => (
        <RowView row={row} large />
      ))}
    </dl>
  )
}

export function Warnings({ warnings }: { warnings: Warning[] }) {
  return mapByIndex(warnings, ({ text, tone }) => (
    <Notice tone={tone} role="note" aria-label={tone === 'danger' ? 'Danger' : 'Caution'} data-warning>
      <UntrustedText text={text} />
    </Notice>
  ))
}
