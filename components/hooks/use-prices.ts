import { useLayoutEffect, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Asset } from '../../lib/core/action/asset.ts'
import type { Price } from '../../lib/portfolio/prices/dollars.ts'
import { useOwnerQuery } from './use-owner-query.ts'

export type PriceMap = ReadonlyMap<Asset, Price>

const none: PriceMap = new Map()
const refreshMs = 60_000

/** The price of each asset that has one. It is empty while loading, when prices are off, and when no RPC answers. */
export function usePrices(chainId: number | undefined, assets: Asset[]): PriceMap {
  const setting = useOwnerQuery('prices.isOn', {})
  const isOff = setting.state === 'ready' && !setting.data
  // Callers pass a new array at each render, so the request is compared as JSON.
  const key = JSON.stringify({ chainId, assets: [...new Set(assets)].sort() })
  const isWanted = !isOff && chainId !== undefined && assets.length > 0
  const [answer, setAnswer] = useState<{ key: string; prices: PriceMap }>()

  useLayoutEffect(() => {
    if (!isWanted) return
    let isCurrent = true
    async function ask() {
      const found = await callOwner('prices.get', JSON.parse(key)).catch(() => ({}))
      if (isCurrent) setAnswer({ key, prices: new Map(Object.entries(found) as [Asset, Price][]) })
    }
    ask()
    const timer = setInterval(() => document.hidden || ask(), refreshMs)
    return () => {
      isCurrent = false
      clearInterval(timer)
    }
  }, [key, isWanted])

  return isWanted && answer?.key === key ? answer.prices : none
}
