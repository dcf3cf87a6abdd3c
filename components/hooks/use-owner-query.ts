import { useEffect, useState } from 'react'
import { RpcError } from '../../lib/action/rpc-error.ts'
import { callOwner, onWalletChange } from '../../lib/owner/client.ts'
import type { OwnerMessage, OwnerParams, OwnerResult } from '../../lib/owner/dispatch.ts'
import { describeError } from './use-action.ts'

export type Query<Data> =
  { state: 'loading' } | { state: 'failed'; error: string; retry: () => void } | { state: 'ready'; data: Data }

const listeners = new Set<() => void>()
let disconnect: (() => void) | undefined

/** All the queries of a page share one port. */
function subscribe(listener: () => void) {
  listeners.add(listener)
  disconnect ??= onWalletChange(() => {
    for (const each of listeners) each()
  })
  return () => {
    listeners.delete(listener)
    if (listeners.size > 0) return
    disconnect?.()
    disconnect = undefined
  }
}

/** The worker's answer to a message that changes nothing, kept up to date. */
export function useOwnerQuery<Type extends OwnerMessage>(
  type: Type,
  params: OwnerParams<Type>,
): Query<OwnerResult<Type>> {
  // Callers write their params in place, so the question is compared as text.
  const question = JSON.stringify([type, params])
  const [answer, setAnswer] = useState<{ question: string; query: Query<OwnerResult<Type>> }>()

  useEffect(() => {
    const asking: [Type, OwnerParams<Type>] = JSON.parse(question)
    let asked = 0
    let shown = 0
    let hasData = false

    async function ask() {
      const turn = ++asked
      let query: Query<OwnerResult<Type>>
      try {
        query = { state: 'ready', data: await callOwner(...asking) }
      } catch (error) {
        // A worker that stopped has given no answer. The port reconnects, and that asks again.
        if (hasData && !(error instanceof RpcError)) return
        query = { state: 'failed', error: describeError(error), retry: ask }
      }
      if (turn < shown) return
      shown = turn
      hasData = query.state === 'ready'
      setAnswer({ question, query })
    }

    const unsubscribe = subscribe(ask)
    ask()
    return () => {
      shown = Number.POSITIVE_INFINITY
      unsubscribe()
    }
  }, [question])

  return answer?.question === question ? answer.query : { state: 'loading' }
}
