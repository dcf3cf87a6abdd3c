import type { FirstView } from '../../lib/core/card/first-view.ts'
import type { Row } from '../../lib/core/card/model.ts'
import { Icon } from '../ui/icon.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { NamedAddress } from '../values/named-address.tsx'
import { RemarkList, Rows } from '../values/rows.tsx'
import { ValueView } from '../values/value.tsx'
import { AttributedRows, CallTree } from './call-tree.tsx'

/** The rows above the fields that a descriptor, an ABI or a requester names: the effects, and who vouches for the names. */
function leadingRows(rows: Row[]): Row[] {
  const firstNamed = rows.findIndex(({ wordedBy }) => wordedBy)
  return [...rows.slice(0, Math.max(0, firstNamed)), ...rows.filter(({ role }) => role === 'voucher')]
}

/** The contract's row, as the rest of the title. */
export function Venue({ row: { label, value, remarks } }: { row: Row }) {
  if (value.type !== 'address') return null
  return (
    <div className="venue" data-row>
      <span hidden data-label>
        {label}
      </span>
      <span className="muted">via</span>
      <span className="value" data-value>
        <NamedAddress {...value} />
      </span>
      <RemarkList remarks={remarks} />
    </div>
  )
}

/** A batch's steps stand under its title, so that none is out of sight below a list of payees. */
export function Steps({ row: { label, value } }: { row: Row }) {
  return (
    <p className="steps" data-row>
      <span hidden data-label>
        {label}
      </span>
      <span data-value>
        <ValueView value={value} />
      </span>
    </p>
  )
}

/** A row that says who checked or read the request, as a footnote. */
function Footnote({ row: { label, role, value, remarks = [] } }: { row: Row }) {
  const isSimulation = role === 'simulation'
  const tone = remarks.length > 0 ? 'caution' : isSimulation ? 'good' : 'plain'
  return (
    <div className={`assurance tone-${tone}`} data-row>
      <Icon name={tone === 'good' ? 'check' : 'info'} />
      <p>
        <span hidden={isSimulation} data-label>
          {label}
        </span>{' '}
        <span data-value>
          <ValueView value={value} />
        </span>{' '}
        <RemarkList remarks={remarks} />
      </p>
    </div>
  )
}

/** What the first view has below its box. */
export function CardRows({ view: { rows, tree, footnotes }, feeds }: { view: FirstView; feeds: string[] }) {
  const leading = leadingRows(rows)
  return (
    <>
      <Rows rows={leading} hidesNamed />
      <AttributedRows rows={rows} />
      <CallTree tree={tree} />
      <Rows rows={rows.filter((row) => !row.wordedBy && !leading.includes(row))} hidesNamed />
      <div className="assurances">
        {mapByIndex(footnotes, (row) => (
          <Footnote row={row} />
        ))}
        {feeds.length > 0 && (
          <p className="assurance tone-plain" title={feeds.join(', ')} data-feeds>
            <Icon name="info" />
            Dollar values from Chainlink’s price feeds
          </p>
        )}
      </div>
    </>
  )
}
