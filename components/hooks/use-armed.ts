import { useLayoutEffect, useState } from 'preact/hooks'

const armingMs = 500

/**
 * True once `subject` has stood unchanged for a moment, counted anew whenever the window comes forward. A page
 * can time its request so that a click meant for it lands here.
 */
export function useArmed(subject: string): boolean {
  const [armedFor, setArmedFor] = useState<string>()

  useLayoutEffect(() => {
    const wait = () => setTimeout(() => setArmedFor(subject), armingMs)
    let timer = wait()
    function restart() {
      clearTimeout(timer)
      timer = wait()
      // Drawn in a microtask, and so before the click that brought the window forward.
      setArmedFor(undefined)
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

  return armedFor === subject
}
