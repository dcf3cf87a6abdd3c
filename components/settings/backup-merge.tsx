import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { Changes } from '../policy/changes.tsx'
import { Button } from '../ui/button.tsx'
import { Notice } from '../ui/notice.tsx'
import { times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { useBackupFields } from '../vault/backup-fields.tsx'
import { FormDialog, PasswordDialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import './backup-merge.css'

type Preview = OwnerResult<'backup.preview'>
type Difference = Preview['differences'][number]
type BackupFile = { file: string; password: string }

/** An address book can have thousands of entries, which must not push the other kinds out of the list. */
const maxOfKind = 100

function shownOf(differences: Difference[]): Difference[] {
  return [...Map.groupBy(differences, ({ kind }) => kind).values()].flatMap((ofKind) => ofKind.slice(0, maxOfKind))
}

function DifferenceText({ difference, preview }: { difference: Difference; preview: Preview }) {
  const { kind, name, address, theirs, ours, undoes } = difference
  const now = ours
    ? `Now: ${ours}`
    : undoes === 'removal'
      ? 'Removed from this wallet'
      : undoes && 'Changed in this wallet'
  return (
    <div className="difference">
      <p>
        <strong>
          <UntrustedText text={name} />
        </strong>{' '}
        <span className="item-tag">{kind}</span>
      </p>
      {address && <HexView hex={address} />}
      {theirs && (
        <p className="muted">
          <UntrustedText text={ours ? `Backup: ${theirs}` : theirs} />
        </p>
      )}
      {now && (
        <p className="muted">
          <UntrustedText text={now} />
        </p>
      )}
      {kind === 'Policy' && <Changes groups={preview.policyChanges} none="No rule changes its effect." />}
    </div>
  )
}

function Unshown({ differences }: { differences: Difference[] }) {
  const count = differences.length - shownOf(differences).length
  return count > 0 && <p className="muted">And {count.toLocaleString('en')} more.</p>
}

function Confirm({ backup, preview }: { backup: BackupFile; preview: Preview }) {
  const { createdAt, differences, accountsLeft, isPolicyKept } = preview
  const [also, setAlso] = useState<string[]>([])
  const restored = differences.filter(({ undoes }) => !undoes)
  const kept = differences.filter(({ undoes }) => undoes)
  const tick = (id: string, isTicked: boolean) => setAlso(isTicked ? [...also, id] : also.filter((each) => each !== id))

  async function send(password: string) {
    const { accountsAdded } = await callOwner('backup.merge', { ...backup, also }, password)
    const added = accountsAdded === 1 ? '1 account was' : `${accountsAdded || 'No'} accounts were`
    return `The backup was restored. ${added} added.`
  }

  return (
    <PasswordDialog
      title="Restore this backup?"
      lead={`It was made on ${times.toTheMinute.format(new Date(createdAt))}. Restore only a file that you made yourself.`}
      submit="Restore"
      onSubmit={send}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <section className="differences stack" aria-label="What changes" tabIndex={0}>
        {differences.length === 0 && <p className="panel muted">This wallet has the backup's settings already.</p>}
        {restored.length > 0 && (
          <fieldset className="checklist">
            <legend>Will be restored</legend>
            {shownOf(restored).map((difference) => (
              <DifferenceText key={difference.id} {...{ difference, preview }} />
            ))}
            <Unshown differences={restored} />
          </fieldset>
        )}
        {kept.length > 0 && (
          <fieldset className="checklist">
            <legend>Stays as it is now, unless you tick it</legend>
            {shownOf(kept).map((difference) => (
              <label key={difference.id}>
                <input
                  type="checkbox"
                  checked={also.includes(difference.id)}
                  onChange={({ currentTarget }) => tick(difference.id, currentTarget.checked)}
                />
                <DifferenceText {...{ difference, preview }} />
              </label>
            ))}
            <Unshown differences={kept} />
            {kept.length > 1 && (
              <Button look="link" onClick={() => setAlso(also.length > 0 ? [] : kept.map(({ id }) => id))}>
                {also.length > 0 ? 'Tick none' : 'Tick all'}
              </Button>
            )}
          </fieldset>
        )}
      </section>
      {accountsLeft > 0 && (
        <Notice tone="caution">
          {accountsLeft === 1 ? '1 account' : `${accountsLeft} accounts`} under a passkey cannot be restored here.
          Import their phrase or key.
        </Notice>
      )}
      {isPolicyKept && (
        <Notice>Your policy is kept, because the backup's would loosen the rule for second approvers.</Notice>
      )}
    </PasswordDialog>
  )
}

export function MergeBackup() {
  const { open } = useOverlay()
  const fields = useBackupFields('The one that the wallet had when the backup was made.')
  async function read() {
    const backup = await fields.read()
    open(<Confirm backup={backup} preview={await callOwner('backup.preview', backup)} />)
    return undefined
  }
  return (
    <FormDialog
      title="Restore a backup"
      lead="You keep your password and every account, and you see what changes first."
      submit="Next"
      onSubmit={read}
    >
      {fields.fields}
    </FormDialog>
  )
}
