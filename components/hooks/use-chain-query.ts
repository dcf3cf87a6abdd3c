import { useLayoutEffect, useState } from 'react'
import type { Address } from 'viem'
import { callOwner, watchOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { describeError } from './use-action.ts'
import type { Query } from './use-owner-query.ts'

export type Scope = { chainId: number; account: Address }

const refreshMs = 15_000

type ChainMessage = 'assets.balances' | 'guard.status' | 'nfts.list'

/**
 * Follows a query that costs RPC calls, and returns a function that stops. `watchOwner` asks again after every change
 * in the wallet. This asks again only after a change that can affect the answer (the worker's stamp changes), and on a
 * timer while the page is visible, at those refreshes that `isDue` picks.
 */
export function watchChain<Type extends ChainMessage>(
  type: Type,
  scope: Scope,
  listener: (query: Query<OwnerResult<Type>>) => void,
  isDue: (refresh: number) => boolean = () => true,
): () => void {
  let stamp: string | undefined
  /** The question under way. An answer to any other is out of date. */
  let asking: Promise<unknown> | undefined
  let refreshes = 0

  async function ask() {
    const answer = callOwner<Type>(type, scope).then(
      (data) => ({ state: 'ready', data }) as const,
      (error) => ({ state: 'failed', error: describeError(error), retry }) as const,
    )
    asking = answer
    const query = await answer
    if (asking !== answer) return
    asking = undefined
    listener(query)
  }
  function retry() {
    listener({ state: 'loading' })
    if (!asking) ask()
  }

  const watch = watchOwner(type === 'nfts.list' ? 'nfts.stamp' : 'assets.stamp', scope, (reply) => {
    if ('error' in reply) {
      stamp = asking = undefined
      listener({ state: 'failed', error: reply.error.message, retry: watch.askAgain })
    } else if (reply.result !== stamp) {
      stamp = reply.result
      ask()
    }
  })
  const timer = setInterval(() => {
    if (isDue(++refreshes) && stamp !== undefined && !asking && !document.hidden) ask()
  }, refreshMs)
  return () => {
    asking = undefined
    watch.stop()
    clearInterval(timer)
  }
}

export function useChainQuery<Type extends ChainMessage>(
  type: Type,
  { chainId, account }: Scope,
  isShown = true,
): Query<OwnerResult<Type>> {
  const key = `${type} ${chainId} ${account}`
  const [answer, setAnswer] = useState<{ key: string; query: Query<OwnerResult<Type>> }>()
  useLayoutEffect(() => {
    if (isShown) return watchChain(type, { chainId, account }, (query) => setAnswer({ key, query }))
    return undefined
  }, [type, chainId, account, key, isShown])
  return answer?.key === key ? answer.query : { state: 'loading' }
}
