import { useLayoutEffect, useState } from 'preact/hooks'
import type { Address } from 'viem'
import { callOwner } from '../../lib/owner/client.ts'
import type { OwnerResult } from '../../lib/owner/dispatch.ts'
import { describeError } from '../hooks/use-action.ts'
import { type Query, useOwnerQuery } from '../hooks/use-owner-query.ts'

export type Scope = { chainId: number; account: Address }

const refreshMs = 15_000

/**
 * An answer that costs RPC calls. Unlike `useOwnerQuery`, it does not ask at every change in the wallet: only
 * at those that can alter the answer, and on a slow timer while the page is visible.
 */
export function useChainQuery<Type extends 'assets.balances' | 'allowances.list'>(
  type: Type,
  { chainId, account }: Scope,
): Query<OwnerResult<Type>> {
  const stampQuery = useOwnerQuery('assets.stamp', { chainId, account })
  const stamp = stampQuery.state === 'ready' ? stampQuery.data : undefined
  const question = `${type} ${chainId} ${account}`
  const [answer, setAnswer] = useState<{ question: string; query: Query<OwnerResult<Type>> }>()

  useLayoutEffect(() => {
    if (stamp === undefined) return
    let isWanted = true
    let isAsking = false

    async function ask() {
      if (isAsking) return
      isAsking = true
      const query = await callOwner<Type>(type, { chainId, account }).then(
        (data) => ({ state: 'ready', data }) as const,
        (error) => ({ state: 'failed', error: describeError(error), retry }) as const,
      )
      isAsking = false
      if (isWanted) setAnswer({ question, query })
    }
    function retry() {
      setAnswer(undefined)
      ask()
    }

    ask()
    const timer = setInterval(() => document.hidden || ask(), refreshMs)
    return () => {
      isWanted = false
      clearInterval(timer)
    }
  }, [type, chainId, account, question, stamp])

  if (stampQuery.state === 'failed') return stampQuery
  return answer?.question === question ? answer.query : { state: 'loading' }
}
