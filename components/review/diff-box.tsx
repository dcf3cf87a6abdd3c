import type { Change, Value } from '../../lib/card/model.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { each } from '../values/each.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Remarks } from '../values/rows.tsx'
import { ValueView } from '../values/value.tsx'

function Side({ side, value }: { side: 'before' | 'after'; value: Value | undefined }) {
  return (
    <dd className={`labelled side side-${side}`}>
      <span className="label side-name">{side === 'before' ? 'Was' : 'Now'}</span>
      <span className="value" {...{ [`data-${side}`]: true }}>
        {value ? <ValueView value={value} /> : 'none'}
      </span>
    </dd>
  )
}

function Changes({ changes, highlighted }: { changes: Change[]; highlighted?: true }) {
  return (
    <dl className="changes">
      {each(changes, ({ label, before, after, remarks }) => (
        <div className="change" data-change={highlighted}>
          <dt data-label>
            <Foreign text={label} />
          </dt>
          <Side side="before" value={before} />
          <Side side="after" value={after} />
          <Remarks remarks={remarks} />
        </div>
      ))}
    </dl>
  )
}

export function QuietChanges({ changes }: { changes: Change[] }) {
  if (changes.length === 0) return null
  return (
    <Disclosure summary={`${changes.length} routine ${changes.length === 1 ? 'change' : 'changes'}`}>
      <Changes changes={changes} />
    </Disclosure>
  )
}

type DiffBoxProps = {
  changes: Change[]
  quiet: Change[]
  acknowledged: boolean
  /** Absent once the card can no longer be approved. */
  onAcknowledge: ((acknowledged: boolean) => void) | undefined
}

export function DiffBox({ changes, quiet, acknowledged, onAcknowledge }: DiffBoxProps) {
  return (
    <section className="diff" aria-labelledby="diff-title">
      <p id="diff-title" className="diff-title">
        Changed since your last review
      </p>
      <Changes changes={changes} highlighted />
      <QuietChanges changes={quiet} />
      <label className="acknowledge">
        <input
          type="checkbox"
          checked={acknowledged}
          disabled={!onAcknowledge}
          onClick={(event) => (event.isTrusted ? onAcknowledge?.(!acknowledged) : event.preventDefault())}
          data-acknowledge
        />
        I have read {changes.length === 1 ? 'this change' : `these ${changes.length} changes`}
      </label>
    </section>
  )
}
