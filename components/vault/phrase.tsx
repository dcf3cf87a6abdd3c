import { useState } from 'preact/hooks'
import { Field } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { each } from '../values/each.tsx'

export function PhraseView({ phrase }: { phrase: string }) {
  return (
    <>
      <ol className="phrase" aria-label="Recovery phrase" translate={false}>
        {each(phrase.normalize('NFC').split(' '), (word) => (
          <li>{word}</li>
        ))}
      </ol>
      <Notice tone="caution">Anyone who has these words can take everything. No site or helpdesk needs them.</Notice>
    </>
  )
}

const wordsAsked = 3

/** Which words to ask for, in order: one from each third of the phrase. They are not secret. */
function placesToAsk(length: number): number[] {
  const span = Math.floor(length / wordsAsked)
  return Array.from({ length: wordsAsked }, (_, part) => part * span + Math.floor(Math.random() * span))
}

/** Fields that ask for some words of a new phrase. `passes` marks the ones that are wrong. */
export function useBackupCheck(phrase: string) {
  const words = phrase.split(' ')
  const [places] = useState(() => placesToAsk(words.length))
  const [typed, setTyped] = useState<Record<number, string>>({})
  const [wrong, setWrong] = useState<number[]>([])

  function passes(): boolean {
    const missed = places.filter((place) => typed[place]?.trim().toLowerCase() !== words[place])
    setWrong(missed)
    return missed.length === 0
  }

  function type(place: number, word: string) {
    setTyped({ ...typed, [place]: word })
    setWrong(wrong.filter((other) => other !== place))
  }

  const fields = places.map((place) => (
    <Field
      key={place}
      label={`Word ${place + 1}`}
      autoFocus={place === places[0]}
      value={typed[place] ?? ''}
      onChange={(word) => type(place, word)}
      error={wrong.includes(place) ? `That is not word ${place + 1}. Go back to see the phrase.` : undefined}
    />
  ))
  return { fields, passes }
}
