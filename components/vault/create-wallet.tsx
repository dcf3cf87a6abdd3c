import { useState } from 'react'
import { Button } from '../ui/button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { each } from '../values/each.tsx'
import { isSameWord, placesToAsk } from './backup-check.ts'
import { NewVaultForm } from './new-vault-form.tsx'
import { Step } from './step.tsx'

export function CreateWallet({ phrase, onBack }: { phrase: string; onBack: () => void }) {
  const words = phrase.split(' ')
  const [step, setStep] = useState<'phrase' | 'check' | 'password'>('phrase')
  const [places] = useState(() => placesToAsk(words.length))
  const [typed, setTyped] = useState<Record<number, string>>({})
  const [wrong, setWrong] = useState<number[]>([])

  function check() {
    const missed = places.filter((place) => !isSameWord(typed[place] ?? '', words[place]))
    setWrong(missed)
    if (missed.length === 0) setStep('password')
  }

  function type(place: number, word: string) {
    setTyped({ ...typed, [place]: word })
    setWrong(wrong.filter((other) => other !== place))
  }

  if (step === 'phrase') {
    return (
      <Step
        name="phrase"
        progress="Step 1 of 3"
        title="Write down your recovery phrase"
        lead={`These ${words.length} words are the only way back to your money if you lose this device or your password. Put them on paper, in order.`}
        onBack={onBack}
      >
        <ol className="phrase" aria-label="Recovery phrase" translate="no">
          {each(words, (word) => (
            <li>{word}</li>
          ))}
        </ol>
        <Notice tone="caution">Anyone who has these words can take everything. No site or helpdesk needs them.</Notice>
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
        <Form onSubmit={check}>
          {places.map((place) => (
            <Field
              key={place}
              label={`Word ${place + 1}`}
              autoFocus={place === places[0]}
              value={typed[place] ?? ''}
              onChange={(word) => type(place, word)}
              error={wrong.includes(place) ? `That is not word ${place + 1}. Go back to see the phrase.` : undefined}
            />
          ))}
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
      <NewVaultForm secret={{ kind: 'phrase', phrase }} submit="Create wallet" />
    </Step>
  )
}
