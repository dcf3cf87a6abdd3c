import type { ComponentChildren } from 'preact'
import type { Remark, Row, Warning } from '../../lib/card/model.ts'
import { Icon } from '../ui/icon.tsx'
import { Notice } from '../ui/notice.tsx'
import { each } from './each.tsx'
import { Foreign } from './foreign.tsx'
import { ValueView } from './value.tsx'

export function Remarks({ remarks = [] }: { remarks?: Remark[] | undefined }) {
  if (remarks.length === 0) return null
  return (
    <dd className="remarks">
      {each(remarks, ({ text, tone }) => (
        <span className={`remark tone-${tone}`} data-remark>
          {tone === 'good' && <Icon name="check" />}
          {tone === 'danger' && <Icon name="alert" />}
          <Foreign text={text} />
        </span>
      ))}
    </dd>
  )
}

function RowView({ row, large, children }: { row: Row; large?: true; children?: ComponentChildren }) {
  return (
    <div className={large ? `flow flow-${row.flow} holds-${row.value.type}` : 'labelled row'} data-row>
      <dt className="label" data-label>
        {large && row.flow && <Icon name={row.flow} />}
        <Foreign text={row.label} />
      </dt>
      <dd className="value" data-value>
        <ValueView value={row.value} />
      </dd>
      <Remarks remarks={row.remarks} />
      {children && <dd className="row-control">{children}</dd>}
    </div>
  )
}

/** `control` may give a row something that changes it. */
export function Rows({ rows, control }: { rows: Row[]; control?: (row: Row) => ComponentChildren }) {
  if (rows.length === 0) return null
  return (
    <dl className="rows">
      {each(rows, (row) => (
        <RowView row={row}>{control?.(row)}</RowView>
      ))}
    </dl>
  )
}

/** What leaves, arrives or is granted, drawn large. */
export function Flows({ rows }: { rows: Row[] }) {
  if (rows.length === 0) return null
  return (
    <dl className="flows">
      {each(rows, (row) => (
        <RowView row={row} large />
      ))}
    </dl>
  )
}

export function Warnings({ warnings }: { warnings: Warning[] }) {
  return each(warnings, ({ text, tone }) => (
    <Notice tone={tone} role="note" aria-label={tone === 'danger' ? 'Danger' : 'Caution'} data-warning>
      <Foreign text={text} />
    </Notice>
  ))
}
