import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { countersign } from '../support/command.js'
import { newProfile } from '../support/hosted.js'
import { fromText, load } from './support.js'

// What the writer and the readers of the sample in reviews/ share.

export const readSample = () => fromText(gunzipSync(readFileSync(new URL('reviews/0.1.0.json.gz', import.meta.url))))

/**
 * Opens the sample as after an update: locked, with no session and no page waiting. The clock is set to when it was
 * written, so that its cards have not expired. The RPC stays silent until `connect` is given a chain.
 */
export async function openSample({ database, writtenAt }) {
  const wallet = newProfile({ database: await load(database), offsetMs: writtenAt - Date.now() })
  const { promise: connected, resolve: connect } = Promise.withResolvers()
  // Saving another URL would advance the policy version and end every open review, so requests are redirected.
  wallet.machine.onFetch = async (body) => {
    const headers = { 'content-type': 'application/json' }
    return fetch((await connected).url, { method: 'POST', headers, body: JSON.stringify(body) })
  }
  return { ...wallet, connect }
}

/** Every row of the journal page. */
export async function listJournal({ owner }, before) {
  const { groups: rows, next } = await owner('journal.list', { search: '', before })
  return next ? [...rows, ...(await listJournal({ owner }, next))] : rows
}

/** Brings a review to the front, and resolves to its card once that is open. */
export function showCard({ owner, until }, id) {
  return until(async () => {
    const view = await owner('queue.view')
    if (!view?.waiting.includes(id)) throw new Error(`The review ${id} is not in the queue.`)
    // It is asked each time, because a scheduler that is at work can put the earlier card back in front.
    if (view.id !== id) await owner('queue.show', { id })
    return view.id === id && view.screen.status === 'open' && { id, ...view.screen.card }
  })
}

/** Whether the journal still begins with the sample's entries, byte for byte, and what the verifier says of it. */
export async function checkJournal(wallet, sample) {
  const journal = await wallet.journal()
  const withoutCheckpoint = sample.journal.replace(/[^\n]*\n$/, '')
  return { keepsEntries: journal.startsWith(withoutCheckpoint), ...countersign(['verify', '-'], journal) }
}
