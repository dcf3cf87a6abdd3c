import type { Hex } from 'viem'
import type { Card } from '../core/card/model.ts'
import type { Review } from '../storage/review.ts'

// All that signing/ holds in memory, by review id. No page can write here, and a worker that restarts has none of it.

/** The reviews for which a step of the pipeline is running. */
export const running = new Set<string>()

/** The key that a passkey's answer opened, from the approval until the review is signed or refused. */
export const passkeyKeys = new Map<string, Hex>()

/** The reviews whose approval this worker has consumed. */
export const consumed = new Set<string>()

/** The cards that this worker drew. */
export const drawnCards = new Map<string, Card>()

/**
 * A script in a page of the extension could rewrite a stored card. A passkey is meant to hold even against such a
 * script, so a card that needs one is shown only as this worker drew it.
 */
export function trustedCard({ id, card, state }: Review): Card | undefined {
  return card?.needsPasskey && state === 'in_review' ? drawnCards.get(id) : card
}
