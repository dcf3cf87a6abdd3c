import { useEffect } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'

/** Well under a minute, which is the shortest time to lock. */
const reportEveryMs = 10_000

/** Tells the worker that the owner is at work in this page, which postpones the auto-lock. */
export function useActivity(isUnlocked: boolean): void {
  useEffect(() => {
    if (!isUnlocked) return
    let reportedAt = -Infinity
    function report({ isTrusted, timeStamp }: Event) {
      if (!isTrusted || timeStamp - reportedAt < reportEveryMs) return
      reportedAt = timeStamp
      // It fails only if the wallet has just locked, and then the page is about to say so.
      callOwner('vault.touch', {}).catch(() => undefined)
    }
    const listening = new AbortController()
    for (const type of ['keydown', 'pointerdown', 'pointermove', 'wheel'])
      window.addEventListener(type, report, { capture: true, passive: true, signal: listening.signal })
    return () => listening.abort()
  }, [isUnlocked])
}
