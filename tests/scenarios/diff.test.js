import { maxUint256, stringToHex, toHex } from 'viem'
import { createSiweMessage } from 'viem/siwe'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { struct } from '../support/actions.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { walletOn } from '../support/hosted-cards.js'
import { installPermit2 } from '../support/permit2.js'
import { proposing } from '../support/proposals.js'

let chain
let bob
let carol
let permit2
beforeAll(async () => {
  chain = await startChain()
  ;[, bob, carol] = chain.accounts
  permit2 = await installPermit2(chain)
  await chain.send(chain.approve({ amount: maxUint256 }))
  await chain.send({ ...chain.approve({ amount: maxUint256 }), from: bob })
}, 120_000)
afterAll(() => chain.stop())

const pay = (amount, to = bob) => chain.transfer({ amount: usdc(amount), to })
const labels = ({ changes }) => changes.map(([label]) => label)

async function revise(wallet, transaction) {
  wallet.dapp.submit(await wallet.dapp.prepare(transaction, { intent_id: 'one' }))
  return wallet.newCard()
}

async function rejectedRequest(wallet, method, params) {
  wallet.dapp.request(method, params)
  const card = await wallet.newCard()
  await wallet.reject(card)
  return card
}

const rejected = (wallet, transaction) => rejectedRequest(wallet, 'eth_sendTransaction', [transaction])
const rejectedMessage = (wallet, typedData) =>
  rejectedRequest(wallet, 'eth_signTypedData_v4', [chain.accounts[0], typedData])

function permit(value, { spender = chain.addresses.router, nonce = 0 } = {}) {
  return {
    types: { Permit: struct('address owner,address spender,uint256 value,uint256 nonce,uint256 deadline') },
    primaryType: 'Permit',
    domain: { chainId: chain.id, verifyingContract: chain.addresses.usdc },
    message: { owner: chain.accounts[0], spender, value, nonce, deadline: maxUint256 },
  }
}

test.for([
  ['revised', revise],
  ['tried again', rejected],
])('a swap that is %s at twice the amount, for a stranger, says that you receive nothing', async ([, ask]) => {
  const wallet = await walletOn(chain)
  await ask(wallet, await chain.swap({ deadline: maxUint256 }))
  const { changes } = await ask(wallet, await chain.swap({ amountIn: usdc(2000), to: carol, deadline: maxUint256 }))
  expect(changes[0]).toEqual(['You receive', expect.stringMatching(/^0\.41\d+ WETH$/), 'nothing'])
  expect(changes).toContainEqual(['Recipient', expect.stringContaining(chain.accounts[0]), carol])
  const risen = changes.filter(([, , after]) => after?.endsWith('WETH')).map(([label]) => label)
  expect(risen).toEqual(['Recipient gets at least', 'Recipient is expected to receive'])
})

test('unrelated requests after a rejection have clean cards', async () => {
  const wallet = await walletOn(chain)
  const requests = [
    pay(100),
    pay(7, carol),
    await chain.swap(),
    await chain.swapEth(),
    chain.approve({ spender: bob, amount: usdc(100) }),
    chain.pay(),
    chain.transfer({ token: chain.addresses.dai, amount: ether(100) }),
    pay(100),
    chain.pay({ to: carol, amount: ether(3) }),
  ]
  for (const request of requests) expect((await rejected(wallet, request)).diff).toEqual({ changes: [], quiet: [] })
  for (const text of ['I agree to the terms', 'I vote for the second proposal']) {
    wallet.dapp.request('personal_sign', [text, chain.accounts[0]])
    const card = await wallet.newCard()
    expect(card.changes).toEqual([])
    await wallet.reject(card)
  }
})

describe('a sign-in', () => {
  const issuedAt = new Date()
  const signIn = (more) =>
    createSiweMessage({
      address: chain.accounts[0],
      chainId: chain.id,
      domain: 'app.example',
      uri: 'https://app.example',
      nonce: 'abcd1234',
      version: '1',
      issuedAt,
      ...more,
    })
  const rejectedText = (wallet, text) =>
    rejectedRequest(wallet, 'personal_sign', [stringToHex(text), chain.accounts[0]])

  test('after a rejected text has a clean card', async () => {
    const wallet = await walletOn(chain)
    for (const text of ['Log in: 1234', signIn()]) expect((await rejectedText(wallet, text)).changes).toEqual([])
  })

  test('that comes back without its expiry shows that, and not the rows that moved up', async () => {
    const wallet = await walletOn(chain)
    await rejectedText(wallet, signIn({ expirationTime: new Date(issuedAt.getTime() + 600_000) }))
    expect(labels(await rejectedText(wallet, signIn()))).toEqual(['Full text', 'Expires'])
  })
})

test('a swap that comes back with a longer path does not show its recipient or deadline as changed', async () => {
  const wallet = await walletOn(chain)
  const { usdc: usd, weth, dai } = chain.addresses
  await chain.send(chain.approve({ token: dai, amount: maxUint256 }))
  const through = (...path) => chain.swap({ amountIn: ether(10), path, deadline: maxUint256 })
  await revise(wallet, await through(dai, usd))
  const changed = labels(await revise(wallet, await through(dai, usd, weth)))
  expect(changed).toContain('Path 3')
  expect(changed.filter((label) => /Recipient|Deadline/.test(label))).toEqual([])
})

test('a rejected swap with a fresh quote has a clean card, until its minimum has really moved', async () => {
  const wallet = await walletOn(chain)
  const { timestamp } = await chain.publicClient.getBlock()
  const quoted = async (slippageBps) =>
    labels(await rejected(wallet, await chain.swap({ slippageBps, deadline: timestamp + 1200n + BigInt(slippageBps) })))
  await quoted(50)
  expect(await quoted(90)).toEqual([])
  expect(await quoted(130)).toContain('Receive at least')
  expect(await quoted(150)).toEqual([])
  expect(await quoted(190)).toContain('Receive at least')
})

test('a rejected swap that comes back without its deadline shows that', async () => {
  const wallet = await walletOn(chain)
  await rejected(wallet, await chain.swap())
  expect(labels(await rejected(wallet, await chain.swap({ deadline: maxUint256 })))).toEqual(['Deadline'])
})

test('steps of a deadline add up, and are shown once', async () => {
  const wallet = await walletOn(chain)
  const { timestamp } = await chain.publicClient.getBlock()
  const shown = []
  for (const seconds of [900n, 4200n, 7500n, 7560n])
    shown.push(labels(await rejected(wallet, await chain.swap({ deadline: timestamp + seconds }))))
  expect(shown).toEqual([[], [], ['Deadline'], []])
})

describe('a rejected permit that comes back', () => {
  const soon = Math.floor(Date.now() / 1000) + 3000
  const ofPermit2 = (expiration) => ({
    types: {
      PermitSingle: struct('PermitDetails details,address spender,uint256 sigDeadline'),
      PermitDetails: struct('address token,uint160 amount,uint48 expiration,uint48 nonce'),
    },
    primaryType: 'PermitSingle',
    domain: permit2.domain,
    message: {
      details: { token: chain.addresses.usdc, amount: usdc(41), expiration, nonce: 0 },
      spender: chain.addresses.router,
      sigDeadline: soon,
    },
  })
  const ofDai = (expiry) => ({
    types: { Permit: struct('address holder,address spender,uint256 nonce,uint256 expiry,bool allowed') },
    primaryType: 'Permit',
    domain: { chainId: chain.id, verifyingContract: chain.addresses.dai },
    message: { holder: chain.accounts[0], spender: chain.addresses.router, nonce: 0, expiry, allowed: true },
  })

  test.for([
    ['with an endless allowance shows that', ofPermit2, soon, 2 ** 48 - 1, ['Allowance ends']],
    ['with an allowance for 300 days shows that', ofPermit2, soon, soon + 300 * 86_400, ['Allowance ends']],
    ['with a date in place of one block shows that', ofPermit2, 0, soon, ['Allowance ends']],
    ["with DAI's expiry of never shows that", ofDai, soon, 0, ['Signature deadline']],
    ['a minute later is clean', ofPermit2, soon, soon + 60, []],
  ])('%s', async ([, permitUntil, first, second, changed]) => {
    const wallet = await walletOn(chain)
    await rejectedMessage(wallet, permitUntil(first))
    expect(labels(await rejectedMessage(wallet, permitUntil(second)))).toEqual(changed)
  })
})

test('a retry with another party or amount shows that one change, even after something else', async () => {
  const wallet = await walletOn(chain)
  await rejected(wallet, pay(100))
  await rejected(wallet, chain.pay())
  expect((await rejected(wallet, pay(100, carol))).changes).toEqual([['Recipient', bob, carol]])
  expect((await rejected(wallet, pay(900, carol))).changes).toEqual([['Send at most', '100 USDC', '900 USDC']])
  expect((await rejected(wallet, chain.pay({ to: carol }))).changes).toEqual([['Recipient', bob, carol]])
})

test('a rejected batch that comes back with another payee in one call shows that', async () => {
  const wallet = await walletOn(chain)
  const paying = (second) => {
    const calls = [pay(11), pay(22, second)].map(({ to, data }) => ({ to, data }))
    const batch = { version: '2.0.0', chainId: toHex(chain.id), from: chain.accounts[0], atomicRequired: false, calls }
    return rejectedRequest(wallet, 'wallet_sendCalls', [batch])
  }
  await paying(bob)
  expect((await paying(carol)).changes).toContainEqual(['Call 2: Recipient', bob, carol])
  expect((await paying(bob)).changes).toContainEqual(['Call 2: Recipient', carol, bob])
})

test('a permit that is asked for again shows a new amount, and is clean with only a new nonce', async () => {
  const wallet = await walletOn(chain)
  const ask = async (typedData) => (await rejectedMessage(wallet, typedData)).changes
  await ask(permit(usdc(5)))
  expect(await ask(permit(usdc(50)))).toEqual([['Allowance', '5 USDC', '50 USDC']])
  expect(await ask(permit(usdc(50), { nonce: 1 }))).toEqual([])
})

test('the next invoice in the inbox is clean, even to the same payee', async () => {
  const wallet = await walletOn(chain)
  const { draft, propose } = proposing(wallet.dapp)
  for (const invoice of [pay(100), pay(250), pay(250, carol)]) await propose(await draft(invoice))
  for (const { id } of await wallet.all('proposals')) {
    await wallet.owner('inbox.open', { ids: [id] })
    const card = await wallet.newCard()
    expect(card.changes).toEqual([])
    await wallet.reject(card)
  }
})

test('each change is listed once, against what the owner first saw or last answered', async () => {
  const wallet = await walletOn(chain)
  await revise(wallet, pay(100))
  await revise(wallet, pay(200))
  const third = await revise(wallet, pay(300, carol))
  expect(third.changes).toEqual([
    ['Recipient', bob, carol],
    ['Send at most', '100 USDC', '300 USDC'],
  ])
  await wallet.reject(third)
  expect((await revise(wallet, pay(400, carol))).changes).toEqual([['Send at most', '300 USDC', '400 USDC']])
})

test('a card that goes back to its first payee while the owner reads the second is not clean', async () => {
  const wallet = await walletOn(chain)
  await revise(wallet, pay(100, carol))
  await revise(wallet, pay(100))
  expect((await revise(wallet, pay(100, carol))).changes).toEqual([['Recipient', bob, carol]])
})

test('after a fee edit a slight price move is quiet, and a large one is not', async () => {
  const wallet = await walletOn(chain)
  const trade = async (amount) =>
    chain.send({ ...(await chain.swap({ amountIn: usdc(amount), to: bob })), from: bob, gas: '0x7a120' })
  async function edit({ id }, fee) {
    await wallet.owner('review.edit', { id, fee })
    return wallet.newCard()
  }
  wallet.dapp.send(await chain.swap({ slippageBps: 95 }))
  const first = await wallet.newCard()
  await trade(36)
  const second = await edit(first, 'fast')
  expect(second.changes).toEqual([])
  expect(second.quiet).toEqual(expect.arrayContaining(['Expected to receive', 'Network fee']))

  // Neither of these moves is half a percent alone.
  await trade(4200)
  const third = await edit(second, 'slow')
  expect(third.changes).toEqual([])
  await trade(4200)
  expect(labels(await edit(third, 'normal'))).toContain('Expected to receive')
})
