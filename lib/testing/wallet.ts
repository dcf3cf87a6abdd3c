import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { BrowserContext } from '@playwright/test'
import { extensionId } from '../cli/extension.ts'
import { launchBrowser, stopWorker } from './browser.ts'
import { exportJournal, openProposal, switchAccount, type Teaching, teach } from './operations.ts'
import { asOwner, extensionUrl } from './owner.ts'
import { type NextReviewOptions, type Review, watchReviews } from './review.ts'
import { type AddressEntry, checkOptions, setUp, type WalletOptions } from './setup.ts'

export type Wallet = {
  /** A new one after each `restart`. */
  readonly context: BrowserContext
  readonly extensionId: string
  readonly password: string
  /** For `countersign bridge install --profile`. */
  readonly profileDir: string
  /** The next card that is drawn, each once. Passes over refusals unless `kind` asks for one. */
  nextReview(options?: NextReviewOptions): Promise<Review>
  /** Opens that proposal of the inbox, or the oldest. `nextReview` then gives its card. */
  openProposal(hash?: string): Promise<void>
  setPolicy(policy: object): Promise<void>
  teach(teaching: Teaching): Promise<void>
  addAddress(entry: AddressEntry): Promise<void>
  /** Selects that account of the phrase, for every connected site too. */
  switchAccount(index: number): Promise<void>
  lock(): Promise<void>
  unlock(): Promise<void>
  /** Call after reverting a local chain. */
  reset(): Promise<void>
  /** The export: JSON Lines. */
  journal(): Promise<string>
  stopWorker(): Promise<void>
  /** Restarts the browser on the same profile. */
  restart(options?: { unlock?: boolean }): Promise<void>
  close(): Promise<void>
}

async function closeOnboarding(context: BrowserContext) {
  const tabs = context.pages().filter((page) => page.url().startsWith(extensionUrl('options.html')))
  // Onboarding can take over the first tab, and a browser with a display quits when its last tab closes.
  if (tabs.length === context.pages().length) await context.newPage()
  await Promise.all(tabs.map((tab) => tab.close()))
}

/** Starts Chromium with the built extension, and sets up an unlocked wallet. */
export async function launchWallet(options: WalletOptions = {}): Promise<Wallet> {
  checkOptions(options)
  const { password = 'countersign testing', launchOptions } = options
  const headless = options.headless ?? launchOptions?.headless ?? true
  const profileDir = options.profileDir ?? (await mkdtemp(join(tmpdir(), 'countersign-')))
  const launch = () => launchBrowser(profileDir, { ...launchOptions, headless })
  async function discardProfile() {
    if (options.profileDir === undefined) await rm(profileDir, { recursive: true, force: true, maxRetries: 5 })
  }

  let context = await launch().catch(async (error) => {
    await discardProfile()
    throw error
  })
  let reviews = watchReviews(context)
  async function tell(type: string, params?: object, authority?: string) {
    await asOwner(context, (call) => call(type, params, authority))
  }

  const wallet: Wallet = {
    get context() {
      return context
    },
    extensionId: extensionId(),
    password,
    profileDir,
    nextReview: (wanted) => reviews(wanted),
    openProposal: (hash) => asOwner(context, (call) => openProposal(call, hash)),
    setPolicy: (policy) => tell('policy.set', { policy }, password),
    teach: (teaching) => asOwner(context, (call) => teach(call, teaching, password)),
    addAddress: (entry) => tell('book.add', { entries: [entry] }, password),
    switchAccount: (index) => asOwner(context, (call) => switchAccount(call, index)),
    lock: () => tell('vault.lock'),
    unlock: () => tell('vault.unlock', { password }),
    reset: () => tell('activity.reset', {}, password),
    journal: () => asOwner(context, (call) => exportJournal(call, password)),
    stopWorker: () => stopWorker(context),
    async restart({ unlock = true } = {}) {
      await context.close()
      context = await launch()
      reviews = watchReviews(context)
      // Either message also waits for the extension, without which a new page would get no provider.
      await (unlock ? wallet.unlock() : tell('vault.status'))
    },
    async close() {
      await context.close()
      await discardProfile()
    },
  }

  try {
    await asOwner(context, (call) => setUp(call, options, password))
    await closeOnboarding(context)
    return wallet
  } catch (error) {
    await wallet.close()
    throw error
  }
}
