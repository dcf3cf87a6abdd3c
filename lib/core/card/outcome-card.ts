import type { Fate, NonceWinner } from '../action/fate.ts'
import type { Failure } from '../action/states.ts'
import type { RefusalCard } from './model.ts'

// The words for what became of a signed action, in Activity and in a notice.

type Wording = Pick<RefusalCard, 'title' | 'cause' | 'wayOut'>

/** What the transaction that took an action's nonce means for that action. */
export function describeWinner(winner: NonceWinner | undefined, fate: Fate): string {
  if (!winner && fate === 'unknown') {
    return 'A transaction used its nonce. No RPC could say which, so this may or may not have gone through.'
  }
  const rest = fate === 'partly' ? ' The batch was only partly done.' : ''
  if (!winner?.isSameCall) return `Another transaction took its nonce, so this call was not made.${rest}`
  if (winner.succeeded) return `It went through, once, as another transaction with the same nonce.${rest}`
  return winner.succeeded === false
    ? `Another transaction made the same call, and reverted. Only the network fee was paid.${rest}`
    : 'A transaction with the same call was mined, but no RPC could say whether it succeeded.'
}

/** For a speed-up or a cancellation that came second. `winner` is compared with the original. */
export function tooLate(winner: NonceWinner | undefined): Wording {
  if (winner?.isSameCall && winner.succeeded) {
    return {
      title: 'Too late: it went through',
      cause: `The original was mined first, as the transaction ${winner.hash}.`,
      wayOut: 'It cannot be undone. Do not send it again, unless you mean to do it twice.',
    }
  }
  if (winner?.isSameCall && winner.succeeded === false) {
    return {
      title: 'Too late: it was mined, and reverted',
      cause: `The original was mined first, as the transaction ${winner.hash}.`,
      wayOut: 'Only its network fee was paid. There is nothing left to replace.',
    }
  }
  return {
    title: 'Too late: another transaction came first',
    cause: 'Its nonce has been used.',
    wayOut: 'There is nothing left to replace. Activity says what became of it.',
  }
}

export function describeTooLate(winner: NonceWinner | undefined): string {
  const { title, cause } = tooLate(winner)
  return `${title}. ${cause}`
}

/** For an action that was reported as not sent. */
export const minedAfterAll: Wording = {
  title: 'This went through after all',
  cause: 'It had been given up as dropped, but someone kept it, and it has now been mined.',
  wayOut: 'Do not send it again, unless you mean to do it twice.',
}

const checkFirst = 'Check Activity before you ask again.'

/** How the RPCs took a transaction that is in none of their pools. */
export type Reception = 'unsent' | 'unanswered' | 'accepted'

const droppedTitles: Record<Reception, string> = {
  unsent: 'This was not sent',
  unanswered: 'This may not have been sent',
  accepted: 'This was dropped before it was mined',
}

export function failureWording(
  { reason, message, byGuard }: { reason: Failure; message: string; byGuard?: true },
  { fate, winner, reception }: { fate: Fate; winner?: NonceWinner; reception: Reception },
): Wording {
  switch (reason) {
    case 'REVERTED':
      return {
        title: byGuard ? 'The guard stopped this' : 'This was mined, and reverted',
        cause: message,
        wayOut: byGuard
          ? 'It was late, a price moved, or a contract acted otherwise than in the simulation. Ask again only if you trust it.'
          : 'A price may have moved, or a deadline passed, before it was mined. If you still want it, ask again.',
      }
    case 'PARTIAL':
      return {
        title: fate === 'no' ? 'This batch failed at its first call' : 'This batch stopped part of the way',
        cause: message,
        wayOut: `The calls that succeeded stand, with any allowance that they gave. ${fate === 'unknown' ? 'The last one that was sent may have been mined, or may still be. ' : ''}${checkFirst}`,
      }
    case 'REPLACED':
      return {
        title: 'Another transaction took its place',
        cause: describeWinner(winner, fate),
        wayOut: winner
          ? `That transaction was signed elsewhere with this account's key. ${checkFirst}`
          : 'Look the account up in a block explorer before you ask again.',
      }
    case 'DROPPED':
      return {
        title: droppedTitles[reception],
        cause: message,
        wayOut:
          fate === 'unknown'
            ? 'An RPC that saw it could still pass it on, until your next transaction is mined. To rule that out, cancel it in Activity.'
            : 'Nothing left the wallet. If you still want it, ask again.',
      }
  }
}

export const signedIntentWording: Record<Fate, Omit<Wording, 'cause'>> = {
  yes: { title: 'This was already done', wayOut: 'Nothing: the repeat was stopped, so it was not done twice.' },
  pending: { title: 'You have already signed this', wayOut: 'Wait until it is mined, or speed it up in Activity.' },
  partly: { title: 'This was already partly done', wayOut: checkFirst },
  unknown: { title: 'You have already signed this', wayOut: checkFirst },
  no: {
    title: 'You have already signed this',
    wayOut: 'It was not carried out. If you still want it, it must be asked for under a new intent.',
  },
}
