import { type ComponentChildren, render } from 'preact'
import { useErrorBoundary } from 'preact/hooks'
import { ErrorNotice } from './ui/notice.tsx'
import './ui/tokens.css'
import './ui/base.css'
import './ui/controls.css'
import './values/values.css'

/** A page that failed half way through a change could show part of an old card above a new one's button. */
function WholeOrNothing({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary(console.error)
  if (error === undefined) return children
  return (
    <main className="load-failed">
      <ErrorNotice error="Countersign could not draw this page. Close it, and open it again." />
    </main>
  )
}

export function mount(page: ComponentChildren) {
  render(<WholeOrNothing>{page}</WholeOrNothing>, document.body.appendChild(document.createElement('div')))
}
