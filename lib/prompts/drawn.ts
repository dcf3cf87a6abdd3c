import type { Card } from '../card/model.ts'
import type { Review } from '../store/review.ts'

/**
 * The cards that this worker drew, by review. A page can rewrite a stored card and be gone before the owner reads it,
 * so one that asks for a passkey is shown only from here, and is drawn again after a restart.
 */
export const drawnCards = new Map<string, Card>()

export function trustedCard({ id, card, state }: Review): Card | undefined {
  return card?.needsPasskey && state === 'in_review' ? drawnCards.get(id) : card
}
