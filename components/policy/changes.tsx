import type { ChangeGroup } from '../../lib/policy/changes.ts'
import { Foreign } from '../values/foreign.tsx'
import { HexView } from '../values/value.tsx'

export function Changes({ groups, none }: { groups: ChangeGroup[]; none: string }) {
  if (groups.length === 0) return <p className="panel muted">{none}</p>
  return groups.map(({ title, changes }) => (
    <div key={title} className="changes">
      <h3>
        <Foreign text={title} />
      </h3>
      <ul>
        {changes.map(({ what, address, before, after, loosens }) => (
          <li key={`${what} ${address}`}>
            <strong>
              <Foreign text={what} />
            </strong>
            <span className={`direction tone-${loosens ? 'caution' : 'good'}`}>{loosens ? 'Looser' : 'Stricter'}</span>
            {address && (
              <p className="muted">
                <HexView hex={address} />
              </p>
            )}
            <p>
              <span className="muted">
                <Foreign text={before} /> <span aria-hidden>→</span>
                <span className="visually-hidden">becomes</span>
              </span>{' '}
              <Foreign text={after} />
            </p>
          </li>
        ))}
      </ul>
    </div>
  ))
}
