import { useLayoutEffect, useState } from 'preact/hooks'
import { watchOwner } from '../../lib/owner/client.ts'
import type { OwnerMessage, OwnerParams, OwnerResult } from '../../lib/owner/dispatch.ts'

export type Query<Data> =
  { state: 'loading' } | { state: 'failed'; error: string; retry: () => void } | { state: 'ready'; data: Data }

/** The worker's answer to a message that changes nothing, kept up to date. */
export function useOwnerQuery<Type extends OwnerMessage>(
  type: Type,
  params: OwnerParams<Type>,
): Query<OwnerResult<Type>> {
  // Callers write their params in place, so the question is compared as text.
  const question = JSON.stringify([type, params])
  const [answer, setAnswer] = useState<{ question: string; query: Query<OwnerResult<Type>> }>()

  // An ordinary effect would wait for a frame to be painted before it asked.
  useLayoutEffect(() => {
    const asking: [Type, OwnerParams<Type>] = JSON.parse(question)
    const watch = watchOwner(...asking, (reply) => {
      const query: Query<OwnerResult<Type>> =
        'error' in reply
          ? { state: 'failed', error: reply.error.message, retry: watch.askAgain }
          : { state: 'ready', data: reply.result }
      setAnswer({ question, query })
    })
    return watch.stop
  }, [question])

  return answer?.question === question ? answer.query : { state: 'loading' }
}
