import type { ChangeGroup } from '../../lib/core/policy/changes.ts'
import { mapByIndex } from '../values/map-by-index.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'

export function Changes({ groups, none }: { groups: ChangeGroup[]; none: string }) {
  if (groups.length === 0) return <p className="panel muted">{none}</p>
  return mapByIndex(groups, ({ title, changes }) => (
    <div className="changes">
      <h3>
        <UntrustedText text={title} />
      </h3>
      <ul>
        {mapByIndex(changes, ({ what, address, before, after, loosens }) => (
          <li>
            <strong>
              <UntrustedText text={what} />
            </strong>
            <span className={`direction tone-${loosens ? 'caution' : 'good'}`}>{loosens ? 'Looser' : 'Stricter'}</span>
            {address && (
              <p className="muted">
                <HexView hex={address} />
              </p>
            )}
            <p>
              <span className="muted">
                <UntrustedText text={before} /> <span aria-hidden>→</span>
                <span className="visually-hidden">becomes</span>
              </span>{' '}
              <UntrustedText text={after} />
            </p>
          </li>
        ))}
      </ul>
    </div>
  ))
}
