import { expect, onTestFinished, test } from 'vitest'
import { password } from '../support/hosted.js'
import { checkJournal, openSample, readSample } from './sample.js'
import { dump } from './support.js'

// Version 0.1.0 stored the signatures of messages in the clear, so a stolen profile gave away its unused permits.

const sample = readSample()
const names = Object.keys(sample.signatures)

/** Bytes are written as hex, so that a signature is found in that form too. */
function textOf(value) {
  if (typeof value !== 'object' || value === null) return String(value)
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString('hex')
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('hex')
  return [...(Symbol.iterator in value ? value : Object.entries(value))].map(textOf).join(' ')
}

/** The names of the signatures whose r or s is in `stored`. */
function signaturesIn(stored) {
  const text = textOf(stored).toLowerCase()
  const halvesOf = (signature) => [signature.slice(2, 66), signature.slice(66, 130)]
  return names.filter((name) => halvesOf(sample.signatures[name]).some((half) => text.includes(half)))
}

/** The database, and whatever else the host keeps for the worker. Session storage never reaches the disk. */
async function onDisk({ machine: { database, session: _, ...rest } }) {
  return [await dump(database), rest]
}

test('the sample holds the signatures of a message, a permit and a co-approval in the clear', () => {
  expect(signaturesIn(sample.database)).toEqual(['message', 'permit', 'coapproval'])
})

test('opening it erases them without the password, and their reviews and journal entries stay', async () => {
  const wallet = await openSample(sample)
  onTestFinished(wallet.close)
  await wallet.owner('vault.status')
  const whileLocked = signaturesIn(await onDisk(wallet))

  await wallet.owner('vault.unlock', { password })
  for (const name of names) {
    const { id, requester, account, hash } = sample.reviews[name]
    expect((await wallet.owner('activity.list', { account })).items, name).toMatchObject([{ id, status: 'signed' }])
    if (requester === 'owner') continue
    const { state, reason } = await wallet.site(requester).status(hash)
    expect({ state, reason }, name).toEqual({ state: 'signed' })
  }
  expect(await checkJournal(wallet, sample)).toMatchObject({ keepsEntries: true, status: 0 })

  const onceUnlocked = signaturesIn(await onDisk(wallet))
  expect({ whileLocked, onceUnlocked }).toEqual({ whileLocked: [], onceUnlocked: [] })
})
