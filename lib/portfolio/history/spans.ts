/** A range of blocks, both ends included. Lists of them are newest first, and no two in a list touch. */
export type Span = [from: number, to: number]

export function joined(...lists: Span[][]): Span[] {
  const spans: Span[] = []
  for (const [from, to] of lists.flat().sort((a, b) => b[1] - a[1])) {
    const last = spans.at(-1)
    if (last && to + 1 >= last[0]) last[0] = Math.min(last[0], from)
    else spans.push([from, to])
  }
  return spans
}

export const upTo = (spans: Span[], last: number): Span[] =>
  spans.filter(([from]) => from <= last).map(([from, to]) => [from, Math.min(to, last)])

/** The newest part of a range that the spans leave out. */
export function newestGap(spans: Span[], [first, last]: Span): Span | undefined {
  let to = last
  for (const span of upTo(spans, last)) {
    if (span[1] < to) return to < first ? undefined : [Math.max(first, span[1] + 1), to]
    to = span[0] - 1
  }
  return to < first ? undefined : [first, to]
}
