import { Fragment, type ReactNode } from 'react'

/** Renders a list whose items have no ids and are replaced all at once, so each item's index is its key. */
export function mapByIndex<Item>(items: Item[], render: (item: Item) => ReactNode): ReactNode {
  return items.map((item, index) => <Fragment key={index}>{render(item)}</Fragment>)
}
