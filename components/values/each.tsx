import { type ComponentChildren, Fragment } from 'preact'

/** Draws a list from the worker. It arrives whole and has no ids, so an item's place is its identity. */
export function each<Item>(items: Item[], draw: (item: Item) => ComponentChildren): ComponentChildren {
  return items.map((item, place) => <Fragment key={place}>{draw(item)}</Fragment>)
}
