import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { formatAmount } from '../../lib/core/card/values.ts'
import type { ArchivePlan } from '../../lib/storage/journal/archive.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { FormDialog, PasswordDialog } from '../settings/dialog.tsx'
import { download } from '../settings/download.ts'
import { useOverlay } from '../settings/overlay.tsx'
import { DialogButton, Item, Tile } from '../settings/section.tsx'
import { Select } from '../ui/field.tsx'
import { times } from '../values/times.ts'
import { FileField } from '../vault/file-field.tsx'
import { checkpointOfArchive } from './archive-file.ts'
import { readJournal } from './export.tsx'

const ages = new Map([
  [30, '30 days'],
  [90, '90 days'],
  [365, 'A year'],
])

const entriesText = (count: number) => `${formatAmount(count)} ${count === 1 ? 'entry' : 'entries'}`

function describePlan(plan: ArchivePlan | null): string {
  if (!plan) return 'There are no such entries to archive.'
  const more = plan.isPartial ? ' That is the most for one file, so archive again for the rest.' : ''
  return `${entriesText(plan.entries)}, up to ${times.toTheMinute.format(new Date(plan.until))}.${more}`
}

function SaveArchive() {
  const { open } = useOverlay()
  const [days, setDays] = useState(30)
  const query = useOwnerQuery('journal.planArchive', { days })
  async function save() {
    const plan = await callOwner('journal.planArchive', { days })
    if (!plan) throw invalidParams('No entry is old enough. The last 30 days always stay in the browser.')
    open(<RemoveArchived name={download('archive', 'jsonl', await readJournal(plan.through))} />)
    return undefined
  }
  return (
    <FormDialog
      title="Archive old entries"
      lead="First save them as a signed file. Nothing is removed until Countersign has read that file back."
      submit="Save archive"
      onSubmit={save}
    >
      <Select
        label="Entries older than"
        hint={query.state === 'ready' ? describePlan(query.data) : 'Counting…'}
        value={days}
        onChange={({ currentTarget }) => setDays(Number(currentTarget.value))}
      >
        {[...ages].map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </Select>
    </FormDialog>
  )
}

function RemoveArchived({ name }: { name: string }) {
  const { open } = useOverlay()
  const [file, setFile] = useState<File>()
  async function remove(password: string) {
    const { removed } = await callOwner('journal.archive', { checkpoint: await checkpointOfArchive(file) }, password)
    return `Removed ${entriesText(removed)} from this browser. Keep the archive: it is now the only copy.`
  }
  return (
    <PasswordDialog
      title="Remove them from this browser?"
      lead="Requests that have ended leave the journal and Activity, and the file becomes their only full record. Their rows of the payments export stay, and so do changes to your settings and anything that is still pending."
      submit="Check and remove"
      isDestructive
      onSubmit={remove}
      onBack={() => open(<SaveArchive />)}
    >
      <FileField label="The saved archive" hint={`Choose ${name}, once it has downloaded.`} onChange={setFile} />
    </PasswordDialog>
  )
}

export function Archive() {
  const query = useOwnerQuery('journal.archives', {})
  const archives = query.state === 'ready' ? query.data : []
  const last = archives.at(-1)
  const files = archives.length === 1 ? 'an archive' : `${archives.length} archives`
  return (
    <Item
      picture={<Tile icon="archive" />}
      name="Archive old entries"
      actions={
        <DialogButton look="secondary" dialog={<SaveArchive />}>
          Archive
        </DialogButton>
      }
    >
      <p>Moves the old part of the journal into a file, which can be verified alone or together with a later export.</p>
      {last && (
        <p>
          Entries 1 to {formatAmount(last.through)} are in {files}, last made on {times.toTheMinute.format(last.at)}.
        </p>
      )}
    </Item>
  )
}
