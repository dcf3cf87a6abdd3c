import { noDiff } from '../card/diff.ts'
import { read } from '../store/database.ts'
import type { Review } from '../store/review.ts'
import { vaultStatus } from '../vault/lock.ts'
import { listPasskeys } from '../vault/protection.ts'
import { trustedCard } from './drawn.ts'
import { questionOf } from './questions.ts'
import { type Entry, loadQueue } from './queue.ts'
import type { QueueView, Screen } from './screen.ts'
import { promptFor } from './wording.ts'

function waitingScreen({ id, card, delivery }: Review): Screen {
  const hash = delivery?.transactions.find(({ progress }) => progress === 'offered' || progress === 'accepted')?.hash
  const rows = card?.rows.filter(({ flow }) => flow) ?? []
  return { kind: 'waiting', review: id, title: card?.title ?? 'An earlier request', rows, hash }
}

async function reviewScreen(review: Review): Promise<Screen> {
  const { diff = noDiff, shownAt, state, retry, refusal } = review
  const card = trustedCard(review)
  if (!card || !shownAt) return { kind: 'checking' }
  if (retry === 'offered' && refusal) {
    return { kind: 'review', card, diff, status: 'stale', stale: { reason: refusal.reason, cause: refusal.message } }
  }
  const passkeys = card.needsPasskey && (await read(listPasskeys)).map(({ id }) => id)
  return { kind: 'review', card, diff, passkeys, status: state === 'in_review' ? 'open' : 'signing' }
}

async function screenOf(entry: Entry, { state }: Awaited<ReturnType<typeof vaultStatus>>): Promise<Screen> {
  if (state !== 'unlocked') return { kind: state === 'locked' ? 'unlock' : 'no-wallet' }
  if (entry.asked) return { kind: 'prompt', prompt: await promptFor(entry.requester, questionOf(entry.asked)) }
  return entry.behind ? waitingScreen(entry.behind) : reviewScreen(entry.review)
}

export async function queueView(): Promise<QueueView | null> {
  const [{ entries, current }, vault] = await Promise.all([loadQueue(), vaultStatus()])
  if (!current) return null
  const { id, requester } = current
  const fromRequester = entries.filter((entry) => entry.requester === requester).length
  return {
    id,
    requester,
    screen: await screenOf(current, vault),
    waiting: entries.map((entry) => entry.id),
    fromRequester,
  }
}
