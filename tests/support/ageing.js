import { createVerifier } from '../../dist/node/storage/journal/verify/verifier.js'
import { password } from './hosted.js'

// Lets time pass for a hosted wallet, and archives its journal as the journal page does.

export const day = 24 * 3600

const pause = () => new Promise((resolve) => setTimeout(resolve, 20))

/** Resolves once nothing is under review, sent or watched. */
export async function noDutyLeft(wallet) {
  while ((await wallet.all('reviews')).some(({ duty }) => duty)) await pause()
}

/** Lets the wallet's own alarms fall due, until every review and proposal that has ended is in a pack. */
export async function compacted(wallet) {
  for (; ; await pause()) {
    const [rows, reviews, proposals] = await Promise.all(
      ['journal', 'reviews', 'proposals'].map((name) => wallet.all(name)),
    )
    const active = [...reviews.filter(({ duty }) => duty), ...proposals.filter(({ due }) => due)].map(({ id }) => id)
    if (rows.every(({ review }) => !review || active.includes(review))) return
    // The browser would fire the alarm when it is due.
    const dueAt = wallet.machine.alarms.get('compaction')?.when
    wallet.machine.alarms.delete('compaction')
    if (dueAt) wallet.moveClock(Math.max(0, (dueAt - Date.now() - wallet.machine.offsetMs) / 1000 + 1))
  }
}

export const checkpointOf = (text) => text.trimEnd().split('\n').at(-1)

export async function savedArchive(wallet) {
  return wallet.journal((await wallet.owner('journal.planArchive', { days: 30 })).through)
}

export const removeArchived = (wallet, text) =>
  wallet.owner('journal.archive', { checkpoint: checkpointOf(text) }, password)

/** The built verifier without its command, which takes a second to start. */
export async function verifyTexts(...texts) {
  const verifier = createVerifier({ isSeries: texts.length > 1 })
  let verified
  for (const text of texts) {
    for (const line of text.split('\n').filter(Boolean)) await verifier.checkLine(line)
    verified = verifier.finish()
  }
  return verified
}
