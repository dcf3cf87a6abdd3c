import { createContext, type ReactNode, useContext, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { Notice } from '../ui/notice.tsx'

/** `followsLost` is set if other words were shown before, in a page that was closed or reloaded before it saved them. */
export type NewPhrase = { words: string; followsLost: boolean }

type NewPhraseState = {
  /** The phrase that was shown in this page and is not saved yet. */
  pending?: NewPhrase
  /** Gives the pending phrase, and makes one only if there is none. */
  begin(): Promise<NewPhrase>
  finish(): void
}

const NewPhraseContext = createContext<NewPhraseState | undefined>(undefined)

/** Only the fact that a phrase was shown is stored. The words never leave the page's memory until they are encrypted. */
const shownKey = 'unsaved phrase'

/** Holds a new phrase for the whole page, so that words already written down survive a lock, Back and Escape. */
export function NewPhraseProvider({ children }: { children: ReactNode }) {
  const [pending, setPending] = useState<NewPhrase>()
  async function begin() {
    const followsLost = localStorage.getItem(shownKey) !== null
    const phrase = pending ?? { words: (await callOwner('vault.newPhrase', {})).phrase, followsLost }
    localStorage.setItem(shownKey, 'true')
    setPending(phrase)
    return phrase
  }
  function finish() {
    localStorage.removeItem(shownKey)
    setPending(undefined)
  }
  return <NewPhraseContext value={{ pending, begin, finish }}>{children}</NewPhraseContext>
}

export function useNewPhrase(): NewPhraseState {
  const state = useContext(NewPhraseContext)
  if (!state) throw new Error('useNewPhrase needs a NewPhraseProvider above it.')
  return state
}

export function LostPhraseNotice({ phrase }: { phrase: NewPhrase }) {
  if (!phrase.followsLost) return null
  return (
    <Notice tone="danger" role="alert">
      These are new words, not the ones that you were shown before. Start on a fresh sheet, and do not mix the two.
    </Notice>
  )
}
