import { InMemoryTransport } from '@modelcontextprotocol/server'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { createServer } from '../../lib/cli/mcp/server.ts'
import { foldName } from '../../lib/core/policy/likeness.ts'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { connectMcp } from '../support/mcp.js'
import { payment, treasuryOn } from '../support/treasury.js'

let chain
beforeAll(async () => {
  chain = await startChain()
})
afterAll(() => chain.stop())

const day = 24 * 3600

async function modelOf({ request }) {
  const [ours, theirs] = InMemoryTransport.createLinkedPair()
  await createServer({ request: ({ method, params }) => request(method, params) }, '0').connect(theirs)
  return connectMcp(ours)
}

describe('a daily limit of 1,000 USDC', () => {
  async function limited(unlimited) {
    const desk = unlimited ?? (await treasuryOn(chain))
    const [fees, asset] = [
      { chain_id: chain.id, asset: 'native', per_day: `${ether(1)}` },
      `erc20:${chain.addresses.usdc}`,
    ]
    await desk.setRules({ limits: [fees, { chain_id: chain.id, asset, per_day: `${usdc(1000)}` }] })
    async function budget() {
      const { spent, waiting, left } = (await desk.client.getLimits()).limits.find((each) => each.asset !== 'native')
      return [spent, waiting, left].map((amount) => Number(amount) / 1e6)
    }
    return { ...desk, budget }
  }

  test('counts what waits, and a proposal that is only over it today waits and is paid a day later', async () => {
    const { wallet, client, propose, open, carryOut, itemOf, budget } = await limited()
    const first = await propose('first', payment('Alice', 700))
    expect(await budget()).toEqual([0, 700, 300])

    await expect(propose('never', payment('Bob', 1001))).rejects.toMatchObject({ rule: 'limits', fits_at: undefined })
    await expect(propose('hurried', payment('Bob', 400), { lifetime_seconds: 3600 })).rejects.toMatchObject({
      ...{ reason: 'POLICY_DENIED', rule: 'limits' },
      fits_at: expect.any(Number),
    })
    const second = await propose('second', payment('Bob', 400), { lifetime_seconds: 3 * day })
    expect(second.waits_for_limit_until).toBeCloseTo(Date.now() / 1000 + day, -3)

    await carryOut(first)
    expect(await budget()).toEqual([700, 400, 0])
    await open(second)
    await wallet.until(async () => !(await itemOf(second)).isOpen)
    expect(await itemOf(second)).toMatchObject({ waitsForLimitUntil: expect.any(Number) })
    expect(await client.getStatus(second.proposal_hash)).toMatchObject({ state: 'queued' })

    wallet.moveClock(day + 60)
    await wallet.unlock()
    await chain.mine()
    expect((await itemOf(second)).waitsForLimitUntil).toBeUndefined()
    expect(await carryOut(second)).toMatchObject({ state: 'reconciled' })
  })

  test("gives a model's proposal a week if it may have to wait, unless the model chose its lifetime", async () => {
    const { call } = await modelOf(await limited())
    const pay = (intent_id, amount, more) =>
      call('propose_transfer', { intent_id, token: 'USDC', to: 'Bob', amount, ...more })
    const daysUntil = (time) => Math.round((Date.parse(time) - Date.now()) / 1000 / day)

    const first = await pay('first', '700')
    expect(daysUntil(first.deadline)).toBe(1)
    expect(await pay('first', '700')).toMatchObject({ already_proposed: true, deadline: first.deadline })
    expect(await pay('hurried', '400', { lifetime_seconds: 3600 })).toMatchObject({ refused: { rule: 'limits' } })
    const second = await pay('second', '400')
    expect([second.waits_for_limit_until, second.deadline].map(daysUntil)).toEqual([1, 7])
  })

  test('tells a model that its proposal now has no time to wait, and a retry takes its place', async () => {
    const treasury = await treasuryOn(chain)
    const { call } = await modelOf(treasury)
    const pay = (intent_id, amount, token = 'USDC') => call('propose_transfer', { intent_id, token, to: 'Bob', amount })
    await treasury.carryOut(await pay('first', '700'))
    const { proposal_hash } = await pay('second', '400')
    await limited(treasury)
    expect(await call('wait_for_status', { proposal_hash, timeout_seconds: 0 })).toMatchObject({
      may_expire_first: true,
      next_step: expect.stringContaining('propose it again under the same intent_id'),
    })
    const again = await pay('second', '400')
    expect(Date.parse(again.deadline) - Date.parse(again.waits_for_limit_until)).toBeGreaterThan(5 * day * 1000)
    expect((await pay('unlisted', '1', 'DAI')).next_step).toContain('Only the owner can add or raise one')
  })

  test('counts an exact approval and its swap once, in one action or in two', async () => {
    const { wallet, propose, carryOut, request, budget } = await limited()
    await carryOut(await propose('swap', { type: 'swap', token_in: 'USDC', token_out: 'DAI', amount_in: usdc(600) }))
    expect(await budget()).toEqual([600, 0, 400])

    const allowance = { type: 'approve', token: 'USDC', spender: 'Uniswap V2 Router', amount: usdc(400) }
    await carryOut(await propose('allow', allowance))
    expect(await budget()).toEqual([1000, 0, 0])
    const sent = request('eth_sendTransaction', [await chain.swap({ amountIn: usdc(400) })])
    await wallet.approve(await wallet.cardOf(sent))
    await chain.receipt(await sent)
    expect(await budget()).toEqual([1000, 0, 0])
  })

  test('does not let a plain payment pass as the use of an allowance', async () => {
    const { propose, carryOut, request, budget } = await limited()
    await carryOut(await propose('allow', { type: 'approve', token: 'USDC', spender: 'Alice', amount: usdc(1000) }))
    await expect(request('eth_sendTransaction', [chain.transfer()])).rejects.toMatchObject({ data: { rule: 'limits' } })
    expect(await budget()).toEqual([1000, 0, 0])
  })

  test('is not told to a site', async () => {
    const { wallet } = await limited()
    await expect(wallet.dapp.request('countersign_getLimits', [])).rejects.toMatchObject({ code: 4200 })
  })
})

test.each([
  ['inv-1', 'INV 1', true],
  ['INV/2027-04', 'inv_2027.04', true],
  ['1-12', '11-2', false],
  ['inv-1', 'inv-10', false],
])('%s and %s are one name: %s', (one, other, isSame) => expect(foldName(one) === foldName(other)).toBe(isSame))

test('a repeat is flagged while its original waits, once that is paid, and inside one list, but not once it is rejected', async () => {
  const { wallet, client, propose, carryOut, itemOf } = await treasuryOn(chain)
  const first = await propose('a', payment('Alice', 25, 'INV-7'))
  expect(first.duplicates).toBeUndefined()
  const like = await propose('b', [payment('Bob', 25), payment('Alice', 25), payment('Alice', 26)])
  expect(like.duplicates).toMatchObject([{ call: 1, same: 'payment', of: { paid: 'waiting', reference: 'INV-7' } }])

  await wallet.owner('inbox.reject', { id: (await itemOf(like)).id })
  expect((await client.getStatus(first.proposal_hash)).duplicates).toBeUndefined()
  expect((await carryOut(first)).card.warnings).toEqual([])
  expect((await propose('c', payment('Bob', 9, 'inv 7'))).duplicates).toMatchObject([
    { same: 'reference', of: { paid: 'yes' } },
  ])
  expect((await propose('d', [payment('Bob', 3), payment('Bob', 3)])).duplicates).toMatchObject([
    { call: 1, of: { paid: 'same_request', call: 0 } },
  ])

  await propose('e', payment('Bob', 10, 'https://billing.example/77'))
  expect((await propose('f', payment('Bob', 11, 'https://billing.example/77'))).duplicates).toMatchObject([
    { same: 'reference' },
  ])

  const { warnings } = await wallet.look(wallet.dapp.send(chain.transfer({ amount: usdc(25) })))
  expect(warnings).toMatchObject([
    { tone: 'caution', text: expect.stringMatching(/same amount was paid to Alice.*INV-7/) },
  ])
  wallet.moveClock(15 * day)
  await wallet.unlock()
  expect((await wallet.look(wallet.dapp.send(chain.transfer({ amount: usdc(25) })))).warnings).toEqual([])
})

test('a requester lists only its own proposals, by state, intent or reference, a page at a time', async () => {
  const { wallet, client, propose, carryOut } = await treasuryOn(chain)
  await carryOut(await propose('paid', [payment('Alice', 1, 'A-1'), payment('Bob', 2, 'B-2')]))
  await client.cancel((await propose('withdrawn', payment('Alice', 3))).proposal_hash)
  await propose('open', payment('Alice', 4))
  const ids = async (filter) => (await client.listProposals(filter)).proposals.map(({ intent_id }) => intent_id)

  expect(await ids()).toEqual(['open', 'withdrawn', 'paid'])
  expect(await ids({ state: 'Waiting' })).toEqual(['open'])
  expect(await ids({ state: 'unsigned' })).toEqual(['withdrawn'])
  expect(await ids({ intent_id: 'OPEN' })).toEqual(['open'])
  expect((await client.listProposals({ reference: 'b 2' })).proposals).toMatchObject([
    { state: 'reconciled', carried_out: 'yes', payments: [{ paid: 'yes' }, { paid: 'yes', amount: `${usdc(2)}` }] },
  ])
  const { next_cursor: cursor } = await client.listProposals({ limit: 2 })
  expect(await ids({ cursor })).toEqual(['paid'])
  await expect(ids({ state: 'done' })).rejects.toMatchObject({ message: expect.stringContaining('must be one of') })
  expect(await wallet.dapp.request('countersign_listProposals', [{}])).toEqual({ proposals: [] })
})

test('a paused agent is refused, and its proposal loses its card and can be paid once it is resumed', async () => {
  const { wallet, client, request, propose, open, carryOut, itemOf } = await treasuryOn(chain)
  const proposed = await propose('rent', payment('Alice', 5))
  await open(proposed)
  const card = await wallet.nextCard()
  await wallet.owner('agents.pause', { name: 'buyer' })
  await wallet.until(async () => !(await itemOf(proposed)).isOpen)

  await expect(wallet.approve(card)).rejects.toThrow()
  await expect(open(proposed)).rejects.toThrow('paused')
  await expect(client.getContext()).rejects.toMatchObject({ reason: 'AGENT_PAUSED' })
  expect(await client.getStatus(proposed.proposal_hash)).toMatchObject({ state: 'queued', agent_paused: true })
  const [listed] = (await (await modelOf({ request })).call('list_proposals')).proposals
  expect(listed.next_step).toContain('has paused you')
  await wallet.owner('agents.resume', { name: 'buyer' })
  expect(await itemOf(proposed)).not.toHaveProperty('setback')
  expect(await carryOut(proposed)).toMatchObject({ state: 'reconciled' })
})
