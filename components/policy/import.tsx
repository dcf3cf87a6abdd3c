import { readPolicyFile } from '../../lib/core/policy/file.ts'
import { FormDialog } from '../settings/dialog.tsx'
import { useChosenFile } from '../settings/use-chosen-file.tsx'
import type { Propose } from './save.tsx'

export function ImportPolicy({ propose }: { propose: Propose }) {
  const file = useChosenFile('Policy file', 'JSON, as Export saves it. At most 1 MB.', 'a policy file')
  const read = async () => propose('Import this policy?', readPolicyFile(await file.read()))
  return (
    <FormDialog
      title="Import a policy"
      lead="It replaces the whole policy. You see what changes first."
      submit="Next"
      onSubmit={read}
    >
      {file.field}
    </FormDialog>
  )
}
