import type { BrowserContext, Locator, Page } from '@playwright/test'
import { restoreWindowSize } from './browser.ts'
import { type Card, type CardKind, describeWindows, reviewPages, type ShownCard, shownCards } from './card.ts'
import { applyAllowance, chooseAccounts, chooseFee, type FeeLevel, type SentEdit } from './controls.ts'
import { asOwner } from './owner.ts'
import { defaultTimeout, ignoreClosed, ignoring, until } from './wait.ts'

type TimeoutOption = { timeout?: number }
export type NextReviewOptions = TimeoutOption & { kind?: CardKind }

export type Review = {
  card: Card
  page: Page
  /**
   * Resolves once the wallet has decided, has handed the request to the account's device, or has withdrawn this card.
   * Only the requester gets the outcome. It fails for a watch-only account. On a connect card, `accounts` are the
   * addresses to tick, in the order in which the site gets them.
   */
  approve(options?: TimeoutOption & { accounts?: string[] }): Promise<void>
  /** Rejects the request, even while a device has it, or closes the card if it is a refusal. */
  reject(options?: TimeoutOption): Promise<void>
  /** Clicks "Review again" once this card is stale. `nextReview` then gives the new card. */
  again(options?: TimeoutOption): Promise<void>
  /** Chooses a level in the fee's editor. `nextReview` then gives the card with that fee. */
  editFee(level: FeeLevel, options?: TimeoutOption): Promise<void>
  /**
   * Types an amount in the card's units, such as '2.5', and applies it. `nextReview` then gives the new card. If the
   * card has several allowances, `call` is the number that it shows for the call, from 1.
   */
  lowerAllowance(amount: string, options?: TimeoutOption & { call?: number }): Promise<void>
}

const keyOf = ({ id, card }: ShownCard) => `${card.kind} ${id} ${card.reviewHash}`

/** Matches this card alone, so that a click cannot land on the one that follows it in the same window. */
function locate({ page, id, card }: ShownCard): Locator {
  const hash = card.reviewHash ? `[data-review-hash="${card.reviewHash}"]` : ''
  return page.locator(`[data-card="${card.kind}"][data-id=${JSON.stringify(id)}]${hash}`)
}

/** The screen that takes the place of an approved card while the account's device signs. */
async function findDeviceScreen(context: BrowserContext, { id }: ShownCard): Promise<Locator | undefined> {
  for (const page of reviewPages(context)) {
    const screen = page.locator(`[data-screen="device"][data-id=${JSON.stringify(id)}]`)
    if (await screen.count().catch(ignoreClosed)) return screen
  }
  return undefined
}

/** Clicks a control if it is there and ready. The short timeout is for a card that goes away meanwhile. */
async function tryClick(control: Locator): Promise<boolean | undefined> {
  async function click() {
    if ((await control.and(control.page().locator(':enabled:not([aria-disabled="true"])')).count()) === 0) return false
    await control.click({ timeout: 3000, noWaitAfter: true })
    return true
  }
  return click()
    .catch(ignoreClosed)
    .catch(ignoring(/Timeout \d+ms exceeded/))
}

/** `handBack` lets `nextReview` give this card once more. */
function toReview(context: BrowserContext, given: ShownCard, handBack: () => void): Review {
  const { card, page, id } = given
  const find = async () => (await shownCards(context)).find((shown) => keyOf(shown) === keyOf(given))

  /** A card that is off screen has not been withdrawn if it is queued behind another card or the unlock form. */
  async function isWithdrawn(): Promise<boolean> {
    if (card.kind === 'refusal') return true
    const successor = (await shownCards(context)).find((shown) => shown.id === id)
    if (successor) return keyOf(successor) !== keyOf(given)
    const queue = await asOwner(context, (call) => call('queue.view'))
    return !queue?.waiting.includes(id)
  }

  async function press(button: string, isDone: (shown: ShownCard) => boolean, { timeout }: TimeoutOption = {}) {
    const failure = (what: string) => async () => `${what} "${card.title}". ${await describeWindows(context)}`
    async function click() {
      const shown = await find()
      const onDevice = shown ? undefined : await findDeviceScreen(context, given)
      if (onDevice) return button === 'approve' || tryClick(onDevice.locator(`[data-${button}]`))
      if (!shown) return isWithdrawn()
      if (isDone(shown)) return true
      if (button === 'approve') {
        await locate(shown)
          .locator('[data-box-end]')
          .evaluateAll(([end]) => end?.scrollIntoView({ block: 'center' }))
          .catch(ignoreClosed)
        await tryClick(locate(shown).locator('[data-acknowledge]:not(:checked)'))
      }
      return tryClick(locate(shown).locator(`[data-${button}]`))
    }
    async function decided() {
      const shown = await find()
      if (shown) return isDone(shown)
      return button === 'approve' || !(await findDeviceScreen(context, given))
    }
    await until(click, failure(`Could not click ${button} on`), timeout)
    await until(decided, failure('The wallet did not finish with'), timeout)
  }

  /** Works on this card while it is open. An error names the card, and what was being done. */
  async function onOpenCard(what: string, work: (element: Locator) => Promise<void>) {
    try {
      const shown = await find()
      if (!shown || (shown.status ?? 'open') !== 'open')
        throw new Error(`It is not open. ${await describeWindows(context)}`)
      await work(locate(shown))
    } catch (cause) {
      throw new Error(`Could not ${what} on "${card.title}". ${(cause as Error).message}`, { cause })
    }
  }

  /** An edit that the wallet takes replaces this card. One that it turns down leaves the card as it was. */
  async function awaitEdit({ error, cancel }: SentEdit, timeout: number | undefined) {
    async function isReplaced() {
      const [cause] = (await error.allTextContents().catch(ignoreClosed)) ?? []
      if (cause === undefined) return !(await find())
      await tryClick(cancel)
      throw new Error(cause)
    }
    await until(isReplaced, async () => `The wallet did not finish. ${await describeWindows(context)}`, timeout)
  }

  return {
    card,
    page,
    async approve(options) {
      if (card.kind === 'refusal') throw new Error(`A refusal (${card.reason}) cannot be approved.`)
      if (given.signer === 'watch')
        throw new Error(`"${card.title}" cannot be approved, because its account is watch-only. Call reject() instead.`)
      const accounts = options?.accounts
      if (accounts !== undefined) {
        if (card.kind !== 'connect')
          throw new Error(`Only a connect card takes accounts, and "${card.title}" is not one.`)
        await onOpenCard('choose accounts', (element) => chooseAccounts(element, accounts))
      }
      await press('approve', ({ status }) => status === 'stale', options)
    },
    reject: (options) => press('reject', () => false, options),
    again: (options) => press('again', () => false, options),
    editFee: (level, { timeout } = {}) =>
      onOpenCard('edit the fee', async (element) => {
        const sent = await chooseFee(element, level)
        return sent ? awaitEdit(sent, timeout) : handBack()
      }),
    lowerAllowance: (amount, { call, timeout } = {}) =>
      onOpenCard('lower the allowance', async (element) =>
        awaitEdit(await applyAllowance(element, amount, call), timeout),
      ),
  }
}

export type Reviews = ReturnType<typeof watchReviews>

/** Watches the cards of one browser. `next` gives each only once, and none that the fixture has reserved for itself. */
export function watchReviews(context: BrowserContext) {
  const handedOut = new Set<string>()
  const reservedIds: Promise<string | undefined>[] = []
  const sized = new WeakSet<Page>()
  let closed = false
  context.once('close', () => {
    closed = true
  })

  async function reviewOf(shown: ShownCard): Promise<Review> {
    // A window is sized only once, so that it keeps a size that the test gives it.
    if (!sized.has(shown.page)) await restoreWindowSize(shown.page)
    sized.add(shown.page)
    return toReview(context, shown, () => handedOut.delete(keyOf(shown)))
  }

  async function next({ kind, timeout = defaultTimeout }: NextReviewOptions = {}): Promise<Review> {
    const isWanted = ({ card }: ShownCard) => (kind ? card.kind === kind : card.kind !== 'refusal')
    async function take() {
      if (closed) throw new Error('The browser closed while nextReview() was waiting.')
      const cards = await shownCards(context)
      // A card can be on screen before the fixture has been told its id.
      const reserved = await Promise.all(reservedIds)
      const shown = cards.find((each) => isWanted(each) && !handedOut.has(keyOf(each)) && !reserved.includes(each.id))
      if (shown) handedOut.add(keyOf(shown))
      return shown
    }
    const explain = async () =>
      `No new ${kind ?? 'review'} card within ${timeout} ms. ${await describeWindows(context)}`
    return reviewOf(await until(take, explain, timeout))
  }

  /** `request` asks for a review, and gives its id. */
  function reserve(request: () => Promise<string>): Promise<string> {
    const id = request()
    reservedIds.push(id.catch(() => undefined))
    return id
  }

  /** The card or the refusal of a reserved review, if it is on screen. */
  async function reserved(id: string): Promise<Review | undefined> {
    const shown = (await shownCards(context)).find((each) => each.id === id)
    return shown && reviewOf(shown)
  }

  return { next, reserve, reserved }
}
