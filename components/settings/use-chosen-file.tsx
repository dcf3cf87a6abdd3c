import { useState } from 'preact/hooks'
import { FileField, readChosen } from '../vault/file-field.tsx'

/** Reading empties the field: a browser reports no change when the same file is corrected and chosen again. */
export function useChosenFile(label: string, hint: string, what: string) {
  const [{ file, round }, setChosen] = useState<{ file?: File; round: number }>({ round: 0 })
  return {
    field: (
      <FileField key={round} label={label} hint={hint} onChange={(chosen) => setChosen({ file: chosen, round })} />
    ),
    read: () => readChosen(file, what).finally(() => setChosen({ round: round + 1 })),
  }
}
