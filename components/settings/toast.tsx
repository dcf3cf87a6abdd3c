import { createContext, type ReactNode, useContext, useEffect, useState } from 'react'
import { Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'

type Toast = { text: string; tone: 'good' | 'danger' }

const ToastContext = createContext<((toast?: Toast) => void) | undefined>(undefined)

/** Returns a function that shows a toast, or hides it. */
export function useToast() {
  const show = useContext(ToastContext)
  if (!show) throw new Error('useToast needs a ToastHost above it.')
  return show
}

const toastMs = { good: 8000, danger: 30_000 }

/** Focuses the heading if a change removes the focused button, so that a keyboard user stays in this section. */
function restoreLostFocus(): () => void {
  function refocus() {
    if (document.activeElement === document.body) document.querySelector('h1')?.focus({ preventScroll: true })
  }
  const observer = new MutationObserver(refocus)
  observer.observe(document.body, { childList: true, subtree: true })
  refocus()
  return () => observer.disconnect()
}

/** It is above the sections and the lock, so that work that outlasts its dialog can still say how it ended. */
export function ToastHost({ children }: { children: ReactNode }) {
  const [toast, setToast] = useState<Toast>()
  useEffect(() => {
    const timer = toast && setTimeout(() => setToast(undefined), toastMs[toast.tone])
    return () => clearTimeout(timer)
  }, [toast])
  useEffect(() => toast && restoreLostFocus(), [toast])

  return (
    <ToastContext value={setToast}>
      {children}
      <div className="toast" role="status">
        {toast && (
          <Notice tone={toast.tone} role={toast.tone === 'danger' ? 'alert' : undefined}>
            <UntrustedText text={toast.text} />
          </Notice>
        )}
      </div>
    </ToastContext>
  )
}
