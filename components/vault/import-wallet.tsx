import { useState } from 'react'
import { PasswordField, TextArea } from '../ui/field.tsx'
import { NewVaultForm } from './new-vault-form.tsx'
import { Step } from './step.tsx'

const kinds = [
  { kind: 'phrase', name: 'A phrase' },
  { kind: 'key', name: 'A key' },
] as const

export function ImportWallet({ onBack }: { onBack: () => void }) {
  const [kind, setKind] = useState<'phrase' | 'key'>('phrase')
  const [phrase, setPhrase] = useState('')
  const [key, setKey] = useState('')

  return (
    <Step
      name="import"
      title="Import a wallet"
      lead="What you enter is encrypted with your password, and never leaves this device."
      onBack={onBack}
    >
      <NewVaultForm secret={kind === 'phrase' ? { kind, phrase } : { kind, key }} submit="Import wallet">
        <fieldset className="segments" aria-label="What to import">
          {kinds.map((choice) => (
            <label key={choice.kind}>
              <input type="radio" name="kind" checked={kind === choice.kind} onChange={() => setKind(choice.kind)} />
              {choice.name}
            </label>
          ))}
        </fieldset>
        {kind === 'phrase' ? (
          <TextArea
            label="Recovery phrase"
            hint="12 to 24 words, in order."
            rows={3}
            value={phrase}
            onChange={setPhrase}
          />
        ) : (
          <PasswordField label="Private key" hint="64 hex digits, with or without 0x." value={key} onChange={setKey} />
        )}
      </NewVaultForm>
    </Step>
  )
}
