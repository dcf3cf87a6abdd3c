import { useLayoutEffect, useState } from 'react'
import { watchOwner } from '../../lib/api/owner/client.ts'
import type { OwnerMessage, OwnerParams, OwnerResult } from '../../lib/api/owner/dispatch.ts'

export type Query<Data> =
  { state: 'loading' } | { state: 'failed'; error: string; retry: () => void } | { state: 'ready'; data: Data }

/** Sends the worker a read-only message, and renders again whenever its answer changes. */
export function useOwnerQuery<Type extends OwnerMessage>(
  type: Type,
  params: OwnerParams<Type>,
): Query<OwnerResult<Type>> {
  // Callers pass a new params object at each render, so the query is compared as JSON.
  const key = JSON.stringify([type, params])
  const [answer, setAnswer] = useState<{ key: string; query: Query<OwnerResult<Type>> }>()

  // A layout effect sends the query at once. An ordinary effect would wait until a frame had been painted.
  useLayoutEffect(() => {
    const message: [Type, OwnerParams<Type>] = JSON.parse(key)
    const watch = watchOwner(...message, (reply) => {
      const query: Query<OwnerResult<Type>> =
        'error' in reply
          ? { state: 'failed', error: reply.error.message, retry: watch.askAgain }
          : { state: 'ready', data: reply.result }
      setAnswer({ key, query })
    })
    return watch.stop
  }, [key])

  return answer?.key === key ? answer.query : { state: 'loading' }
}
