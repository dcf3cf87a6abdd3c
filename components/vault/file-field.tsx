import { useId } from 'react'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'

const maxMegabytes = 32

/** Reads a chosen file as text. `what` names it in errors, as in "a backup file". */
export async function readChosenFile(file: File | undefined, what: string): Promise<string> {
  if (!file) throw invalidParams(`Choose ${what}.`)
  if (file.size > maxMegabytes * 2 ** 20)
    throw invalidParams(`This file is over ${maxMegabytes} MB, too large for ${what}.`)
  return file.text().catch(() => {
    throw invalidParams('The file has moved or changed since you chose it. Choose it again.')
  })
}

type FileFieldProps = {
  label: string
  hint: string
  many?: 'files' | 'folder'
  onChange: (first: File | undefined, all: File[]) => void
}

/** Accepts a file of any name, because geth's keystore files have no extension. */
export function FileField({ label, hint, many, onChange }: FileFieldProps) {
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="field-box">
        <input
          id={id}
          type="file"
          multiple={many === 'files'}
          {...(many === 'folder' && { webkitdirectory: '' })}
          aria-describedby={`${id}-help`}
          // The browser fires no change event if the same file is chosen again, unless the field is emptied first.
          onClick={({ currentTarget }) => {
            currentTarget.value = ''
            onChange(undefined, [])
          }}
          onChange={({ currentTarget: target }) => onChange(target.files?.[0], [...(target.files ?? [])])}
        />
      </div>
      <div id={`${id}-help`} className="field-help">
        <p>{hint}</p>
      </div>
    </div>
  )
}
