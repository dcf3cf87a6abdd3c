import { useLayoutEffect, useState } from 'react'
import { flushSync } from 'react-dom'

const armingMs = 500

/**
 * True once `subject` has not changed for half a second. The wait starts again whenever the window gains focus.
 * Without it, a site could time its request so that a click meant for the site lands on the wallet's button.
 */
export function useArmed(subject: string): boolean {
  const [armedFor, setArmedFor] = useState<string>()

  useLayoutEffect(() => {
    const wait = () => setTimeout(() => setArmedFor(subject), armingMs)
    let timer = wait()
    function restart() {
      clearTimeout(timer)
      timer = wait()
      // React could put this render off, and the button must be disabled before the click that focused the window.
      flushSync(() => setArmedFor(undefined))
    }
    window.addEventListener('focus', restart)
    document.addEventListener('visibilitychange', restart)
    return () => {
      clearTimeout(timer)
      setArmedFor(undefined)
      window.removeEventListener('focus', restart)
      document.removeEventListener('visibilitychange', restart)
    }
  }, [subject])

  // Comparing during the render disarms the button in the same frame that shows a new subject.
  return armedFor === subject
}
