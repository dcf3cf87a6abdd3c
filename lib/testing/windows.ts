import type { BrowserContext, Page } from '@playwright/test'
import { type Drawn, readWindow } from './card.ts'
import { ignoreClosed } from './wait.ts'

export type Shown = Drawn & { page: Page }

async function readWindows(context: BrowserContext) {
  const pages = context.pages().filter((page) => /^chrome-extension:\/\/\w+\/review\.html/.test(page.url()))
  const read = async (page: Page) => ({ page, cards: [], ...(await page.evaluate(readWindow).catch(ignoreClosed)) })
  return Promise.all(pages.map(read))
}

/** Every card that is on screen now. */
export async function shownCards(context: BrowserContext): Promise<Shown[]> {
  return (await readWindows(context)).flatMap(({ page, cards }) => cards.map((drawn) => ({ ...drawn, page })))
}

function describeCard({ status, card: { kind, title, reason, rows } }: Drawn): string {
  const facts = [status, reason].filter(Boolean).join(', ')
  const summary = `the ${kind} card "${title}"${facts && ` (${facts})`}`
  return kind === 'refusal' ? [summary, ...rows.map(({ label, value }) => `${label}: ${value}`)].join(', ') : summary
}

/** A sentence for the message of a timeout. */
export async function describeWindows(context: BrowserContext): Promise<string> {
  const sights = (await readWindows(context)).flatMap(({ cards, screen }) =>
    cards.length > 0 ? cards.map(describeCard) : [screen ? `the ${screen} screen` : 'an empty window'],
  )
  return sights.length > 0 ? `The wallet shows ${sights.join(' and ')}.` : 'The wallet has no window open.'
}
