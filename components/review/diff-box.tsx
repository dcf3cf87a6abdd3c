import { useMemo } from 'react'
import { unfoldedChanges } from '../../lib/core/card/folded-terms.ts'
import type { Change, Remark, Value } from '../../lib/core/card/model.ts'
import { formatAmount } from '../../lib/core/card/values.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { PagedIfLong } from '../values/paged.tsx'
import { RemarkList } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { ValueView } from '../values/value.tsx'

function Side({ side, value, remarks }: { side: 'before' | 'after'; value: Value | undefined; remarks?: Remark[] }) {
  return (
    <dd className={`labelled side side-${side}`}>
      <span className="label side-name">{side === 'before' ? 'Was' : 'Now'}</span>
      <span className="value" {...{ [`data-${side}`]: true }}>
        {value ? <ValueView value={value} /> : 'none'}
      </span>
      <RemarkList remarks={remarks} />
    </dd>
  )
}

function Changes({ changes, highlighted }: { changes: Change[]; highlighted?: true }) {
  return (
    <PagedIfLong items={changes} noun="changes">
      {(page) => (
        <dl className="changes">
          {mapByIndex(page, ({ label, before, after, remarks }) => (
            <div className="change" data-change={highlighted}>
              <dt data-label>
                <UntrustedText text={label} />
              </dt>
              <Side side="before" value={before} />
              <Side side="after" value={after} remarks={remarks} />
            </div>
          ))}
        </dl>
      )}
    </PagedIfLong>
  )
}

export function RoutineChanges({ changes, areOthers }: { changes: Change[]; areOthers?: true }) {
  if (changes.length === 0) return null
  return (
    <Disclosure
      summary={`${areOthers ? 'Also ' : ''}${changes.length} routine ${changes.length === 1 ? 'change' : 'changes'}`}
    >
      <Changes changes={changes} />
    </Disclosure>
  )
}

type DiffBoxProps = {
  changes: Change[]
  quiet: Change[]
  /** Absent on a card that is never approved, which has nothing to acknowledge. */
  acknowledged: boolean | undefined
  /** Absent once the card can no longer be approved. */
  onAcknowledge: ((acknowledged: boolean) => void) | undefined
}

export function DiffBox({ changes: stored, quiet, acknowledged, onAcknowledge }: DiffBoxProps) {
  const changes = useMemo(() => unfoldedChanges(stored), [stored])
  return (
    <section className="diff" aria-labelledby="diff-title">
      <p id="diff-title" className="diff-title">
        Changed since your last review
      </p>
      <Changes changes={changes} highlighted />
      <RoutineChanges changes={quiet} areOthers />
      {acknowledged !== undefined && (
        <label className="acknowledge">
          <input
            type="checkbox"
            checked={acknowledged}
            disabled={!onAcknowledge}
            // A click made by a script is ignored, and React then puts the box back as it was.
            onChange={(event) => event.isTrusted && onAcknowledge?.(event.currentTarget.checked)}
            data-acknowledge
          />
          I have read {changes.length === 1 ? 'this change' : `these ${formatAmount(changes.length)} changes`}
        </label>
      )}
    </section>
  )
}
