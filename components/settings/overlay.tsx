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

/** Holds what lies over a section: one dialog, or one line that confirms a change. */
export function OverlayHost({ children }: { children: ComponentChildren }) {
  const [shown, setShown] = useState<{ dialog?: ComponentChildren; done?: string }>({})
  const [overlay] = useState<Overlay>({ open: (dialog) => setShown({ dialog }), close: (done) => setShown({ done }) })
  useEffect(() => {
    const timer = shown.done ? setTimeout(() => setShown({}), toastMs) : undefined
    return () => clearTimeout(timer)
  }, [shown])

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
