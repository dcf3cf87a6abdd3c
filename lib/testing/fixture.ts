import { writeFile } from 'node:fs/promises'
import { test as base, type TestInfo } from '@playwright/test'
import type { Card } from './card.ts'
import type { WalletOptions } from './setup.ts'
import { launchWallet, type Wallet } from './wallet.ts'
import { describeWindows, shownCards } from './windows.ts'

export type WalletFixtures = {
  walletOptions: WalletOptions
  /** For a project's own fixture to override, say with its node's port. Each key of `walletOptions` replaces one here. */
  walletDefaults: WalletOptions
  wallet: Wallet
}

function combine(...layers: WalletOptions[]): WalletOptions {
  const launches = layers.map(({ launchOptions }) => launchOptions)
  const args = launches.flatMap((launch) => launch?.args ?? [])
  return Object.assign({}, ...layers, { launchOptions: Object.assign({}, ...launches, { args }) })
}

/** Notes each card that the test is given, since its window is usually gone by the time the test fails. */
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
    async ({ headless, launchOptions, walletDefaults, walletOptions }, use, testInfo) => {
      const wallet = await launchWallet(
        combine({ launchOptions: { ...launchOptions, headless } }, walletDefaults, walletOptions),
      )
      const reviewed = recordCards(wallet)
      await use(wallet)
      try {
        if (testInfo.status === 'failed' || testInfo.status === 'timedOut')
          await attachEvidence(wallet, reviewed, testInfo)
        // Playwright reports this beside its own error, which cannot know about the wallet.
        if (testInfo.status === 'timedOut')
          throw new Error(`The test ran out of time. ${await describeWindows(wallet.context)}`)
      } finally {
        await wallet.close()
      }
    },
    // Its own allowance, so that starting the browser is not taken out of the test's.
    { timeout: 90_000 },
  ],
})
