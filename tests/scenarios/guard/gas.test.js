import { maxUint256, toHex } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { startAmsterdamNode } from '../../support/amsterdam-node.js'
import { delegateIn, guardedWallet, startGuardedChain } from '../../support/guard.js'
import { checksIn, selfBound } from '../../support/guard-terms.js'
import { actAsNitro } from '../../support/nitro.js'
import { startProxy } from '../../support/proxy.js'
import { taughtWallet } from '../../support/taught.js'
import { deployed, heldToken, minedAfter } from '../../support/turncoat.js'

let chain

beforeAll(async () => {
  chain = await startGuardedChain()
})
afterAll(() => chain.stop())

function stoppedLater(server) {
  onTestFinished(() => server.stop())
  return server
}

async function newChain(chainId) {
  return stoppedLater(await startGuardedChain({ chainId }))
}

const hashOf = ({ delivery }) => delivery.transactions[0].hash

async function mined(wallet, outcome) {
  const review = await wallet.carryOut(outcome)
  expect(review.state).toBe('reconciled')
  return review
}

test('checks in slots that were never used fit the figures that any requester gets, with room', async () => {
  const thief = await deployed(chain, 'Turncoat')
  for (let count = 0; count < 4; count++) await heldToken(chain, thief.address)
  const wallet = await guardedWallet(chain, { contracts: [thief] })
  const review = await mined(wallet, wallet.dapp.submit(await selfBound(wallet, thief.call('poke'))))
  const { gasUsed } = await chain.receipt(hashOf(review))
  expect(checksIn(review)).toHaveLength(4)
  expect(Number(gasUsed)).toBeLessThan(4 * review.subject.guard.gas.per_check * 0.8)
})

test('a costly balanceOf gets more gas, and a requester that binds for itself is told how to give it', async () => {
  const token = await heldToken(chain, undefined, 'CostlyToken')
  const wallet = await guardedWallet(chain)
  const calls = [chain.transfer({ token: token.address }), chain.pay()]
  await mined(wallet, wallet.sendCalls(calls))
  await expect(wallet.dapp.submit(await selfBound(wallet, calls))).rejects.toThrow(/higher gas limit/)
  const raised = (action) => ({ ...action, calls: action.calls.map((call) => ({ ...call, gas_limit: 700_000 })) })
  await mined(wallet, wallet.dapp.submit(await selfBound(wallet, calls, raised)))
})

test("a site's huge or tight gas limit does not break a guarded request", async () => {
  await chain.send(chain.approve({ amount: maxUint256 }))
  const wallet = await guardedWallet(chain)
  const tight = BigInt(await chain.rpc('eth_estimateGas', [await chain.swap()]))
  for (const gas of [tight, 21_000, 2 ** 24, 29_000_000, 2 ** 40]) {
    const review = await mined(wallet, wallet.dapp.send({ ...(await chain.swap()), gas: toHex(gas) }))
    expect(checksIn(review)).toBeDefined()
  }
})

test("under Amsterdam the authorisation and each check's new slots are paid for", async () => {
  const sepolia = await newChain(11155111)
  const node = stoppedLater(await startAmsterdamNode(sepolia))
  const wallet = await guardedWallet(sepolia, { rpcUrls: [stoppedLater(await startProxy(node.url)).publicUrl] })
  const [delegation] = await wallet.all('reviews')
  const review = await mined(
    wallet,
    wallet.dapp.submit(await selfBound(wallet, [sepolia.approve(), await sepolia.swap()])),
  )
  for (const each of [delegation, review]) {
    const { receipt } = node.minedAs(hashOf(each))
    expect(receipt.status).toBe(1n)
  }
  expect(checksIn(review)).toHaveLength(2)
})

test('on Nitro the limit covers the L1 gas of the hooks and the authorisation, and the terms outlast a block', async () => {
  const arbitrum = await newChain(42161)
  const proxy = stoppedLater(await startProxy(arbitrum.url))
  const { l1GasOf } = actAsNitro(proxy)
  const wallet = await guardedWallet(arbitrum, { rpcUrls: [proxy.publicUrl] })
  const [delegation] = await wallet.all('reviews')
  const { gas } = await arbitrum.publicClient.getTransaction({ hash: hashOf(delegation) })
  expect(gas).toBeGreaterThan(46_000n + l1GasOf(`0x${'ff'.repeat(100)}`))

  const version = async () => (await wallet.dapp.request('countersign_getContext', [])).policy_version
  const before = await version()
  await arbitrum.rpc('evm_setBlockGasLimit', [toHex(30_020_000)])
  await arbitrum.mine()
  expect(await version()).toBe(before)

  const bound = await selfBound(wallet, [arbitrum.approve(), await arbitrum.swap()])
  const hash = hashOf(await mined(wallet, wallet.dapp.submit(bound)))
  const [sent, { gasUsed }] = [await arbitrum.publicClient.getTransaction({ hash }), await arbitrum.receipt(hash)]
  expect(sent.gas).toBeGreaterThan(gasUsed + (l1GasOf(sent.input) * 5n) / 4n)
})

test('a development chain whose clock was moved works, and its expiry still reverts', async () => {
  const wallet = await taughtWallet(chain)
  await chain.rpc('evm_increaseTime', [30 * 86_400])
  await chain.mine()
  await delegateIn(wallet, chain)
  const send = async () => wallet.dapp.send(await chain.swapEth({ deadline: maxUint256 }))
  const card = await wallet.cardOf(send())
  const [{ subject }] = await wallet.all('reviews', card.id)
  expect(subject.guard.clock_offset).toBeGreaterThan(29 * 86_400)
  expect((await minedAfter(chain, { to: chain.deployer }, () => wallet.approve(card))).status).toBe('success')

  const late = await wallet.cardOf(send())
  const receipt = await minedAfter(chain, { to: chain.deployer }, async () => {
    await wallet.approve(late)
    await late.outcome
    await chain.rpc('evm_increaseTime', [3600])
  })
  expect(receipt.status).toBe('reverted')
})
