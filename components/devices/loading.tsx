import { type ReactNode, Suspense } from 'react'
import { ErrorBoundary } from '../ui/error-boundary.tsx'
import { Spinner } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import './devices.css'

/** Holds the place of a device's code while it loads. If that code fails, the buttons around it still work. */
export function LoadingDevice({ children }: { children: ReactNode }) {
  const loading = (
    <div className="device-loading" role="status" aria-label="Loading">
      <Spinner />
    </div>
  )
  return (
    <ErrorBoundary
      fallback={
        <ErrorNotice error="Countersign could not start its code for this device. Close this, and try again." />
      }
    >
      <Suspense fallback={loading}>{children}</Suspense>
    </ErrorBoundary>
  )
}
