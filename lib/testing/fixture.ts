import { writeFile } from 'node:fs/promises'
import { test as base, type TestInfo } from '@playwright/test'
import { type Card, describeWindows, shownCards } from './card.ts'
import type { WalletOptions } from './setup.ts'
import { launchWallet, type Wallet } from './wallet.ts'

export type WalletFixtures = {
  walletOptions: WalletOptions
  /** Defaults that a project's own fixture can override, such as its node's port. Keys of `walletOptions` win. */
  walletDefaults: WalletOptions
  wallet: Wallet
}

function combine(...layers: WalletOptions[]): WalletOptions {
  const launches = layers.map(({ launchOptions }) => launchOptions)
  const args = launches.flatMap((launch) => launch?.args ?? [])
  return Object.assign({}, ...layers, { launchOptions: Object.assign({}, ...launches, { args }) })
}

/** Records each card that the test receives, since its window is usually gone by the time the test fails. */
function recordCards(wallet: Wallet): Card[] {
  const cards: Card[] = []
  const { nextReview } = wallet
  wallet.nextReview = async (options) => {
    const review = await nextReview(options)
    cards.push(review.card)
    return review
  }
  return cards
}

async function attachEvidence(wallet: Wallet, reviewed: Card[], testInfo: TestInfo) {
  async function attach(name: string, file: string, text: string) {
    const path = testInfo.outputPath(file)
    await writeFile(path, text)
    await testInfo.attach(name, { path })
  }
  const onScreen = (await shownCards(wallet.context)).map(({ card }) => card)
  await attach('card', 'card.json', JSON.stringify({ reviewed, onScreen }, null, 2))
  const journal = await wallet.journal().catch((error) => `The journal could not be read. ${error}`)
  await attach('journal', 'journal.jsonl', journal)
}

export const test = base.extend<WalletFixtures>({
  walletOptions: [{}, { option: true }],
  walletDefaults: [{}, { option: true }],
  wallet: [
    async ({ headless, launchOptions, viewport, walletDefaults, walletOptions }, use, testInfo) => {
      const wallet = await launchWallet(
        combine({ launchOptions: { ...launchOptions, headless }, viewport }, walletDefaults, walletOptions),
      )
      const reviewed = recordCards(wallet)
      await use(wallet)
      try {
        if (testInfo.status === 'failed' || testInfo.status === 'timedOut')
          await attachEvidence(wallet, reviewed, testInfo)
        // Playwright's own timeout error cannot say what the wallet was showing, so this one is reported beside it.
        if (testInfo.status === 'timedOut')
          throw new Error(`The test ran out of time. ${await describeWindows(wallet.context)}`)
      } finally {
        await wallet.close()
      }
    },
    // The fixture has its own timeout, so that starting the browser does not count against the test's.
    { timeout: 90_000 },
  ],
})
