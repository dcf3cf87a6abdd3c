import { maxUint160, maxUint256 } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { maxChecksPerTarget } from '../../../lib/chain/guard/exposure.ts'
import { guardedSteps, guardedWallet, startGuardedChain } from '../../support/guard.js'
import { checksIn, reviewOf, selfBound } from '../../support/guard-terms.js'
import { installPermit2, permit2ChainOptions } from '../../support/permit2.js'
import { lastingPart } from '../../support/proposals.js'
import { startProxy } from '../../support/proxy.js'
import { linesOf } from '../../support/taught.js'
import { deployed, heldToken, overtaken, planOf } from '../../support/turncoat.js'

let chain
let account
let permit2

beforeAll(async () => {
  chain = await startGuardedChain(permit2ChainOptions)
  account = chain.accounts[0]
  permit2 = await installPermit2(chain)
})
afterAll(() => chain.stop())

const dai = () => `erc20:${chain.addresses.dai.toLowerCase()}`

async function stage({ rpcUrls, contracts = [] } = {}) {
  const thief = await deployed(chain, 'Turncoat')
  const wallet = await guardedWallet(chain, { contracts: [thief, ...contracts], rpcUrls })
  return { thief, wallet, poke: () => wallet.dapp.send(thief.call('poke')) }
}

async function withoutLogs() {
  const proxy = await startProxy(chain.url)
  onTestFinished(() => proxy.stop())
  proxy.fail('eth_getLogs', { error: { code: -32602, message: 'range too large' } })
  return proxy
}

/** Each gives `thief` a standing allowance behind the wallet's back, and returns the balance at risk and the theft. */
const allowances = {
  async 'an unlisted token'(thief) {
    const token = await heldToken(chain, thief)
    return [token.asset(), token.call('transferFrom', [account, thief, 1n])]
  },
  async 'an unlisted token through Permit2'(thief) {
    const token = await heldToken(chain, permit2.address)
    await chain.send(permit2.call('approve', [token.address, thief, maxUint160, 2 ** 40]))
    const data = `0x36c78516${[account, thief, '0x1', token.address].map((word) => word.slice(2).padStart(64, '0')).join('')}`
    return [token.asset(), { to: permit2.address, data }]
  },
  async 'an ERC-721 collection'(thief) {
    const art = await deployed(chain, 'Artworks', [account])
    await art.write('setApprovalForAll', [thief, true], account)
    return [art.asset('erc721'), art.call('transferFrom', [account, thief, 2n])]
  },
  async 'one ERC-721 token'(thief) {
    const art = await deployed(chain, 'Artworks', [account])
    await art.write('approve', [thief, 2n], account)
    return [art.asset('erc721'), art.call('transferFrom', [account, thief, 2n])]
  },
  async 'an ERC-1155 collection'(thief) {
    const tickets = await deployed(chain, 'Tickets', [account])
    await tickets.write('setApprovalForAll', [thief, true], account)
    return [
      `${tickets.asset('erc1155')}/2`,
      tickets.call('safeTransferFrom', [account, chain.accounts[1], 2n, 1n, '0x']),
    ]
  },
}

test.each(Object.keys(allowances))('%s, allowed elsewhere, is bound at zero on every road', async (kind) => {
  const { thief, wallet, poke } = await stage()
  const [asset, theft] = await allowances[kind](thief.address)
  const submitted = await reviewOf(wallet, wallet.dapp.submit(await selfBound(wallet, thief.call('poke'))))
  expect(checksIn(submitted)).toContainEqual([asset, 0n])

  const { receipt, review } = await overtaken(chain, wallet, poke(), planOf(thief, [theft]))
  expect(checksIn(review)).toContainEqual([asset, 0n])
  expect(review.subject.guard.gaps).toBeUndefined()
  expect(receipt.status).toBe('reverted')
})

test('an allowance from before the guard binds a proposal, and a payment to the contract', async () => {
  const thief = await deployed(chain, 'Turncoat')
  const token = await heldToken(chain, thief.address)
  const wallet = await guardedWallet(chain, { contracts: [thief] })
  const payment = await reviewOf(wallet, wallet.dapp.send(chain.pay({ to: thief.address })))
  expect(checksIn(payment)).toEqual([[token.asset(), 0n]])

  const proposal = lastingPart((await wallet.dapp.prepare(thief.call('poke'))).action)
  await wallet.dapp.request('countersign_propose', [{ proposal }])
  const [{ id }] = await wallet.all('proposals')
  await wallet.owner('inbox.open', { ids: [id] })
  const [review] = await wallet.all('reviews', (await wallet.nextCard()).id)
  expect(checksIn(review)).toEqual([[token.asset(), 0n]])
})

test('a revoked allowance and another spender cost no check', async () => {
  const { thief, wallet, poke } = await stage()
  await (await heldToken(chain, thief.address)).write('approve', [thief.address, 0n], account)
  await heldToken(chain, chain.accounts[5])
  expect(checksIn(await reviewOf(wallet, poke()))).toBeUndefined()
})

test('a permit that the wallet signed counts before anyone has used it', async () => {
  const { thief, wallet, poke } = await stage()
  const fields = ['owner address', 'spender address', 'value uint256', 'nonce uint256', 'deadline uint256']
  const signing = wallet.signTyped({
    domain: { name: 'Dai Stablecoin', version: '1', chainId: chain.id, verifyingContract: chain.addresses.dai },
    types: { Permit: fields.map((field) => field.split(' ')).map(([name, type]) => ({ name, type })) },
    primaryType: 'Permit',
    message: {
      owner: account,
      spender: thief.address,
      value: 5n,
      nonce: 0n,
      deadline: Math.floor(Date.now() / 1000) + 1800,
    },
  })
  await wallet.approve(await wallet.cardOf(signing))
  await signing
  expect(checksIn(await reviewOf(wallet, poke()))).toEqual([[dai(), 0n]])
})

test('a held token is exposed to its own functions, except the standard ones', async () => {
  const token = await heldToken(chain)
  const { wallet } = await stage({ contracts: [token] })
  const approval = wallet.dapp.send(token.call('approve', [chain.addresses.router, 1n]))
  expect(checksIn(await reviewOf(wallet, approval))).toBeUndefined()
  const { receipt } = await overtaken(
    chain,
    wallet,
    wallet.dapp.send(token.call('checkIn')),
    token.call('setToll', [1n]),
  )
  expect(receipt.status).toBe('reverted')
})

test('without logs, known and added tokens are still found, and a refused submission has a way out', async () => {
  const { thief, wallet, poke } = await stage({ rpcUrls: [(await withoutLogs()).url] })
  const added = await heldToken(chain, thief.address)
  await wallet.put('records', { version: 1, chains: { [chain.id]: [added.address] } }, 'tokens')
  await chain.send(chain.approve({ token: chain.addresses.dai, spender: thief.address, amount: maxUint256 }))

  const early = wallet.dapp.submit(await selfBound(wallet, thief.call('poke')))
  await expect(early).rejects.toMatchObject({
    data: { reason: 'POLICY_CHANGED' },
    message: expect.stringMatching(/is able to take/),
  })
  const again = wallet.dapp.submit(await selfBound(wallet, thief.call('poke')))
  const zeroes = [dai(), added.asset()].sort().map((asset) => [asset, 0n])
  expect(checksIn(await reviewOf(wallet, again))).toEqual(zeroes)
  expect((await reviewOf(wallet, poke())).subject.guard.gaps).toEqual({ assets: [], partial: true })
})

test('an RPC that limits the range gives its recent logs, and one that hangs delays no context', async () => {
  const proxy = await startProxy(chain.url)
  onTestFinished(() => proxy.stop())
  const isWide = ({ method, params }) => method === 'eth_getLogs' && params[0].toBlock - params[0].fromBlock >= 10
  proxy.fail(isWide, { error: { code: -32602, message: 'range too large' } })
  const { thief, wallet, poke } = await stage({ rpcUrls: [proxy.url] })
  const token = await heldToken(chain, thief.address)
  expect((await reviewOf(wallet, poke())).subject.guard).toMatchObject({
    exposed: [{ asset: token.asset() }],
    gaps: { partial: true },
  })
  const held = proxy.hold('eth_getLogs')
  const bound = await wallet.dapp.request('countersign_getContext', [])
  held.release()
  expect(bound.policy_version).toMatch(/-g/)
})

test("a stranger's forged approvals get no check, so they cannot revert anything", async () => {
  const { thief, wallet, poke } = await stage()
  const token = await heldToken(chain, thief.address)
  const spam = []
  for (const mood of [0n, 1n, 2n, 3n]) {
    spam.push(await deployed(chain, 'Spam'))
    await spam.at(-1).write('setMood', [mood])
    await spam.at(-1).write('forge', [account, thief.address])
  }
  const submitted = await reviewOf(wallet, wallet.dapp.submit(await selfBound(wallet, thief.call('poke'))))
  expect(checksIn(submitted)).toEqual([[token.asset(), 0n]])
  const { receipt, review } = await overtaken(chain, wallet, poke(), spam[0].call('setMood', [1n]))
  expect(receipt.status).toBe('success')
  expect(review.subject.guard.gaps.assets).toContain(spam[0].asset())
})

test.each([1n, 2n])(
  'a token that the account approved, and that misleads an enforcer in way %s, is left out and named',
  async (mood) => {
    const { thief, wallet, poke } = await stage()
    const [token, spam] = [await heldToken(chain, thief.address), await deployed(chain, 'Spam')]
    await spam.write('setMood', [mood])
    await spam.write('forge', [account, thief.address], account)
    const review = await wallet.carryOut(poke())
    expect(review.state).toBe('reconciled')
    expect(review.subject.guard).toMatchObject({
      exposed: [{ asset: token.asset() }],
      gaps: { assets: [spam.asset()] },
    })
  },
)

test('the checks for one target are limited, and the rest are named', async () => {
  const { thief, wallet, poke } = await stage()
  for (let count = 0; count <= maxChecksPerTarget; count++) await heldToken(chain, thief.address)
  const review = await wallet.carryOut(poke())
  expect(review.state).toBe('reconciled')
  expect(checksIn(review)).toHaveLength(maxChecksPerTarget)
  expect(linesOf(await wallet.look(poke()))).toContain(
    'Not checked: 1 other token that this call may be allowed to take',
  )
})

test("a requester's own lone transfer of a known token stays plain", async () => {
  const { wallet } = await stage()
  const { delivery } = await wallet.carryOut(wallet.dapp.submit(await selfBound(wallet, chain.transfer())))
  expect(await guardedSteps(chain, delivery.transactions[0].hash)).toBeUndefined()
})
