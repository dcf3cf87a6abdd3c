import { useState } from 'react'
import { readPolicyFile } from '../../lib/policy/file.ts'
import { FormDialog } from '../settings/dialog.tsx'
import { FileField, readChosen } from '../vault/file-field.tsx'
import type { Propose } from './save.tsx'

export function ImportPolicy({ propose }: { propose: Propose }) {
  const [file, setFile] = useState<File>()
  const read = async () => propose('Import this policy?', readPolicyFile(await readChosen(file, 'a policy file')))
  return (
    <FormDialog
      title="Import a policy"
      lead="It replaces the whole policy. You see what changes first."
      submit="Next"
      onSubmit={read}
    >
      <FileField label="Policy file" hint="JSON, as Export saves it. At most 1 MB." onChange={setFile} />
    </FormDialog>
  )
}
