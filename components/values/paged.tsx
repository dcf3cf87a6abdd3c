import { type ReactNode, useState } from 'react'
import { formatAmount } from '../../lib/core/card/values.ts'
import { IconButton } from '../ui/button.tsx'

const pageSize = 25

type PagedProps<Item> = { items: Item[]; noun: string; children: (page: Item[]) => ReactNode }

/** Draws one page of a list at a time. Any page can be reached at once, by its number. */
function Paged<Item>({ items, noun, children }: PagedProps<Item>) {
  const [typed, setTyped] = useState('1')
  const pages = Math.ceil(items.length / pageSize)
  const page = Math.min(Math.max(Math.trunc(Number(typed)) || 1, 1), pages)
  const start = (page - 1) * pageSize
  const turnTo = (other: number) => ({ disabled: other < 1 || other > pages, onClick: () => setTyped(String(other)) })
  return (
    <div className="paged" data-paged>
      <div className="paged-bar">
        <span>
          {formatAmount(items.length)} {noun}
        </span>
        <span className="paged-turn">
          <IconButton icon="left" label={'Previous page'} {...turnTo(page - 1)} />
          <span aria-hidden>Page</span>
          <input
            type="number"
            min={1}
            max={pages}
            aria-label={`Page, of ${pages}`}
            value={typed}
            onChange={({ currentTarget }) => setTyped(currentTarget.value)}
            onBlur={() => setTyped(String(page))}
          />
          <span aria-hidden>of {formatAmount(pages)}</span>
          <IconButton icon="right" label={'Next page'} {...turnTo(page + 1)} />
        </span>
      </div>
      {children(items.slice(start, start + pageSize))}
    </div>
  )
}

const [keptFirst, keptLast] = [80, 20]

/** Draws a list whole, unless it is very long. Its ends then stay in view, since a card's own rows come first and last. */
export function PagedIfLong<Item>({ items, noun, children }: PagedProps<Item>) {
  if (items.length <= keptFirst + keptLast + 2 * pageSize) return children(items)
  return (
    <>
      {children(items.slice(0, keptFirst))}
      <Paged items={items.slice(keptFirst, -keptLast)} noun={`more ${noun}`}>
        {children}
      </Paged>
      {children(items.slice(-keptLast))}
    </>
  )
}
