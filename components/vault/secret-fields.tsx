import { useState } from 'react'
import type { OwnerParams } from '../../lib/api/owner/dispatch.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { PasswordField, TextArea } from '../ui/field.tsx'
import { FileField, readChosenFile } from './file-field.tsx'

export type TypedSecret = OwnerParams<'accounts.import'>['secret']

const kinds = [
  { kind: 'phrase', name: 'A phrase' },
  { kind: 'key', name: 'A key' },
  { kind: 'keystore', name: 'A keystore' },
] as const

/** The fields for a phrase, a key or a keystore file, and a way to read what they hold. */
export function useSecretFields(purpose = 'What to import') {
  const [kind, setKind] = useState<TypedSecret['kind']>('phrase')
  const [phrase, setPhrase] = useState('')
  const [passphrase, setPassphrase] = useState('')
  const [key, setKey] = useState('')
  const [file, setFile] = useState<File>()
  const [password, setPassword] = useState('')

  async function read(): Promise<TypedSecret> {
    if (kind === 'phrase') return { kind, phrase, passphrase }
    if (kind === 'key') return { kind, key }
    return { kind, file: await readChosenFile(file, 'a keystore file'), password }
  }

  // Hidden fields stay mounted. A remounted file picker would look empty while its earlier file was still used.
  const fields = (
    <>
      <fieldset className="segments" aria-label={purpose}>
        {kinds.map((choice) => (
          <label key={choice.kind}>
            <input type="radio" name="kind" checked={kind === choice.kind} onChange={() => setKind(choice.kind)} />
            {choice.name}
          </label>
        ))}
      </fieldset>
      <div className="secret-fields" hidden={kind !== 'phrase'}>
        <TextArea
          label="Recovery phrase"
          hint="12 to 24 words, in order."
          rows={3}
          value={phrase}
          onChange={setPhrase}
        />
        <Disclosure summary={passphrase ? 'A passphrase is set' : 'This phrase has a passphrase'}>
          <PasswordField
            label="Passphrase"
            hint="Also called the 25th word. Spaces and capitals count: any other text opens another, empty wallet."
            value={passphrase}
            onChange={setPassphrase}
          />
        </Disclosure>
      </div>
      <div className="secret-fields" hidden={kind !== 'key'}>
        <PasswordField label="Private key" hint="64 hex digits, with or without 0x." value={key} onChange={setKey} />
      </div>
      <div className="secret-fields" hidden={kind !== 'keystore'}>
        <FileField
          label="Keystore file"
          hint="An encrypted key, as geth, Foundry or MyCrypto saves it."
          onChange={setFile}
        />
        <PasswordField label="Password of the file" value={password} onChange={setPassword} />
      </div>
    </>
  )
  return { fields, read }
}
