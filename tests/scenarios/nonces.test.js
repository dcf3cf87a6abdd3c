import { parseGwei, toHex, zeroAddress } from 'viem'
import { describe, expect, test } from 'vitest'
import { ether, usdc } from '../support/calls.js'
import { password } from '../support/hosted.js'
import { eventually, outbidding, stageWallets } from './stage.js'

// The staged account has sent one transaction, so its next nonce is 1.

const stage = stageWallets()
const nonce = '0x1'
const refused = (reason, rule) => ({ data: { reason, ...(rule && { rule }) } })
const warningsOf = ({ warnings }) => warnings.map(({ text }) => text).join('\n')
const hashesIn = async (on) => (await on.pooled()).map(({ hash }) => hash)
const sendElsewhere = ({ chain }, transaction = chain.pay({ amount: 5n })) =>
  chain.rpc('eth_sendTransaction', [{ ...transaction, gas: toHex(100_000) }])

describe("another wallet's pending transaction", () => {
  const waits = (on) => eventually(on.view).toMatchObject({ screen: { kind: 'pooled', nonce: 1 } })

  test('is waited for, through an outage and a restart', async () => {
    const on = await stage()
    const theirs = await sendElsewhere(on)
    const paying = on.dapp.send(on.chain.pay())
    await waits(on)
    await on.wallet.stopWorker()
    on.rpc.calls.length = 0
    const mend = on.rpc.fail(() => true)
    await eventually(() => on.rpc.callsTo('eth_chainId').length).toBeGreaterThan(1)
    mend()
    await waits(on)
    await on.chain.mine()
    await on.approveNext()
    expect(await on.pooled()).toMatchObject([{ hash: await paying, nonce: '0x2' }])
    expect((await on.chain.receipt(theirs)).status).toBe('success')
  })

  test('is waited for by a call that needs it', async () => {
    const on = await stage()
    await sendElsewhere(on, on.chain.approve({ amount: usdc(5000) }))
    on.dapp.send(await on.chain.swap({ amountIn: usdc(5000) }))
    await waits(on)
    await on.chain.mine()
    expect((await on.wallet.nextCard()).title).toMatch(/Swap/)
  })

  test('is not replaced by a card that was already open, or by a submitted action', async () => {
    const on = await stage()
    const bound = await on.dapp.prepare(on.chain.pay())
    on.dapp.send({ ...on.chain.pay(), ...outbidding })
    const card = await on.wallet.nextCard()
    const theirs = await sendElsewhere(on)
    await on.wallet.approve(card)
    expect((await on.view()).screen).toMatchObject({ status: 'stale', stale: { reason: 'NONCE_CHANGED' } })
    await on.owner('review.again', { id: card.id })
    await waits(on)
    await expect(on.dapp.submit(bound)).rejects.toMatchObject(refused('NONCE_CHANGED'))
    expect(await hashesIn(on)).toEqual([theirs])
  })

  test("is replaced by the owner's choice, on a card that says so", async () => {
    const on = await stage()
    await sendElsewhere(on, { ...on.chain.pay({ amount: 5n }), ...outbidding })
    const { id } = await on.ownSend('2')
    await waits(on)
    await on.owner('review.displace', { id })
    const card = await on.approveNext()
    expect(warningsOf(card)).toContain('replaces a pending transaction that was sent from another wallet')
    expect(await hashesIn(on)).toEqual([card.hash])
  })
})

describe('a site that names the nonce of its own pending send', () => {
  const cancellation = ({ account }) => ({ from: account, to: account, value: '0x0', nonce })

  test.for([
    ['cancels it', cancellation, 'Cancel a transaction', 'cancelled'],
    [
      'cancels it by the zero address',
      (on) => ({ ...cancellation(on), to: zeroAddress }),
      'Cancel a transaction',
      'cancelled',
    ],
    ['speeds it up', ({ chain }) => ({ ...chain.pay(), nonce, ...outbidding }), 'Speed up: Send', 'sped_up'],
    ['changes it', ({ chain }) => ({ ...chain.pay({ amount: ether(3) }), nonce }), 'Send', 'replaced'],
  ])('%s', async ([, transactionOf, title, status]) => {
    const on = await stage()
    const original = await on.pending()
    const replacing = on.dapp.send(transactionOf(on))
    const card = await on.approveNext()
    expect(card.title).toBe(title)
    expect(card.rows).toContainEqual(
      expect.objectContaining({ label: 'Replaces', value: { type: 'hex', hex: original.hash } }),
    )
    expect(await hashesIn(on)).toEqual([await replacing])
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['confirmed', status])
  })

  test('is refused once that is mined, since it may be a repeat', async () => {
    const on = await stage()
    await on.pending()
    const cancelling = on.dapp.send(cancellation(on))
    await on.wallet.nextCard()
    await on.chain.mine()
    const message = expect.stringContaining('Too late: it went through')
    await expect(cancelling).rejects.toMatchObject({ message, ...refused('NONCE_CHANGED') })
    await sendElsewhere(on)
    await expect(on.dapp.send({ ...on.chain.pay(), nonce })).rejects.toMatchObject(refused('NONCE_CHANGED'))
  })

  test('gets round neither the policy nor the approvers', async () => {
    const on = await stage()
    const setRules = (sites) => on.owner('policy.set', { policy: { version: 1, sites } }, password)
    const changed = { ...on.chain.pay({ to: on.chain.accounts[7] }), nonce }
    await on.pending()
    await setRules({ known_addresses_only: true })
    await expect(on.dapp.send(changed)).rejects.toMatchObject(refused('POLICY_DENIED', 'known_addresses_only'))
    await setRules({ approvers: { addresses: [on.chain.accounts[8]], threshold: 1 } })
    await expect(on.dapp.send(changed)).rejects.toMatchObject(refused('POLICY_DENIED', 'approvers'))
    on.dapp.send({ ...cancellation(on), ...outbidding })
    await on.approveNext()
    expect(BigInt((await on.pooled())[0].maxPriorityFeePerGas)).toBeLessThan(parseGwei('10'))
  })

  test("cannot replace another requester's", async () => {
    const on = await stage()
    await on.ownSend('1')
    await on.approveNext()
    on.dapp.send(cancellation(on))
    await eventually(on.view).toMatchObject({ requester: on.dapp.origin, screen: { kind: 'waiting' } })
  })
})

describe('Max', () => {
  const max = (on, more) => on.owner('send.max', { ...on.scope, to: on.payee, ...more })
  const balanceOf = ({ chain }, address) => chain.publicClient.getBalance({ address })

  test('counts what is pending, once for each nonce, and what is queued', async () => {
    const on = await stage()
    const { id } = await on.pending(on.chain.pay({ amount: ether(4000) }))
    await on.owner('activity.speedUp', { id })
    await on.approveNext()
    await on.ownSend('1000')
    await expect(on.ownSend('5000')).rejects.toThrow('left after its pending sends')
    await on.ownSend(await max(on))
    for (let sends = 0; sends < 2; sends++) {
      await on.chain.mine()
      await on.approveNext()
    }
    await on.chain.mine()
    expect(await balanceOf(on, on.account)).toBeLessThan(ether(0.001))
  })

  test('of a token counts what is pending and queued, and nothing that is mined', async () => {
    const on = await stage()
    const token = on.chain.addresses.usdc
    await on.pending(on.chain.transfer({ amount: usdc(40_000) }))
    await on.ownSend('10000', { token })
    expect(await max(on, { token })).toBe('50000')
    await on.chain.mine()
    expect(await max(on, { token })).toBe('50000')
  })

  /** Raises the base fee twentyfold, which leaves the pending transaction behind. */
  async function raiseFees({ chain }) {
    await chain.rpc('anvil_setNextBlockBaseFeePerGas', [toHex(parseGwei('20'))])
    await chain.mine()
  }

  test('is sped up by sending a little less, which the card says', async () => {
    const on = await stage()
    await on.ownSend(await max(on))
    const { id } = await on.approveNext()
    await raiseFees(on)
    await on.owner('activity.speedUp', { id })
    expect(warningsOf(await on.approveNext())).toMatch(/sends 0\.00\d+ ETH less than the pending one/)
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['confirmed', 'sped_up'])
    expect(await balanceOf(on, on.payee)).toBeGreaterThan(ether(19_999.99))
  })

  test("is not lowered when it was a site's payment, and Cancel is the way on", async () => {
    const on = await stage()
    const { id } = await on.pending(on.chain.pay({ amount: ether(await max(on)) }))
    await raiseFees(on)
    await expect(on.owner('activity.speedUp', { id })).rejects.toThrow(/needs 0\.000\d+ ETH more .* or cancel this/)
    await on.owner('activity.cancel', { id })
    await on.approveNext()
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['confirmed', 'cancelled'])
  })
})
