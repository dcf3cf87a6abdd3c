export type CardKind = 'connect' | 'pair' | 'chain' | 'asset' | 'action' | 'message' | 'refusal'

/** What the window shows, as text. */
export type Card = {
  kind: CardKind
  title: string
  reviewHash?: string
  /** The reason code of a refusal, or of a review that is stale. */
  reason?: string
  /** Folded rows too. `value` is the value's text, followed by its remarks. */
  rows: { label: string; value: string }[]
  /** The highlighted differences from the last card. */
  changes: { label: string; before: string; after: string }[]
  warnings: string[]
}

export type Drawn = { id: string; status?: string; card: Card }

/** Runs in the window, so it can use nothing from outside itself. */
export function readWindow(): { cards: Drawn[]; screen?: string } {
  const all = (root: ParentNode, selector: string) => [...root.querySelectorAll<HTMLElement>(selector)]
  const texts = (root: ParentNode, selector: string) => all(root, selector).map((node) => node.textContent.trim())
  const text = (root: ParentNode, selector: string) => texts(root, selector)[0] ?? ''

  const cards = all(document, '[data-card]').map((root) => {
    const { card: kind, id = '', status, reviewHash, reason } = root.dataset
    const card = {
      kind: kind as CardKind,
      title: text(root, 'h1'),
      ...(reviewHash && { reviewHash }),
      ...(reason && { reason }),
      rows: all(root, '[data-row]').map((row) => ({
        label: text(row, '[data-label]'),
        value: [text(row, '[data-value]'), ...texts(row, '[data-remark]')].join(' '),
      })),
      changes: all(root, '[data-change]').map((change) => ({
        label: text(change, '[data-label]'),
        before: text(change, '[data-before]'),
        after: text(change, '[data-after]'),
      })),
      warnings: texts(root, '[data-warning]'),
    }
    return { id, status, card }
  })
  return { cards, screen: all(document, '[data-screen]')[0]?.dataset.screen }
}
