/** `Map.groupBy`, which the Node that runs the tests lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key) ?? []
    groups.set(key, group)
    group.push(item)
  }
  return groups
}

/** Of several items with one key, the first is kept. */
export const distinct = <Item>(items: Item[], keyOf: (item: Item) => unknown): Item[] =>
  [...groupBy(items, keyOf).values()].flatMap((group) => group.slice(0, 1))

/** The first of each group, then the second of each, and so on, so that a large group cannot crowd out the others. */
export function inTurns<Item>(items: Item[], groupOf: (item: Item) => unknown): Item[] {
  const ranked = [...groupBy(items, groupOf).values()].flatMap((group) => [...group.entries()])
  return ranked.sort(([a], [b]) => a - b).map(([, item]) => item)
}
