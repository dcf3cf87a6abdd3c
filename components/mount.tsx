import type { ReactNode } from 'react'
import { createRoot } from 'react-dom/client'
import { isWorkerOutdated } from '../lib/api/owner/client.ts'
import { reloadExtension } from '../lib/platform/runtime.ts'
import { Button } from './ui/button.tsx'
import { ErrorBoundary } from './ui/error-boundary.tsx'
import { ErrorNotice, Notice } from './ui/notice.tsx'
import './ui/tokens.css'
import './ui/base.css'
import './ui/controls.css'
import './values/values.css'

/** Replaces the whole page after an error, so that part of an old card is never shown above a new card's button. */
const failed = (
  <main className="load-failed">
    <ErrorNotice error="Countersign could not draw this page. Close it, and open it again." />
  </main>
)

function FinishUpdate() {
  return (
    <main className="load-failed">
      <Notice tone="caution" role="alert">
        Countersign was updated, but the browser is still running its old version. Reload it to finish the update. Your
        wallet will lock, and nothing in it is lost.
      </Notice>
      <Button look="primary" onClick={reloadExtension}>
        Reload Countersign
      </Button>
    </main>
  )
}

export function mount(page: ReactNode) {
  const root = createRoot(document.body.appendChild(document.createElement('div')))
  root.render(<ErrorBoundary fallback={failed}>{page}</ErrorBoundary>)
  void isWorkerOutdated().then((isOutdated) => isOutdated && root.render(<FinishUpdate />))
}
