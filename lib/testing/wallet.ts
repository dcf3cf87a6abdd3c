import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { BrowserContext } from '@playwright/test'
import { extensionId } from '../cli/extension.ts'
import { addAccount, type NewAccount, switchAccount } from './accounts.ts'
import { launchBrowser, stopWorker } from './browser.ts'
import { type DecoderFiles, exportJournal, importDecoders, openProposal } from './operations.ts'
import { asOwner, extensionUrl, type OwnerCall } from './owner.ts'
import { type NextReviewOptions, type Review, watchReviews } from './review.ts'
import { type AddressEntry, checkOptions, setUp, type WalletOptions } from './setup.ts'
import { turnOnGuard } from './turn-on-guard.ts'

export type Wallet = {
  /** The browser context, which each `restart` replaces. */
  readonly context: BrowserContext
  /** The selected account, with its checksum. It follows `switchAccount` and `addAccount`. */
  readonly address: `0x${string}`
  readonly extensionId: string
  readonly password: string
  /** The browser's profile folder, to pass to `countersign bridge install --profile`. */
  readonly profileDir: string
  /** Waits for a card that no earlier call has returned. Refusals are skipped unless `kind` asks for one. */
  nextReview(options?: NextReviewOptions): Promise<Review>
  /** Opens the inbox proposal with this hash, or else the oldest. `nextReview` then gives its card. */
  openProposal(hash?: string): Promise<void>
  setPolicy(policy: object): Promise<void>
  teach(files: DecoderFiles): Promise<void>
  addAddress(entry: AddressEntry): Promise<void>
  /** Selects the account at this index of the phrase, in the wallet and for every connected site. Gives its address. */
  switchAccount(index: number): Promise<`0x${string}`>
  /** Adds the account unless the wallet has it, selects it as `switchAccount` does, and resolves to its address. */
  addAccount(account: NewAccount): Promise<`0x${string}`>
  /** Turns the guard on for the selected account and chain, and resolves once it is on. Call `deployGuard` first. */
  guard(): Promise<void>
  lock(): Promise<void>
  unlock(): Promise<void>
  /** Call after reverting a local chain. */
  reset(): Promise<void>
  /** The journal's export, as JSON Lines. */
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
  const { password = 'countersign testing', launchOptions, viewport } = options
  const headless = options.headless ?? launchOptions?.headless ?? true
  const profileDir = options.profileDir ?? (await mkdtemp(join(tmpdir(), 'countersign-')))
  const launch = () => launchBrowser(profileDir, { ...launchOptions, headless }, viewport)
  async function discardProfile() {
    if (options.profileDir === undefined) await rm(profileDir, { recursive: true, force: true, maxRetries: 5 })
  }

  let context = await launch().catch(async (error) => {
    await discardProfile()
    throw error
  })
  let reviews = watchReviews(context)
  async function send(type: string, params?: object, passwordIfNeeded?: string) {
    await asOwner(context, (call) => call(type, params, passwordIfNeeded))
  }
  let address: Wallet['address']
  async function select(choose: (call: OwnerCall) => Promise<Wallet['address']>) {
    address = await asOwner(context, choose)
    return address
  }

  const wallet: Wallet = {
    get address() {
      return address
    },
    get context() {
      return context
    },
    extensionId: extensionId(),
    password,
    profileDir,
    nextReview: (wanted) => reviews.next(wanted),
    openProposal: (hash) => asOwner(context, (call) => openProposal(call, hash)),
    setPolicy: (policy) => send('policy.set', { policy }, password),
    teach: (files) => asOwner(context, (call) => importDecoders(call, files, password)),
    addAddress: (entry) => send('book.add', { entries: [entry] }, password),
    switchAccount: (index) => select((call) => switchAccount(call, index)),
    addAccount: (account) => select((call) => addAccount(call, account)),
    guard: () => asOwner(context, (call) => turnOnGuard(context, call, reviews)),
    lock: () => send('vault.lock'),
    unlock: () => send('vault.unlock', { password }),
    reset: () => send('activity.reset', {}, password),
    journal: () => asOwner(context, (call) => exportJournal(call, password)),
    stopWorker: () => stopWorker(context),
    async restart({ unlock = true } = {}) {
      await context.close()
      context = await launch()
      reviews = watchReviews(context)
      // Sending either message waits for the extension to load. A page opened before that would get no provider.
      await (unlock ? wallet.unlock() : send('vault.status'))
    },
    async close() {
      await context.close()
      await discardProfile()
    },
  }

  try {
    await select(async (call) => {
      await setUp(call, options, password)
      return (await call('accounts.list')).selected
    })
    await closeOnboarding(context)
    return wallet
  } catch (error) {
    await wallet.close()
    throw error
  }
}
