import { type ComponentChildren, createContext } from 'preact'
import { useContext, useEffect, useState } from 'preact/hooks'
import { Notice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'

type Overlay = {
  open: (dialog: ComponentChildren) => void
  /** Closes the dialog if one is open, and says what was done. */
  close: (done?: string) => void
}

const OverlayContext = createContext<Overlay | undefined>(undefined)

export function useOverlay(): Overlay {
  const overlay = useContext(OverlayContext)
  if (!overlay) throw new Error('useOverlay needs an OverlayHost above it.')
  return overlay
}

const toastMs = 8000

/** A change can remove the button that led to it, and the keyboard would then start again from the top of the page. */
function catchLostFocus(): () => void {
  function refocus() {
    if (document.activeElement === document.body) document.querySelector('h1')?.focus({ preventScroll: true })
  }
  const observer = new MutationObserver(refocus)
  observer.observe(document.body, { childList: true, subtree: true })
  refocus()
  return () => observer.disconnect()
}

/** Holds what lies over a section: one dialog, or one line that confirms a change. */
export function OverlayHost({ children }: { children: ComponentChildren }) {
  const [shown, setShown] = useState<{ dialog?: ComponentChildren; done?: string }>({})
  const [overlay] = useState<Overlay>({ open: (dialog) => setShown({ dialog }), close: (done) => setShown({ done }) })
  useEffect(() => {
    const timer = shown.done ? setTimeout(() => setShown({}), toastMs) : undefined
    return () => clearTimeout(timer)
  }, [shown])
  useEffect(() => (shown.done ? catchLostFocus() : undefined), [shown])

  return (
    <OverlayContext value={overlay}>
      {children}
      {shown.dialog}
      <div className="toast" role="status">
        {shown.done && (
          <Notice tone="good">
            <Foreign text={shown.done} />
          </Notice>
        )}
      </div>
    </OverlayContext>
  )
}
