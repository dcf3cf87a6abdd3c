import { type ReactNode, useState } from 'react'
import { Ready } from './ready.tsx'

/** It is stored, so that the last screen is still shown if the page is reloaded or the wallet locks before it is read. */
const unfinishedKey = 'unfinished first run'

/** Call before the wallet exists, because the page turns to the unlocked wallet as soon as it does. */
export const beginFirstRun = () => localStorage.setItem(unfinishedKey, 'true')

/** Puts the first run's last screen before its children. A wallet that was set up by other means skips it. */
export function FirstRun({ children }: { children: ReactNode }) {
  const [isUnfinished, setIsUnfinished] = useState(() => localStorage.getItem(unfinishedKey) !== null)
  function finish() {
    localStorage.removeItem(unfinishedKey)
    setIsUnfinished(false)
  }
  return isUnfinished ? <Ready onDone={finish} /> : children
}
