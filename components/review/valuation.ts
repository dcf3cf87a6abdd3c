import type { Card, Figure, Trade, Warning } from '../../lib/core/card/model.ts'
import { dollarValue, formatDollars, swapLoss } from '../../lib/portfolio/prices/dollars.ts'
import { usePrices } from '../hooks/use-prices.ts'

// Prices join a card only here, in the window. The worker has hashed and checked it without them.

export type Valuation = {
  chainId?: number
  /** A figure's dollar value and the feed that gives it, if it has one. */
  priceOf: (figure: Figure) => { dollars: string; feed: string } | undefined
}

/** `feeds` are those behind the dollar values. */
type CardValuation = Valuation & { feeds: string[]; warnings: Warning[] }

function figuresOf({ rows, trades = [] }: Card): Figure[] {
  const lines = rows.flatMap((row) => row.lines ?? [])
  return [
    ...lines.flatMap((line) => (line.kind === 'amount' ? line.figure : (line.share ?? []))),
    ...trades.flatMap(({ paid, got }) => [...paid, ...got]),
  ]
}

export function useValuation(card: Card): CardValuation {
  const figures = figuresOf(card)
  const prices = usePrices(
    card.chainId,
    figures.flatMap(({ asset }) => asset ?? []),
  )
  const worthOf = ({ amount, asset }: Figure) => dollarValue(amount.number, asset && prices.get(asset))

  function priceOf(figure: Figure) {
    const [value, price] = [worthOf(figure), figure.asset && prices.get(figure.asset)]
    return value === undefined || !price ? undefined : { dollars: formatDollars(value), feed: price.feed }
  }

  function lossWarnings({ paid, got }: Trade): Warning[] {
    const loss = swapLoss(paid.map(worthOf), got.map(worthOf))
    if (!loss) return []
    const [before, after] = [loss.paid, loss.received].map(formatDollars)
    const text = `This loses ${Math.floor(loss.bps / 100)}% of its value, by Chainlink's prices: ${before} goes out, and ${after} comes back.`
    return [{ text, tone: loss.isSevere ? 'danger' : 'caution' }]
  }

  return {
    chainId: card.chainId,
    priceOf,
    feeds: [...new Set(figures.flatMap((figure) => priceOf(figure)?.feed ?? []))],
    warnings: (card.trades ?? []).flatMap(lossWarnings),
  }
}
