import { useState } from 'react'
import { Field } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'

export function PhraseView({ phrase }: { phrase: string }) {
  return (
    <>
      <ol className="phrase" aria-label="Recovery phrase" translate="no">
        {mapByIndex(phrase.normalize('NFC').split(' '), (word) => (
          <li>{word}</li>
        ))}
      </ol>
      <Notice tone="caution">Anyone who has these words can take everything. No site or helpdesk needs them.</Notice>
    </>
  )
}

const wordsAsked = 3

/** Picks one position in each third of the phrase. The positions are not secret, so Math.random is enough. */
function positionsToAsk(length: number): number[] {
  const span = Math.floor(length / wordsAsked)
  return Array.from({ length: wordsAsked }, (_, part) => part * span + Math.floor(Math.random() * span))
}

/** Fields that ask for some words of a new phrase. `passes` marks the ones that are wrong. */
export function useBackupCheck(phrase: string) {
  const words = phrase.split(' ')
  const [positions] = useState(() => positionsToAsk(words.length))
  const [typed, setTyped] = useState<Record<number, string>>({})
  const [wrong, setWrong] = useState<number[]>([])

  function passes(): boolean {
    const missed = positions.filter((position) => typed[position]?.trim().toLowerCase() !== words[position])
    setWrong(missed)
    return missed.length === 0
  }

  function type(position: number, word: string) {
    setTyped({ ...typed, [position]: word })
    setWrong(wrong.filter((other) => other !== position))
  }

  const fields = positions.map((position) => (
    <Field
      key={position}
      label={`Word ${position + 1}`}
      autoFocus={position === positions[0]}
      value={typed[position] ?? ''}
      onChange={(word) => type(position, word)}
      error={wrong.includes(position) ? `That is not word ${position + 1}. Go back to see the phrase.` : undefined}
    />
  ))
  return { fields, passes }
}
