import { useState } from 'react'
import { Button } from '../ui/button.tsx'
import { Form } from '../ui/field.tsx'
import { LostPhraseNotice, type NewPhrase } from './new-phrase.tsx'
import { NewVaultForm } from './new-vault-form.tsx'
import { PhraseView, useBackupCheck } from './phrase.tsx'
import { Step } from './step.tsx'

type CreateWalletProps = { phrase: NewPhrase; onCreated: () => void; onBack: () => void }

export function CreateWallet({ phrase: shown, onCreated, onBack }: CreateWalletProps) {
  const phrase = shown.words
  const [step, setStep] = useState<'phrase' | 'check' | 'password'>('phrase')
  const check = useBackupCheck(phrase)

  if (step === 'phrase') {
    return (
      <Step
        name="phrase"
        progress="Step 1 of 3"
        title="Write down your recovery phrase"
        lead={`These ${phrase.split(' ').length} words are the only way back to your money if you lose this device or your password. Put them on paper, in order.`}
        onBack={onBack}
      >
        <LostPhraseNotice phrase={shown} />
        <PhraseView phrase={phrase} />
        <Button look="primary" onClick={() => setStep('check')}>
          I have written it down
        </Button>
      </Step>
    )
  }
  if (step === 'check') {
    return (
      <Step
        name="backup-check"
        progress="Step 2 of 3"
        title="Check your backup"
        lead="Type these words from what you wrote down."
        onBack={() => setStep('phrase')}
      >
        <Form onSubmit={() => check.passes() && setStep('password')}>
          {check.fields}
          <Button look="primary" type="submit">
            Continue
          </Button>
        </Form>
      </Step>
    )
  }
  return (
    <Step
      name="password"
      progress="Step 3 of 3"
      title="Choose a password"
      lead="It encrypts your keys on this device. Nobody can reset it for you."
      onBack={() => setStep('check')}
    >
      <NewVaultForm
        readFirst={async () => ({ secret: { kind: 'phrase', phrase } })}
        submit="Create wallet"
        onCreated={onCreated}
      />
    </Step>
  )
}
