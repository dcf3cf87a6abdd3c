import { useEffect, useRef, useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Reach } from '../../lib/portfolio/history/reach.ts'
import { describeError } from './use-action.ts'
import { useOwnerQuery } from './use-owner-query.ts'

export type HistoryState = {
  /** What earlier looks have read. It is absent only until the worker has answered. */
  reach: Reach | undefined
  /** Whether the first look, or one that the owner asked for, is under way. */
  isLooking: boolean
  /** Why the last look could not start. */
  error: string | undefined
  /** How many looks have ended, so that what builds on the logs can be read again after each. */
  looks: number
  lookFurther: () => void
}

const refreshMs = 30_000

/** Reads the account's new logs now, and on a timer while the page is visible. Use it only in a tab that shows them. */
export function useHistory({ chainId, account }: { chainId: number; account: Address }): HistoryState {
  const reach = useOwnerQuery('history.reach', { chainId, account })
  const [state, setState] = useState<Pick<HistoryState, 'isLooking' | 'error' | 'looks'>>({
    isLooking: true,
    error: undefined,
    looks: 0,
  })
  const further = useRef<() => void>(undefined)

  useEffect(() => {
    let isWanted = true
    let asked = 0
    async function look(isAsked: boolean, goesFurther = false) {
      if (isAsked && asked > 0) return
      asked += Number(isAsked)
      if (isAsked) setState((old) => ({ ...old, isLooking: true, error: undefined }))
      const error = await callOwner('history.look', { chainId, account, goesFurther }).then(
        () => undefined,
        describeError,
      )
      asked -= Number(isAsked)
      if (isWanted) setState(({ looks }) => ({ isLooking: asked > 0, error, looks: looks + 1 }))
    }
    further.current = () => look(true, true)
    look(true)
    const timer = setInterval(() => document.hidden || look(false), refreshMs)
    return () => {
      isWanted = false
      clearInterval(timer)
    }
  }, [chainId, account])

  return { ...state, reach: reach.state === 'ready' ? reach.data : undefined, lookFurther: () => further.current?.() }
}
