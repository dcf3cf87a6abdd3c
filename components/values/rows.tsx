import { useMemo } from 'react'
import { isAddress } from 'viem'
import { itemsOf } from '../../lib/core/card/lists.ts'
import type { Remark, Row, Warning } from '../../lib/core/card/model.ts'
import { Icon } from '../ui/icon.tsx'
import { Notice } from '../ui/notice.tsx'
import { mapByIndex } from './map-by-index.tsx'
import { NamedAddress } from './named-address.tsx'
import { PagedIfLong } from './paged.tsx'
import { TimeHint } from './time-hint.tsx'
import { UntrustedText } from './untrusted-text.tsx'
import { HexView, ValueView } from './value.tsx'

export function RemarkList({ remarks = [] }: { remarks?: Remark[] | undefined }) {
  return mapByIndex(remarks, ({ text, tone }) => (
    <span className={`remark tone-${tone}`} data-remark>
      {tone === 'good' && <Icon name="check" />}
      {tone === 'danger' && <Icon name="alert" />}
      <UntrustedText text={text} />
    </span>
  ))
}

function Remarks({ remarks = [] }: { remarks?: Remark[] | undefined }) {
  if (remarks.length === 0) return null
  return (
    <dd className="remarks">
      <RemarkList remarks={remarks} />
    </dd>
  )
}

function RowView({ row: { label, value, remarks, time }, hidesNamed }: { row: Row; hidesNamed: boolean }) {
  return (
    <div className="labelled row" data-row>
      <dt className="label" data-label>
        <UntrustedText text={label} />
      </dt>
      <dd className="value" data-value>
        {hidesNamed && value.type === 'address' ? <NamedAddress {...value} /> : <ValueView value={value} />}
      </dd>
      <Remarks remarks={remarks} />
      {time !== undefined && (
        <dd>
          <TimeHint time={time} />
        </dd>
      )}
    </div>
  )
}

/** A list is only a way to store many rows, and is drawn as those rows. */
const unfolded = (row: Row): Row[] =>
  row.value.type === 'list' ? itemsOf(row.value).map((item) => ({ ...row, ...item })) : [row]

/** With `hidesNamed`, an address that has a name shows only that, until it is opened. */
export function Rows({ rows, hidesNamed = false }: { rows: Row[]; hidesNamed?: boolean }) {
  const all = useMemo(() => rows.flatMap(unfolded), [rows])
  if (rows.length === 0) return null
  return (
    <PagedIfLong items={all} noun="rows">
      {(page) => (
        <dl className="rows">
          {mapByIndex(page, (row) => (
            <RowView row={row} hidesNamed={hidesNamed} />
          ))}
        </dl>
      )}
    </PagedIfLong>
  )
}

export function Warnings({ warnings }: { warnings: Warning[] }) {
  return mapByIndex(warnings, ({ text, tone }) => (
    <Notice tone={tone} role="note" aria-label={tone === 'danger' ? 'Danger' : 'Caution'} data-warning>
      {mapByIndex(text.split(/(\b0x[\da-f]{40}\b)/i), (part) =>
        isAddress(part, { strict: false }) ? <HexView hex={part} /> : <UntrustedText text={part} />,
      )}
    </Notice>
  ))
}
