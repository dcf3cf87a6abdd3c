import type { BrowserContext, Locator, Page } from '@playwright/test'
import { type Card, type CardKind, describeWindows, reviewPages, type ShownCard, shownCards } from './card.ts'
import { asOwner } from './owner.ts'
import { defaultTimeout, ignoreClosed, ignoring, until } from './wait.ts'

type TimeoutOption = { timeout?: number }
export type NextReviewOptions = TimeoutOption & { kind?: CardKind }

export type Review = {
  card: Card
  page: Page
  /**
   * Resolves once the wallet has decided, has handed the request to the account's device, or has withdrawn this card.
   * Only the requester gets the outcome. It fails for a watch-only account.
   */
  approve(options?: TimeoutOption): Promise<void>
  /** Rejects the request, even while a device has it, or closes the card if it is a refusal. */
  reject(options?: TimeoutOption): Promise<void>
  /** Clicks "Review again" once this card is stale. `nextReview` then gives the new card. */
  again(options?: TimeoutOption): Promise<void>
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

function toReview(context: BrowserContext, given: ShownCard): Review {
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

  return {
    card,
    page,
    async approve(options) {
      if (card.kind === 'refusal') throw new Error(`A refusal (${card.reason}) cannot be approved.`)
      if (given.signer === 'watch')
        throw new Error(`"${card.title}" cannot be approved, because its account is watch-only. Call reject() instead.`)
      await press('approve', ({ status }) => status === 'stale', options)
    },
    reject: (options) => press('reject', () => false, options),
    again: (options) => press('again', () => false, options),
  }
}

export type Reviews = ReturnType<typeof watchReviews>

/** Watches the cards of one browser. `next` gives each only once, and none that the fixture has reserved for itself. */
export function watchReviews(context: BrowserContext) {
  const handedOut = new Set<string>()
  const reservedIds: Promise<string | undefined>[] = []
  let closed = false
  context.once('close', () => {
    closed = true
  })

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
    return toReview(context, await until(take, explain, timeout))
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
    return shown && toReview(context, shown)
  }

  return { next, reserve, reserved }
}
