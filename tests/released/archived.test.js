import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { checkpointOf, compacted, day, removeArchived, savedArchive, verifyTexts } from '../support/ageing.js'
import { newProfile, password } from '../support/hosted.js'
import { softPasskey } from '../support/soft-passkey.js'
import { listJournal } from './sample.js'
import { fromText, load, viewsOf } from './support.js'

async function open(file) {
  const kept = fromText(gunzipSync(readFileSync(new URL(file, import.meta.url))))
  const offsetMs = kept.writtenAt - Date.now()
  const wallet = newProfile({ database: await load(kept.database), offsetMs })
  onTestFinished(wallet.close)
  wallet.machine.onFetch = () => Promise.reject(new TypeError('The node is gone.'))
  await wallet.owner('vault.unlock', { password })
  return { kept, wallet, keptLines: kept.journal.replace(/[^\n]*\n$/, '') }
}

test.for([3, 4])(
  'a database of format %i opens whole, with its packs and what stays of its archive',
  async (format) => {
    const { kept, wallet, keptLines } = await open(`archived/format-${format}.json.gz`)
    expect(await viewsOf(wallet)).toMatchObject(kept.views)
    expect((await wallet.journal()).startsWith(keptLines)).toBe(true)
    expect(await wallet.site('https://app.example').request('countersign_getIntent', ['rent'])).toMatchObject({
      review_hash: kept.reviewHash,
      carried_out: 'yes',
    })
    const { rows } = await wallet.owner('payments.export')
    expect(rows).toMatchObject([{ intent_id: 'rent', status: format === 3 ? 'archived' : 'mined' }])
    if (kept.payments) expect(rows).toEqual(kept.payments)
    expect(await verifyTexts(kept.archive, kept.journal)).toMatchObject({ transactions: 1, messages: 1 })
  },
)

test.for(['reviews/0.1.0.json.gz', '0.2.0.json.gz'])('%s is compacted unchanged, and can be archived', async (file) => {
  const { kept, wallet, keptLines } = await open(file)
  const activity = async () =>
    (await viewsOf(wallet)).activity.items.map(({ id, title, flows, rows }) => ({ id, title, flows, rows }))
  const listed = await activity()
  expect(await wallet.all('packs')).toEqual([])
  wallet.moveClock(31 * day)
  await compacted(wallet)
  await wallet.owner('vault.unlock', { password })
  expect(await wallet.all('packs')).not.toEqual([])
  expect(await activity()).toEqual(expect.arrayContaining(listed))
  const archive = await savedArchive(wallet)
  expect(archive.startsWith(keptLines)).toBe(true)

  const before = await listJournal(wallet)
  if (kept.authenticator) {
    await softPasskey('Key', kept.authenticator).confirm(
      wallet,
      'journal.archive',
      { checkpoint: checkpointOf(archive) },
      password,
    )
  } else await removeArchived(wallet, archive)
  const after = await listJournal(wallet)
  expect(after.length).toBeLessThan(before.length)
  // Whatever stays finds all that it refers to.
  for (const { seq } of after) await wallet.owner('journal.timeline', { of: seq })
  await viewsOf(wallet)
  const rest = await wallet.journal()
  expect((await verifyTexts(rest)).after).toBeGreaterThan(0)
  expect((await verifyTexts(archive, rest)).after).toBeUndefined()
})
