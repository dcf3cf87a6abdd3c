import type { BrowserContext, Page } from '@playwright/test'
import { ignoreClosed } from './wait.ts'

export type CardKind = 'connect' | 'pair' | 'chain' | 'asset' | 'action' | 'message' | 'refusal'

/** What the window shows, as text. */
export type Card = {
  kind: CardKind
  title: string
  reviewHash?: string
  /** The reason code of a refusal, or of a review that is stale. */
  reason?: string
  /** Includes folded rows. `value` is the value's text, followed by its remarks. */
  rows: { label: string; value: string }[]
  /** The highlighted differences from the last card. */
  changes: { label: string; before: string; after: string }[]
  warnings: string[]
}

type RenderedCard = { id: string; status?: string; signer?: string; card: Card }

/** Playwright serialises this function and runs it in the page, so it cannot use anything else from this module. */
function readWindow(): { cards: RenderedCard[]; screen?: string } {
  const all = (root: ParentNode, selector: string) => [...root.querySelectorAll<HTMLElement>(selector)]
  const texts = (root: ParentNode, selector: string) => all(root, selector).map((node) => node.textContent.trim())
  const text = (root: ParentNode, selector: string) => texts(root, selector)[0] ?? ''

  const cards = all(document, '[data-card]').map((root) => {
    const { card: kind, id = '', status, signer, reviewHash, reason } = root.dataset
    // The exact amounts and their parties are folded, and come first all the same.
    const card = {
      kind: kind as CardKind,
      title: text(root, 'h1'),
      ...(reviewHash && { reviewHash }),
      ...(reason && { reason }),
      rows: [...new Set([...all(root, '[data-exact] [data-row]'), ...all(root, '[data-row]')])].map((row) => ({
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
    return { id, status, signer, card }
  })
  return { cards, screen: all(document, '[data-screen]')[0]?.dataset.screen }
}

export type ShownCard = RenderedCard & { page: Page }

export const reviewPages = (context: BrowserContext) =>
  context.pages().filter((page) => /^chrome-extension:\/\/\w+\/review\.html/.test(page.url()))

async function readWindows(context: BrowserContext) {
  const read = async (page: Page) => ({ page, cards: [], ...(await page.evaluate(readWindow).catch(ignoreClosed)) })
  return Promise.all(reviewPages(context).map(read))
}

/** Every card that is on screen now. */
export async function shownCards(context: BrowserContext): Promise<ShownCard[]> {
  return (await readWindows(context)).flatMap(({ page, cards }) => cards.map((drawn) => ({ ...drawn, page })))
}

function describeCard({ status, card: { kind, title, reason, rows } }: RenderedCard): string {
  const facts = [status, reason].filter(Boolean).join(', ')
  const summary = `the ${kind} card "${title}"${facts && ` (${facts})`}`
  return kind === 'refusal' ? [summary, ...rows.map(({ label, value }) => `${label}: ${value}`)].join(', ') : summary
}

/** Says what the wallet is showing, for use in a timeout's error message. */
export async function describeWindows(context: BrowserContext): Promise<string> {
  const descriptions = (await readWindows(context)).flatMap(({ cards, screen }) =>
    cards.length > 0 ? cards.map(describeCard) : [screen ? `the ${screen} screen` : 'an empty window'],
  )
  return descriptions.length > 0 ? `The wallet shows ${descriptions.join(' and ')}.` : 'The wallet has no window open.'
}
