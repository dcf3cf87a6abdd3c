import { createContext, type ReactNode, useContext, useLayoutEffect, useState } from 'react'
import { useToast } from './toast.tsx'

type Overlay = {
  open: (dialog: ReactNode) => void
  /** Closes the dialog if one is open, and shows `done` in a toast. */
  close: (done?: string) => void
}

const OverlayContext = createContext<Overlay | undefined>(undefined)

export function useOverlay(): Overlay {
  const overlay = useContext(OverlayContext)
  if (!overlay) throw new Error('useOverlay needs an OverlayHost above it.')
  return overlay
}

/** Shows either one dialog or one toast over a section of the settings. */
export function OverlayHost({ children }: { children: ReactNode }) {
  const [dialog, setDialog] = useState<ReactNode>()
  const showToast = useToast()
  const [overlay] = useState<Overlay>({
    open(opened) {
      setDialog(opened)
      showToast()
    },
    close(done) {
      setDialog(undefined)
      showToast(done ? { text: done, tone: 'good' } : undefined)
    },
  })
  // A toast is about the section that showed it.
  useLayoutEffect(() => () => showToast(), [showToast])
  return (
    <OverlayContext value={overlay}>
      {children}
      {dialog}
    </OverlayContext>
  )
}
