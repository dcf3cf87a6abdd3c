import { privateKeyToAccount } from 'viem/accounts'
import { describe, expect, test } from 'vitest'
import { ether } from '../support/calls.js'
import { password } from '../support/hosted.js'
import { eventually, stageWallets } from './stage.js'

const stage = stageWallets()
const openAll = async ({ owner }) => owner('inbox.open', { ids: (await owner('inbox.list')).map(({ id }) => id) })
const hasWindow = ({ wallet }) => [...wallet.machine.windows.values()].includes('/review.html')
const amountsIn = ({ rows }) =>
  rows.flatMap(({ value }) => (value.type === 'amount' ? `${value.number} ${value.unit}` : []))

describe('closing the window', () => {
  test('returns every opened proposal to the inbox, and only Reject rejects', async () => {
    const on = await stage()
    const { chain, wallet, dapp, owner, draft, propose } = on
    const hashes = []
    for (const amount of [1, 2, 3]) hashes.push(await propose(await draft(chain.pay({ amount: ether(amount) }))))
    const states = () => Promise.all(hashes.map(async (hash) => (await dapp.status(hash)).state))
    await openAll(on)
    await wallet.nextCard()
    await wallet.closeWindow()
    expect(await states()).toEqual(['queued', 'queued', 'queued'])
    expect([await on.view(), hasWindow(on), await on.notices()]).toEqual([null, false, []])

    await openAll(on)
    await on.approveNext()
    await eventually(on.view).toMatchObject({ screen: { kind: 'waiting' } })
    expect(amountsIn((await on.view()).screen.next)).toEqual(['2 ETH'])
    await wallet.closeWindow()
    expect(await states()).toEqual(['submitted', 'queued', 'queued'])

    await chain.mine()
    await openAll(on)
    await owner('queue.reject', { id: (await wallet.nextCard()).id })
    await wallet.nextCard()
    wallet.moveClock(400)
    await eventually(on.view).toMatchObject({ screen: { status: 'stale' } })
    await wallet.closeWindow()
    expect((await states()).slice(1)).toEqual(['rejected', 'queued'])
  })

  test('keeps the approvals that were collected, and their site keeps waiting', async () => {
    const on = await stage()
    const { chain, wallet, dapp, owner } = on
    const approver = privateKeyToAccount(`0x${'11'.repeat(32)}`)
    const approvers = { addresses: [approver.address], threshold: 1 }
    await owner('policy.set', { policy: { version: 1, sites: { approvers } } }, password)
    const paying = dapp.send(chain.pay())
    const { id, hash } = await wallet.until(async () => (await owner('inbox.list'))[0])
    await owner('approvers.add', { id, text: await approver.sign({ hash }) })
    await openAll(on)
    await wallet.nextCard()
    await wallet.closeWindow()
    expect(await owner('inbox.list')).toMatchObject([{ isOpen: false, quorum: { missing: 0 } }])
    await openAll(on)
    expect((await on.approveNext()).hash).toBe(await paying)
  })

  test("keeps the owner's waiting send, which shows itself and returns when its turn comes", async () => {
    const on = await stage()
    await on.pending()
    const { id } = await on.ownSend('2.5')
    const { screen } = await on.view()
    expect([screen.kind, amountsIn(screen), amountsIn(screen.next)]).toEqual(['waiting', ['1 ETH'], ['2.5 ETH']])
    await on.wallet.closeWindow()
    expect([(await on.view()).id, hasWindow(on)]).toEqual([id, false])

    await on.owner('queue.show', { id })
    await on.wallet.closeWindow()
    await on.chain.mine()
    await eventually(() => hasWindow(on)).toBe(true)
    expect(amountsIn(await on.wallet.nextCard())).toContain('2.5 ETH')
  })

  test("keeps the owner's send that is behind the unlock screen, and does not open again", async () => {
    const on = await stage()
    await on.pending()
    const { id } = await on.ownSend('2.5')
    await on.owner('vault.lock')
    await on.chain.mine()
    await eventually(async () => (await on.wallet.all('reviews', id))[0].state).toBe('allowed')
    await on.wallet.closeWindow()
    expect([(await on.view()).id, hasWindow(on)]).toEqual([id, false])
    await on.wallet.unlock()
  })

  test("answers a site's own request with 4001", async () => {
    const { chain, wallet, dapp } = await stage()
    const paying = dapp.send(chain.pay())
    await wallet.nextCard()
    await wallet.closeWindow()
    await expect(paying).rejects.toMatchObject({ code: 4001 })
  })
})

describe('a reload of the extension', () => {
  const requests = {
    'a transaction': ({ dapp, chain }) => void dapp.send(chain.pay()),
    'a message': ({ dapp, account }) => void dapp.request('personal_sign', ['Hello', account]),
    'a batch': ({ dapp, chain }) => void dapp.request('wallet_sendCalls', [{ calls: [chain.pay()] }]),
    'a submitted action': async ({ dapp, chain }) => void dapp.submit(await dapp.prepare(chain.pay())),
  }

  test.for(Object.keys(requests))("ends a site's card for %s", async (name) => {
    const on = await stage()
    await requests[name](on)
    const card = await on.wallet.nextCard()
    await on.wallet.reload()
    await expect(on.wallet.approve(card)).rejects.toMatchObject({ data: { reason: 'APPROVAL_MISMATCH' } })
    expect(await on.wallet.all('reviews')).toMatchObject([{ state: 'expired', refusal: { reason: 'CANCELLED' } }])
  })

  test('ends a card that was bound again', async () => {
    const on = await stage()
    on.dapp.send(on.chain.pay())
    await on.owner('review.edit', { id: (await on.wallet.nextCard()).id, fee: 'fast' })
    await on.wallet.nextCard()
    await on.wallet.reload()
    expect(await on.view()).toBeNull()
  })

  test("keeps the owner's waiting send, as does a restart of the browser", async () => {
    const on = await stage()
    await on.pending()
    const { id } = await on.ownSend('2.5')
    await on.wallet.reload()
    await on.wallet.reload({ restartsBrowser: true })
    await on.chain.mine()
    expect((await on.wallet.nextCard()).id).toBe(id)
  })

  test('differs from a restart of the browser, which a submitted action survives', async () => {
    const on = await stage()
    await requests['a submitted action'](on)
    const card = await on.wallet.nextCard()
    await on.wallet.reload({ restartsBrowser: true })
    expect((await on.approveNext()).id).toBe(card.id)
  })
})

describe('a request that must wait does not hide a card', () => {
  test("of the owner's first send", async () => {
    const on = await stage()
    await on.ownSend('1')
    const first = await on.wallet.nextCard()
    const second = await on.ownSend('2')
    expect(await on.view()).toMatchObject({ id: first.id, screen: { status: 'open' }, waiting: [first.id, second.id] })
    await on.owner('queue.show', second)
    expect((await on.view()).screen).toMatchObject({ kind: 'waiting', isUnanswered: true, review: first.id })
  })

  test('when it is a proposal', async () => {
    const on = await stage()
    await on.propose(await on.draft(on.chain.pay()))
    on.dapp.send(on.chain.transfer())
    const first = await on.wallet.nextCard()
    await openAll(on)
    expect((await on.view()).id).toBe(first.id)
  })

  test('that arrives later', async () => {
    const on = await stage()
    await on.pending()
    await on.ownSend('2')
    on.dapp.request('personal_sign', ['Hello', on.account])
    expect((await on.wallet.nextCard()).kind).toBe('message')
  })
})
