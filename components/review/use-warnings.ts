import type { Card, Warning } from '../../lib/core/card/model.ts'
import { loudestFirst } from '../../lib/core/card/warnings.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'

/** The parties that have no name, and that the card does not already warn of. */
function strangersOn({ rows }: Card) {
  const strangers = rows.flatMap(({ value, remarks = [] }) =>
    value.type === 'address' && !value.name && remarks.some(({ tone }) => tone === 'caution') ? [value.address] : [],
  )
  return [...new Set(strangers)]
}

/** The card's own warnings, with `ofPrices` and those that the accounts' logs give. No check can see those two. */
export function useWarnings(card: Card, ofPrices: Warning[]): Warning[] {
  const planted = useOwnerQuery('history.planted', { chainId: card.chainId, addresses: strangersOn(card) })
  return loudestFirst([...card.warnings, ...ofPrices, ...(planted.state === 'ready' ? planted.data : [])])
}
