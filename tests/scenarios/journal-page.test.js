import { toHex } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { struct } from '../support/actions.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { countersign } from '../support/command.js'
import { hostedWallet, password } from '../support/hosted.js'
import { forPrograms, journalRows, journalTexts } from '../support/journal-page.js'
import { proposing } from '../support/proposals.js'

let chain
beforeAll(async () => {
  chain = await startChain()
})
afterAll(() => chain.stop())

async function open() {
  const wallet = await hostedWallet(chain)
  onTestFinished(wallet.close)
  const search = async (words) => (await journalRows(wallet.owner, words)).map(({ text }) => text)
  return { ...wallet, search }
}

const refusal = (request) => expect(request).rejects.toHaveProperty('data.reason')

test('a refused request is found by its amount in token units, and by its payee', async () => {
  const wallet = await open()
  const { dapp, owner, search } = wallet
  const [, , bob, stranger] = chain.accounts
  await owner('book.add', { entries: [{ chain_id: chain.id, address: bob, name: 'Bob' }] })
  const proposal = await proposing(dapp).draft(chain.transfer({ to: stranger, amount: usdc(731) }))
  const altered = {
    ...(await dapp.prepare(chain.transfer({ to: bob, amount: usdc(64) }))),
    review_hash: toHex(1, { size: 32 }),
  }
  await refusal(dapp.submit(altered))
  await refusal(dapp.prepare(chain.transfer({ to: bob, amount: usdc(987_654_321) })))
  await owner('policy.set', { policy: { version: 1, sites: { known_addresses_only: true } } }, password)
  await refusal(dapp.send(chain.transfer({ to: stranger, amount: usdc(1250.5) })))
  await refusal(dapp.send(chain.pay({ to: stranger, amount: ether(0.37) })))
  await refusal(dapp.send(chain.approve({ spender: stranger, amount: usdc(88) })))
  await refusal(dapp.send({ ...chain.pay({ to: chain.addresses.router, amount: ether(4.25) }), data: '0x12345678' }))
  await refusal(proposing(dapp).propose(proposal))
  const permit = {
    domain: { name: 'USD Coin', version: '1', chainId: chain.id, verifyingContract: chain.addresses.usdc },
    types: { Permit: struct('address owner,address spender,uint256 value,uint256 nonce,uint256 deadline') },
    primaryType: 'Permit',
    message: { owner: chain.accounts[0], spender: stranger, value: usdc(412), nonce: 0, deadline: 2 ** 32 },
  }
  await refusal(dapp.request('eth_signTypedData_v4', [chain.accounts[0], permit]))

  const expected = {
    '1,250.50': `1,250.5 USDC to ${stranger}`,
    '0.37 eth': `0.37 ETH to ${stranger}`,
    '88 usdc': `88 USDC for ${stranger}`,
    4.25: '4.25 ETH to ',
    731: `731 USDC to ${stranger}`,
    412: `412 USDC for ${stranger}`,
    '64 bob': '64 USDC to Bob',
    '987654321 refused': '987,654,321 USDC to Bob',
  }
  for (const [words, row] of Object.entries(expected))
    expect(await search(words), words).toEqual([expect.stringContaining(row)])
  expect(await search(stranger.toLowerCase())).toHaveLength(5)
  expect(await search(`bob ${bob.slice(2, 10)} usdc`)).toHaveLength(2)
  expect((await journalTexts(owner)).filter((text) => forPrograms.test(text))).toEqual([])
  expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
})

test('a number is not found among the digits of a hash or of a longer number', async () => {
  const { dapp, search } = await open()
  const bound = await dapp.prepare(chain.transfer({ amount: usdc(5678) }))
  const review_hash = `0x${'ab345cd'.padEnd(56, 'e')}12345678`
  await refusal(dapp.submit({ ...bound, review_hash }))
  const counts = ['345', '567', '678', '5678', '5,678.00', '12345678', '0xab345'].map(
    async (words) => (await search(words)).length,
  )
  expect(await Promise.all(counts)).toEqual([0, 0, 0, 1, 1, 1, 1])
})

test('a refusal keeps its token units after its chain is removed', async () => {
  const { dapp, owner, search } = await open()
  await refusal(dapp.send(chain.transfer({ amount: usdc(555_000_111) })))
  await owner('chains.replace', { chains: [{ id: 7, name: 'Other', rpcUrls: [chain.url] }] })
  expect(await search('555,000,111')).toEqual([expect.stringContaining('555,000,111 USDC')])
})

test('a proposal that was opened has the outcome of its review', async () => {
  const wallet = await open()
  const { dapp, owner, search } = wallet
  const { draft, propose } = proposing(dapp)
  async function opened(amount) {
    await propose(await draft(chain.transfer({ amount: usdc(amount) })))
    await owner('inbox.open', { ids: (await owner('inbox.list')).map(({ id }) => id) })
    return wallet.nextCard()
  }
  const statusOf = async (amount) => (await journalRows(owner, `proposal: ${amount} usdc`))[0].standing.title

  const { id } = await opened(31)
  expect(await statusOf(31)).toBe('Waiting for you')
  await owner('queue.reject', { id })
  expect(await statusOf(31)).toBe('Rejected')

  await wallet.approve(await opened(32))
  await expect.poll(() => statusOf(32), { timeout: 20_000 }).toBe('Confirmed')
  const [{ seq }] = await journalRows(owner, 'proposal: confirmed')
  expect((await owner('journal.timeline', { of: seq })).standing.title).toBe('Confirmed')
  expect(await search('opened')).toEqual([])

  await opened(33)
  await owner('policy.set', { policy: { version: 1, sites: { max_slippage_bps: 7 } } }, password)
  await expect.poll(() => statusOf(33)).toBe('In your inbox')
  expect((await journalTexts(owner)).filter((text) => forPrograms.test(text))).toEqual([])
})
