import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import { startChain } from '../../support/chain.js'
import { lastingPart } from '../../support/proposals.js'
import { startWallet } from '../sdk/support.js'

let chain
beforeAll(async () => {
  chain = await startChain()
})
afterAll(() => chain.stop())
afterEach(() => vi.useRealTimers())

async function start() {
  const wallet = await startWallet(chain, [{ name: 'Alice', address: chain.accounts[1] }])
  const { action } = await wallet.client.prepare({ calls: [{ target: chain.accounts[1], value: 1n }] })
  const base = lastingPart(action)
  const propose = (change) =>
    wallet.client.propose({ proposal: { ...base, ...change } }).then(
      ({ proposal_hash }) => proposal_hash,
      ({ reason, code }) => reason ?? code,
    )
  return { ...wallet, base, propose }
}

test('32 proposals wait for a requester, even if made at once, and a revision needs no room', async () => {
  const { propose, client, entries } = await start()
  const outcomes = await Promise.all(Array.from({ length: 34 }, (_, index) => propose({ intent_id: `pay-${index}` })))
  expect(outcomes.filter((outcome) => outcome === -32005)).toHaveLength(2)
  expect((await entries()).filter(({ event }) => event === 'flood_cut_off')).toMatchObject([{ limit: 'proposals' }])
  const filed = outcomes.findIndex((outcome) => outcome !== -32005)
  const revised = await propose({ intent_id: `pay-${filed}`, quote_id: 'new' })
  expect(await client.getStatus(revised)).toMatchObject({ state: 'queued' })
  expect(await propose({ intent_id: 'more' })).toBe(-32005)
  await client.cancel(revised)
  expect(await propose({ intent_id: 'more' })).toMatch(/^0x/)
})

test('setting the clock back revives no proposal', async () => {
  const { propose, client, base } = await start()
  const { now } = await import('../../../lib/platform/clock.ts')
  const { noticeClockChange } = await import('../../../lib/signing/queue/expiry.ts')
  const hash = await propose()
  vi.useFakeTimers({ toFake: ['Date'], now: base.deadline * 1000 })
  now()
  vi.useRealTimers()
  await noticeClockChange()
  expect(await client.getStatus(hash)).toMatchObject({ state: 'expired', reason: 'EXPIRED' })
  expect(await propose()).toBe('EXPIRED')
})

test('a proposal that was open when the browser closed is back in the inbox', async () => {
  const { propose, client, send } = await start()
  const hash = await propose()
  const [{ id }] = await send('inbox.list')
  await send('inbox.open', { ids: [id] })
  expect(await client.getStatus(hash)).toMatchObject({ state: 'received' })
  await (await import('../../../lib/signing/queue/expiry.ts')).recoverAfterStart()
  expect(await client.getStatus(hash)).toMatchObject({ state: 'queued' })
  expect(await send('inbox.list')).toMatchObject([
    { id, isOpen: false, setback: 'The browser was closed, or Countersign was reloaded.' },
  ])
})

test('reports are journalled as claims, and count as refusals', async () => {
  const { client, entries } = await start()
  await expect(client.report({ reason: ' ' })).rejects.toMatchObject({ code: -32602 })
  const outcomes = await Promise.allSettled(
    Array.from({ length: 121 }, () => client.report({ reason: 'POLICY_DENIED' })),
  )
  expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual([-32005])
  const reports = (await entries()).filter(({ event }) => event === 'reported')
  expect(reports).toHaveLength(120)
  expect([reports[0].claimed_reason, reports[0].reason]).toEqual(['POLICY_DENIED', undefined])
})

test('a proposal that cannot be journalled is not filed', async () => {
  const { propose, send } = await start()
  const full = vi.spyOn(IDBObjectStore.prototype, 'add').mockImplementation(() => {
    throw new DOMException('The disk is full', 'QuotaExceededError')
  })
  vi.spyOn(console, 'error').mockImplementation(() => undefined)
  expect(await propose()).toBe('JOURNAL_UNAVAILABLE')
  full.mockRestore()
  expect(await send('inbox.list')).toEqual([])
})
