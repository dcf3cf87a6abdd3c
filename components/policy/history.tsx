import { useState } from 'react'
import type { Policy } from '../../lib/core/policy/document.ts'
import { defaultPolicy } from '../../lib/core/policy/edits.ts'
import type { PolicyVersion } from '../../lib/storage/settings/policy-history.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Dialog } from '../settings/dialog.tsx'
import { useOverlay } from '../settings/overlay.tsx'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { times } from '../values/times.ts'
import { Changes } from './changes.tsx'
import type { Propose } from './save.tsx'

type VersionProps = { version: PolicyVersion; earlier?: PolicyVersion; isCurrent: boolean; propose: Propose }

function VersionChanges({ version, earlier, isCurrent, propose }: VersionProps) {
  const query = useOwnerQuery('policy.compare', { before: earlier?.policy ?? defaultPolicy, after: version.policy })
  const { run, busy, error } = useAction()
  const none = earlier ? 'No rule changed its effect.' : 'Every rule has its default.'
  return (
    <div className="stack">
      <p className="muted">Compared with {earlier ? `version ${earlier.number}` : 'the defaults'}:</p>
      <Loaded query={query}>{(groups) => <Changes groups={groups} none={none} />}</Loaded>
      <ErrorNotice error={error} />
      {!isCurrent && (
        <Button busy={busy} onClick={() => run(() => propose(`Restore version ${version.number}?`, version.policy))}>
          Restore this version
        </Button>
      )}
    </div>
  )
}

export function History({ stored, propose }: { stored: Policy | null; propose: Propose }) {
  const { close } = useOverlay()
  const [opened, setOpened] = useState<number>()
  const list = (versions: PolicyVersion[]) => (
    <ul className="versions">
      {versions.map((version, index) => {
        const { number, savedAt, policy } = version
        const isCurrent = index === 0 && JSON.stringify(policy) === JSON.stringify(stored)
        const isOpen = opened === number
        return (
          <li key={number}>
            <button type="button" aria-expanded={isOpen} onClick={() => setOpened(isOpen ? undefined : number)}>
              <Icon name={isOpen ? 'down' : 'right'} />
              <strong>Version {number}</strong> {isCurrent && <span className="item-tag">In force</span>}{' '}
              <time className="muted">{times.toTheMinute.format(savedAt)}</time>
            </button>
            {isOpen && <VersionChanges {...{ version, isCurrent, propose }} earlier={versions[index + 1]} />}
          </li>
        )
      })}
    </ul>
  )
  return (
    <Dialog title="Policy history" lead="The last 100 versions are kept, on this device only.">
      <Loaded query={useOwnerQuery('policy.history', {})}>
        {(versions) =>
          versions.length > 0 ? list(versions) : <p className="panel muted">No saved version can be read.</p>
        }
      </Loaded>
      <Button onClick={() => close()}>Close</Button>
    </Dialog>
  )
}
