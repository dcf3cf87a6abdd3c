import 'fake-indexeddb/auto'
import { expect, test } from 'vitest'
import { activityStamp } from '../../../lib/portfolio/activity.ts'
import { listActivity } from '../../../lib/portfolio/activity-page.ts'
import { read, write } from '../../../lib/storage/database.ts'

const store = (account, reviews) =>
  write(async (writer) => {
    const defaults = { account, chainId: 1, subject: { kind: 'action' }, state: 'confirmed', signedAt: 1 }
    for (const review of reviews) await writer.objectStore('reviews').put({ ...defaults, id: account, ...review })
  })
const list = (account, before) => listActivity({ account, before })
const failed = (reason) => ({ state: 'failed', failure: { reason, message: 'Why.' } })

test.each([
  ['signed', { subject: { kind: 'message' }, state: 'signed' }],
  ['pending', { state: 'signed' }],
  ['pending', { state: 'submitted' }],
  ['pending', { ...failed('DROPPED'), state: 'submitted' }],
  ['confirmed', { state: 'confirmed' }],
  ['confirmed', { state: 'reconciled' }],
  ['reverted', failed('REVERTED')],
  ['dropped', failed('DROPPED')],
  ['unfollowed', { state: 'submitted', duty: 'paused' }],
  ['unsigned', { ...failed('DROPPED'), subject: { kind: 'message' }, state: 'signed' }],
  ['partial', failed('PARTIAL')],
])('says %s of %j', async (status, review) => {
  await store('states', [review])
  const [item] = (await list('states')).items
  expect(item.status).toBe(status)
  expect(item.cause === 'Why.').toBe(review.state === 'failed' || status === 'unsigned')
})

test('pages skip and repeat nothing, though many were signed in one millisecond', async () => {
  const ids = Array.from({ length: 45 }, (_, at) => `r${100 + at}`)
  await store('paged', [...ids.map((id, at) => ({ id, signedAt: Math.floor(at / 7) })), { signedAt: undefined }])
  await store('paged too', [{}])
  const first = await list('paged')
  const second = await list('paged', first.next)
  const third = await list('paged', second.next)
  expect([first, second, third].flatMap(({ items }) => items.map(({ id }) => id))).toEqual(ids.toReversed())
  expect(third.next).toBeUndefined()
})

test('the stamp changes when a transaction is mined, and not at each step of its way', async () => {
  async function stampAt(state) {
    await store('stamped', [{ state }])
    return read((reader) => activityStamp(reader, 'stamped'))
  }
  const pending = await stampAt('signed')
  expect(await stampAt('submitted')).toBe(pending)
  expect(await stampAt('confirmed')).not.toBe(pending)
})

test("a descriptor's field does not pass for a party that the wallet named", async () => {
  const own = { label: 'Recipient', value: { type: 'text', text: 'ours' } }
  const named = { label: 'Recipient', value: { type: 'text', text: 'theirs' }, wordedBy: 'Your descriptor x.json' }
  await store('worded', [{ card: { rows: [own, named] } }])
  expect((await list('worded')).items[0].rows).toEqual([own])
})
