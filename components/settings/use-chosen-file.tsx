import { useState } from 'react'
import { FileField, readChosenFile } from '../vault/file-field.tsx'

/** A file picker that `read` empties, because a browser fires no change event if the same file is chosen again. */
export function useChosenFile(label: string, hint: string, what: string) {
  const [{ file, round }, setChosen] = useState<{ file?: File; round: number }>({ round: 0 })
  return {
    field: (
      <FileField key={round} label={label} hint={hint} onChange={(chosen) => setChosen({ file: chosen, round })} />
    ),
    read: () => readChosenFile(file, what).finally(() => setChosen({ round: round + 1 })),
  }
}
