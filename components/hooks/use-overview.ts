import { useLayoutEffect, useMemo, useRef, useState } from 'react'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { type ChainWorth, withWorth } from '../../lib/portfolio/overview.ts'
import type { Snapshot } from '../../lib/portfolio/snapshot.ts'
import { type Scope, watchChain } from './use-chain-query.ts'
import { type Query, useOwnerQuery } from './use-owner-query.ts'

export type BalancesQuery = Query<OwnerResult<'assets.balances'>>

export type Overview = {
  /** The chains that are shown, in the owner's order. */
  chains: ChainWorth[]
  /** What the chain's RPCs say now. It is never a cached answer. */
  balancesOn(chainId: number): BalancesQuery
  arePricesOn: boolean
}

/** `last` outlives a refresh that fails. */
type Answers = Record<string, { query: BalancesQuery; last?: Snapshot }>

const loading = { state: 'loading' } as const
/** A chain that is not selected is read at every fourth refresh, which is once a minute. */
const slowerBy = 4

/** One account's balances on every chain: at first those that were last known, and then each chain's as it answers. */
export function useOverview(allChains: Chain[], { chainId: selected, account }: Scope): Overview {
  const lastKnown = useOwnerQuery('overview.lastKnown', { account })
  const known = lastKnown.state === 'ready' ? lastKnown.data : undefined
  const shown = useMemo(
    () => allChains.filter(({ id }) => known?.allChains || id === selected),
    [allChains, known, selected],
  )
  const [answers, setAnswers] = useState<Answers>({})
  const selectedNow = useRef(selected)
  selectedNow.current = selected
  // No RPC is asked until it is known which chains the owner lets the popup read.
  const ids = JSON.stringify(lastKnown.state === 'loading' ? [] : shown.map(({ id }) => id))

  useLayoutEffect(() => {
    const stops = (JSON.parse(ids) as number[]).map((chainId) => {
      const key = `${account} ${chainId}`
      const keep = (query: BalancesQuery) =>
        setAnswers((all) => ({ ...all, [key]: { query, last: query.state === 'ready' ? query.data : all[key]?.last } }))
      const isDue = (refresh: number) => chainId === selectedNow.current || refresh % slowerBy === 0
      return watchChain('assets.balances', { chainId, account }, keep, isDue)
    })
    return () => {
      for (const stop of stops) stop()
      // What is no longer refreshed must not pass for current when it is shown again.
      setAnswers((all) =>
        Object.fromEntries(Object.entries(all).map(([key, { last }]) => [key, { query: loading, last }])),
      )
    }
  }, [ids, account])

  return useMemo(() => {
    const arePricesOn = known?.prices ?? false
    const balancesOn = (chainId: number) => answers[`${account} ${chainId}`]?.query ?? loading
    const chains = shown.map((chain) => {
      const found = answers[`${account} ${chain.id}`]?.last ?? known?.snapshots[chain.id]
      const snapshot = found && !arePricesOn ? { ...found, prices: {} } : found
      return withWorth({ chain, state: balancesOn(chain.id).state, snapshot })
    })
    return { chains, balancesOn, arePricesOn }
  }, [shown, known, answers, account])
}
