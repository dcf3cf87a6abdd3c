import type { ReactNode } from 'react'
import type { Query } from '../hooks/use-owner-query.ts'
import { Button } from './button.tsx'
import { Spinner } from './icon.tsx'
import { ErrorNotice } from './notice.tsx'

/** Draws a query's loading and error states, and hands its data to `children`. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  if (query.state === 'ready') return children(query.data)
  if (query.state === 'loading') {
    return (
      <div className="loading" role="status" aria-label="Loading">
        <Spinner />
      </div>
    )
  }
  return (
    <div className="stack load-failed">
      <ErrorNotice error={query.error} />
      <Button onClick={query.retry}>Try again</Button>
    </div>
  )
}
