import { Refusal } from '../../core/action/refusal.ts'
import { type BoundAction, executionIn, isBound, type Review } from '../../storage/review.ts'

// A requester may ask that all of its calls be made or none (EIP-5792), which takes a single transaction.

export const mustBeAtomic = ({ subject }: Pick<Review, 'subject'>) =>
  subject.kind === 'action' && subject.draft?.isAtomic

/** Whether the review's calls are made all together or not at all. */
export function isAtomic({ subject }: Review): boolean {
  const isGuarded =
    subject.kind === 'action' && isBound(subject) && subject.guard && executionIn({ subject }).kind === 'guarded'
  return Boolean(isGuarded || mustBeAtomic({ subject }))
}

/** The guard may be removed while a request waits, so this is asked each time that the request is bound. */
export function requireAtomicity(subject: BoundAction): void {
  if (!mustBeAtomic({ subject }) || executionIn({ subject }).sent.length === 1) return
  const message = 'These calls must be made all together, and the guard is now off for this account.'
  throw new Refusal('GUARD_UNAVAILABLE', message)
}
