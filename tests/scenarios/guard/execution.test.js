import { maxUint256 } from 'viem'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { actionSchema } from '../../../lib/core/action/action.ts'
import { delegate } from '../../../lib/core/action/guard/contracts.ts'
import { hashAction } from '../../../lib/core/action/hash.ts'
import { usdc } from '../../support/calls.js'
import { delegateIn, guardedSteps, guardedWallet, startGuardedChain } from '../../support/guard.js'

let chain

beforeAll(async () => {
  chain = await startGuardedChain()
})
afterAll(() => chain.stop())

const hashesOf = ({ delivery }) => delivery.transactions.map(({ hash }) => hash)
const codeOfAccount = () => chain.publicClient.getCode({ address: chain.accounts[0] })
const rehashed = (action) => ({ action, review_hash: hashAction(actionSchema.parse(action)) })

test('the owner delegates to the pinned contract, and removes that again', async () => {
  const wallet = await guardedWallet(chain)
  expect(await codeOfAccount()).toBe(`0xef0100${delegate.address.slice(2).toLowerCase()}`)
  await delegateIn(wallet, chain, 'guard.remove')
  expect(await codeOfAccount()).toBeUndefined()
  expect(await wallet.all('records', 'guards')).toEqual([{ version: 1, guarded: [] }])
})

test('a batch is one transaction, with its calls between the checks', async () => {
  const wallet = await guardedWallet(chain)
  const review = await wallet.carryOut(wallet.sendCalls([chain.approve(), await chain.swap()]))
  expect(review).toMatchObject({ state: 'reconciled', reconciliation: { verdict: 'within' } })
  expect(hashesOf(review)).toHaveLength(1)
  const { calls, hooks } = await guardedSteps(chain, hashesOf(review)[0])
  expect(calls.map(({ target }) => target)).toEqual([chain.addresses.usdc, chain.addresses.router])
  expect(hooks).toHaveLength(5)
})

test.each(['pay', 'transfer', 'approve'])('a lone %s stays a plain transaction', async (kind) => {
  const wallet = await guardedWallet(chain)
  const review = await wallet.carryOut(wallet.dapp.send(chain[kind]()))
  expect(review.state).toBe('reconciled')
  expect(await guardedSteps(chain, hashesOf(review)[0])).toBeUndefined()
})

test.each([
  ['no minimum', { amountOutMin: 0n }, 50n],
  ['too wide a minimum', { slippageBps: 3000 }, 1000n],
])('a swap with %s gets one within the policy', async (_, terms, bps) => {
  await chain.send(chain.approve({ amount: maxUint256 }))
  const wallet = await guardedWallet(chain)
  const quote = await chain.quote(usdc(1000), [chain.addresses.usdc, chain.addresses.weth])
  const review = await wallet.carryOut(wallet.dapp.send(await chain.swap(terms)))
  expect(review.subject.action.receive_min).toMatchObject([{ amount: quote - (quote * bps) / 10_000n }])
  expect(review.state).toBe('reconciled')
  expect(await guardedSteps(chain, hashesOf(review)[0])).toBeDefined()
})

test('a submitted action is guarded, and cannot opt out by cutting the terms off its policy version', async () => {
  const wallet = await guardedWallet(chain)
  const { action } = await wallet.dapp.prepare([chain.approve(), await chain.swap()])
  const bare = { ...action, policy_version: action.policy_version.replace(/-g.*/, '') }
  await expect(wallet.dapp.submit(rehashed(bare))).rejects.toMatchObject({ data: { reason: 'POLICY_CHANGED' } })

  const { policy_version } = await wallet.dapp.request('countersign_getContext', [])
  const review = await wallet.carryOut(wallet.dapp.submit(rehashed({ ...action, policy_version })))
  expect(await guardedSteps(chain, hashesOf(review)[0])).toBeDefined()
})
