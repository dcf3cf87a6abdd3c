import { toHex } from 'viem'
import { beforeAll, describe, expect, test } from 'vitest'
import {
  checkpointOf,
  compacted,
  day,
  noDutyLeft,
  removeArchived,
  savedArchive,
  verifyTexts,
} from '../support/ageing.js'
import { ether } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { verifyFiles } from '../support/command.js'
import { hostedWallet, password } from '../support/hosted.js'
import { entriesOf, resigned } from '../support/journal.js'
import { softPasskey } from '../support/soft-passkey.js'

// One wallet's life, in order: requests, a first archive, more requests, and a second archive.

let chain, wallet, dapp
const made = {}
const files = {}

const payment = (amount) => [{ target: chain.accounts[1], value: toHex(amount) }]
const prepare = (intent_id, amount = 1n) => dapp.request('countersign_prepare', [{ calls: payment(amount), intent_id }])
const refusedFor = (reason) => ({ data: { reason } })
const fails = (words) => ({ status: 1, stderr: expect.stringContaining(words) })
const linesOf = (text) => text.trimEnd().split('\n')
const without = (text, at) => linesOf(text).toSpliced(at, 1).join('\n')

async function approved(outcome, state) {
  const card = await wallet.nextCard()
  await wallet.approve(card)
  await outcome
  await wallet.until(async () => (await dapp.status(card.reviewHash)).state === state)
  return card
}

async function passDays(days) {
  wallet.machine.offsetMs += days * day * 1000
  await wallet.unlock()
}

async function returnToToday() {
  wallet.machine.offsetMs = 0
  await wallet.unlock()
  await wallet.until(async () => (await wallet.journalRows()).at(-1).line.includes('clock_set_back'))
}

const statuses = () =>
  Promise.all([
    dapp.status(made.paid.review_hash),
    dapp.status(made.expired.review_hash),
    dapp.request('countersign_getIntent', ['rent']),
    dapp.request('wallet_getCallsStatus', ['0x01']),
  ])

const bundle = () =>
  dapp.request('wallet_sendCalls', [{ version: '2.0.0', id: '0x01', calls: [{ to: chain.accounts[1], value: '0x1' }] }])

beforeAll(async () => {
  chain = await startChain()
  wallet = await hostedWallet(chain)
  dapp = wallet.dapp
  const limits = [{ chain_id: chain.id, asset: 'native', per_day: String(ether(3)) }]
  await wallet.owner('policy.tighten', { policy: { version: 1, sites: { limits } } })
  made.paid = await prepare('rent', ether(2))
  await approved(dapp.request('countersign_submit', [made.paid]), 'reconciled')
  await approved(bundle(), 'reconciled')
  dapp.request('personal_sign', ['Hello', chain.accounts[0]])
  await wallet.owner('queue.reject', { id: (await wallet.nextCard()).id })
  await Promise.allSettled([prepare('too much', ether(10 ** 6))])
  made.expired = await prepare('late')
  const late = dapp.request('countersign_submit', [made.expired])
  await wallet.nextCard()
  wallet.moveClock(3600)
  await Promise.allSettled([late])
  await noDutyLeft(wallet)
  await returnToToday()

  await chain.publicClient.request({ method: 'evm_setAutomine', params: [false] })
  made.pending = await approved(dapp.send(chain.pay({ amount: 5n })), 'submitted')
  made.statuses = await statuses()
  return () => Promise.all([wallet.close(), chain.stop()])
})

describe('before anything is removed', () => {
  test('the last 30 days cannot be archived', async () => {
    expect(await wallet.owner('journal.planArchive', { days: 30 })).toBeNull()
    await expect(wallet.owner('journal.planArchive', { days: 29 })).rejects.toMatchObject({ code: -32602 })
    await expect(removeArchived(wallet, await wallet.journal())).rejects.toThrow('entries of the last 30 days')
  })

  test("it takes the password, and this wallet's signature of the file", async () => {
    await passDays(31)
    await compacted(wallet)
    files.first = await savedArchive(wallet)
    const params = { checkpoint: checkpointOf(files.first) }
    await expect(wallet.owner('journal.archive', params)).rejects.toThrow('needs your password')
    await expect(removeArchived(wallet, await resigned(entriesOf(files.first)))).rejects.toThrow('did not sign')
    await expect(removeArchived(wallet, without(files.first, -1))).rejects.toThrow('did not sign')
    expect(await wallet.all('archives')).toEqual([])
  })

  test('a removal that cannot be stored removes nothing', async () => {
    const before = await Promise.all([wallet.journalRows(), wallet.all('reviews')])
    wallet.machine.onTransaction = (transaction) => {
      if (transaction.mode !== 'readwrite') return
      transaction.objectStore('archives').add = () => {
        throw new DOMException('The disk is full.', 'QuotaExceededError')
      }
    }
    await expect(removeArchived(wallet, files.first)).rejects.toThrow()
    wallet.machine.onTransaction = undefined
    expect(await Promise.all([wallet.journalRows(), wallet.all('reviews')])).toEqual(before)
  })
})

describe('after an archive', () => {
  test('ended reviews are gone, and the pending one and the settings stay', async () => {
    const { removed, kept } = await removeArchived(wallet, files.first)
    expect(removed + kept).toBe(linesOf(files.first).length - 1)
    expect((await wallet.all('reviews')).map(({ id }) => id)).toEqual([made.pending.id])
    expect(await wallet.all('packs')).toEqual([])
    const { groups } = await wallet.owner('journal.list', { search: '' })
    expect(groups.filter(({ standing }) => standing).map(({ review }) => review)).toEqual([made.pending.id])
    expect(groups.map(({ title }) => title)).toEqual(
      expect.arrayContaining(['Old entries were moved to an archive', 'Policy changed']),
    )
    await expect(removeArchived(wallet, files.first)).rejects.toThrow('archived already')
  })

  test('what was signed stays signed, and what expired stays expired, even if the clock is set back', async () => {
    await returnToToday()
    expect(await statuses()).toEqual(made.statuses)
    await expect(prepare('rent')).rejects.toMatchObject({
      data: { reason: 'INTENT_ALREADY_SIGNED', signed: { carried_out: 'yes' } },
    })
    await expect(dapp.request('countersign_submit', [made.paid])).rejects.toMatchObject(
      refusedFor('INTENT_ALREADY_SIGNED'),
    )
    await expect(dapp.request('countersign_submit', [made.expired])).rejects.toMatchObject(refusedFor('EXPIRED'))
    await expect(bundle()).rejects.toMatchObject({ code: 5720 })
    expect(await statuses()).toEqual(made.statuses)
  })

  test('the pending transaction is followed to its end, and the spending limit still counts what was archived', async () => {
    await chain.publicClient.request({ method: 'evm_setAutomine', params: [true] })
    await chain.publicClient.request({ method: 'evm_mine' })
    await wallet.until(async () => (await dapp.status(made.pending.reviewHash)).state === 'reconciled')
    await expect(dapp.send(chain.pay({ amount: ether(2) }))).rejects.toMatchObject(refusedFor('POLICY_DENIED'))
  })

  test('the archive and the rest verify alone and joined', async () => {
    files.rest = await wallet.journal()
    const says = (words) => ({ status: 0, stdout: expect.stringMatching(words) })
    expect(verifyFiles(files.first)).toMatchObject(says(/goes on after this archive/))
    expect(verifyFiles(files.rest)).toMatchObject(says(/are in an archive.*signed as approved: 1\n/s))
    expect(verifyFiles(files.first, files.rest)).toMatchObject(
      says(/^Entries 1 to .*join with no gap.*signed as approved: 3\n/s),
    )
  })

  test('a cut shows, at the start, among the kept entries and at the end', async () => {
    const [{ kept }] = entriesOf(files.rest)
    await expect(verifyTexts(without(files.rest, 0))).rejects.toThrow('a line was removed')
    await expect(verifyTexts(without(files.rest, kept))).rejects.toThrow('kept from the archive is due')
    expect(verifyFiles(without(files.first, -1), files.rest)).toMatchObject(fails('1.jsonl: line'))
  })

  test('a second archive needs the passkey, takes what has ended since, and must not be left out', async () => {
    await passDays(62)
    await noDutyLeft(wallet)
    const passkey = softPasskey('Key')
    await passkey.enrol(wallet)
    files.second = await savedArchive(wallet)
    await expect(removeArchived(wallet, files.second)).rejects.toThrow('needs your passkey')
    await passkey.confirm(wallet, 'journal.archive', { checkpoint: checkpointOf(files.second) }, password)
    expect(await wallet.all('reviews')).toEqual([])
    const rest = await wallet.journal()
    expect(await verifyTexts(files.first, files.second, rest)).toMatchObject({ transactions: 3, after: undefined })
    await expect(verifyTexts(files.first, rest)).rejects.toThrow('an archive between them is missing')
    await expect(verifyTexts(files.second, files.first)).rejects.toThrow('oldest first')
  })
})
