import { useState } from 'react'
import { PasswordField } from '../ui/field.tsx'
import { FileField, readChosenFile } from './file-field.tsx'

/** The fields for a backup file and its password, and a way to read what they hold. */
export function useBackupFields(passwordHint: string) {
  const [file, setFile] = useState<File>()
  const [password, setPassword] = useState('')
  const fields = (
    <>
      <FileField label="Backup file" hint="Its name starts with countersign-backup." onChange={setFile} />
      <PasswordField label="Password of the backup" hint={passwordHint} value={password} onChange={setPassword} />
    </>
  )
  return { fields, read: async () => ({ file: await readChosenFile(file, 'a backup file'), password }) }
}
