import { expect, onTestFinished, test, vi } from 'vitest'
import { newWallet } from '../keys/support.js'

// Whoever ends a review read it a moment earlier, when it was still open.
test.for([
  ['in_review', 'review', true],
  ['signed', 'review', false],
  ['submitted', 'track', false],
  ['rejected', undefined, false],
])('a cancellation that cannot be stored, of a review that is by then %s', async ([state, duty, holds]) => {
  await newWallet()
  const { cancel } = await import('../../../lib/signing/endings.ts')
  const { unrecordedEndings } = await import('../../../lib/signing/unrecorded.ts')
  const { write } = await import('../../../lib/storage/database.ts')
  const review = { id: 'late', requester: 'https://app.example', chainId: 1, subject: { kind: 'action' } }
  await write((writer) => writer.objectStore('reviews').put({ ...review, state, duty }))

  const { transaction } = IDBDatabase.prototype
  const full = vi.spyOn(IDBDatabase.prototype, 'transaction').mockImplementation(function (stores, mode) {
    if (mode === 'readwrite') throw new DOMException('The disk is full', 'QuotaExceededError')
    return transaction.call(this, stores, mode)
  })
  onTestFinished(() => full.mockRestore())
  await cancel({ ...review, state: 'in_review', duty: 'review' }, 'The requester cancelled it.')
  expect('late' in (await unrecordedEndings.get())).toBe(holds)
})

test('a cancellation does not hold for a review that was signed, even if the database cannot be read', async () => {
  await newWallet()
  const { cancel } = await import('../../../lib/signing/endings.ts')
  const { consumeUnderLock, unrecordedEndings } = await import('../../../lib/signing/unrecorded.ts')
  const open = (id) => ({ id, requester: 'https://app.example', chainId: 1, state: 'in_review', duty: 'review' })
  await consumeUnderLock('signed', async () => undefined)
  await expect(consumeUnderLock('refused', () => Promise.reject(new Error('Stale')))).rejects.toThrow('Stale')

  const gone = vi.spyOn(IDBDatabase.prototype, 'transaction').mockImplementation(() => {
    throw new DOMException('The database is gone', 'UnknownError')
  })
  onTestFinished(() => gone.mockRestore())
  for (const id of ['signed', 'refused']) await cancel(open(id), 'The requester cancelled it.')
  expect(Object.keys(await unrecordedEndings.get())).toEqual(['refused'])
})
