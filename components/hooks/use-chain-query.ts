import { useLayoutEffect, useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { describeError } from './use-action.ts'
import { type Query, useOwnerQuery } from './use-owner-query.ts'

export type Scope = { chainId: number; account: Address }

const refreshMs = 15_000

/**
 * A query that costs RPC calls. `useOwnerQuery` asks again after every change in the wallet. This asks again only
 * after a change that can affect the answer (the worker's `stamp` changes), and on a timer while the page is visible.
 */
export function useChainQuery<Type extends 'assets.balances' | 'allowances.list' | 'guard.status'>(
  type: Type,
  { chainId, account }: Scope,
  isShown = true,
): Query<OwnerResult<Type>> {
  const stampQuery = useOwnerQuery('assets.stamp', { chainId, account })
  const stamp = stampQuery.state === 'ready' ? stampQuery.data : undefined
  const key = `${type} ${chainId} ${account}`
  const [answer, setAnswer] = useState<{ key: string; query: Query<OwnerResult<Type>> }>()

  useLayoutEffect(() => {
    if (stamp === undefined || !isShown) return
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
      if (isWanted) setAnswer({ key, query })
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
  }, [type, chainId, account, key, stamp, isShown])

  if (stampQuery.state === 'failed') return stampQuery
  return answer?.key === key ? answer.query : { state: 'loading' }
}
