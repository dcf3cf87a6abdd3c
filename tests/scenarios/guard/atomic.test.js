import { toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { compacted, day, noDutyLeft, removeArchived, savedArchive, verifyTexts } from '../../support/ageing.js'
import { artifact } from '../../support/artifacts.js'
import { usdc } from '../../support/calls.js'
import { delegateIn, guardedSteps, guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { password, phrase } from '../../support/hosted.js'
import { taughtWallet } from '../../support/taught.js'

let chain
let snapshot

beforeAll(async () => {
  chain = await startGuardedChain()
  snapshot = await chain.rpc('evm_snapshot')
})
afterEach(async () => {
  await chain.setAutomine(true)
  await chain.rpc('evm_revert', [snapshot])
  snapshot = await chain.rpc('evm_snapshot')
})
afterAll(() => chain.stop())

const atomically = { id: 'order', atomicRequired: true }
const swapCalls = async () => [chain.approve(), await chain.swap()]
const statusIn = (wallet, id = 'order') => wallet.dapp.request('wallet_getCallsStatus', [id])
const hashOf = ({ delivery }) => delivery.transactions[0].hash
const minedAs = (status, review) => ({
  atomic: true,
  status,
  receipts: [{ transactionHash: hashOf(review), status: status === 200 ? '0x1' : '0x0' }],
})

/** Approves a request while no blocks are made, and gives its review's id once it is sent. */
async function leavePending(wallet, outcome) {
  const card = await wallet.cardOf(outcome)
  await chain.setAutomine(false)
  await wallet.approve(card)
  await outcome
  return card.id
}

test('atomic batches are supported for the guarded account on its chain alone', async () => {
  const wallet = await guardedWallet(chain)
  const { address: second } = await wallet.owner('accounts.derive')
  await wallet.owner('sites.connect', { origin: wallet.dapp.origin, accounts: [chain.accounts[0], second] })
  const chains = [chain.id, 5].map((id) => ({ id, name: `Chain ${id}`, rpcUrls: [chain.url] }))
  await wallet.owner('chains.replace', { chains })
  const offered = async (account) => {
    const capabilities = await wallet.dapp.request('wallet_getCapabilities', [account])
    return chains.map(({ id }) => capabilities[toHex(id)].atomic.status)
  }
  expect(await offered(chain.accounts[0])).toEqual(['supported', 'unsupported'])
  expect(await offered(second)).toEqual(['unsupported', 'unsupported'])
  await expect(wallet.sendCalls(await swapCalls(), { ...atomically, from: second })).rejects.toMatchObject({
    code: 5760,
  })
  const deployment = { data: artifact('Staking').bytecode }
  await expect(wallet.sendCalls([chain.pay(), deployment], atomically)).rejects.toMatchObject({
    code: 5760,
    message: expect.stringContaining('deploys'),
  })
})

test('a single call is atomic although it is sent as it is', async () => {
  const wallet = await guardedWallet(chain)
  const review = await wallet.carryOut(wallet.sendCalls([{ data: artifact('Staking').bytecode }], atomically))
  expect(await statusIn(wallet)).toMatchObject(minedAs(200, review))
})

test('a batch has one receipt, succeeds or fails whole, and says the same once archived', async () => {
  const wallet = await guardedWallet(chain)
  const made = await wallet.carryOut(wallet.sendCalls(await swapCalls(), atomically))
  const id = await leavePending(wallet, wallet.sendCalls(await swapCalls(), { id: 'late' }))
  expect(await statusIn(wallet, 'late')).toMatchObject({ atomic: true, status: 100, receipts: [] })
  await chain.rpc('evm_increaseTime', [1000])
  await chain.mine()
  await statusIn(wallet, 'late')
  const reverted = await settled(wallet, id)
  expect(await chain.allowance(chain.addresses.usdc)).toBe(0n)
  const both = () => Promise.all([statusIn(wallet), statusIn(wallet, 'late')])
  expect(await both()).toMatchObject([minedAs(200, made), minedAs(500, reverted)])

  await chain.mine(200)
  wallet.moveClock(40 * day)
  await wallet.unlock()
  await noDutyLeft(wallet)
  await compacted(wallet)
  const archive = await savedArchive(wallet)
  await removeArchived(wallet, archive)
  expect(await wallet.all('reviews')).toEqual([])
  expect(await both()).toMatchObject([minedAs(200, made), minedAs(500, reverted)])
  expect(await verifyTexts(archive, await wallet.journal())).toMatchObject({ transactions: 3 })
  expect(await wallet.journal(), 'the verifier still needs the setting').toContain('"guard_on"')
})

test('a batch that was sped up has the receipt of its replacement', async () => {
  const wallet = await guardedWallet(chain)
  const id = await leavePending(wallet, wallet.sendCalls(await swapCalls(), atomically))
  await wallet.owner('activity.speedUp', { id })
  const card = await wallet.nextCard()
  await wallet.approve(card)
  await wallet.until(
    async () => (await wallet.all('reviews', card.id))[0].delivery?.transactions[0]?.progress === 'accepted',
  )
  await chain.mine()
  const faster = await settled(wallet, card.id)
  expect((await guardedSteps(chain, hashOf(faster))).calls).toHaveLength(2)
  expect(await statusIn(wallet)).toMatchObject(minedAs(200, faster))
  expect(await verifyTexts(await wallet.journal())).toMatchObject({ transactions: 3 })
})

test('a batch that must be atomic is refused if the guard is removed while it waits', async () => {
  const wallet = await guardedWallet(chain)
  const { id } = await wallet.owner('guard.remove', { chainId: chain.id, account: chain.accounts[0] })
  const removal = await wallet.nextCard()
  const outcome = wallet.sendCalls(await swapCalls(), atomically)
  await wallet.until(async () => (await wallet.all('reviews')).length === 3)
  await wallet.approve(removal)
  await settled(wallet, id)
  await expect(wallet.cardOf(outcome)).rejects.toMatchObject({ data: { reason: 'GUARD_UNAVAILABLE' } })
  expect(await chain.allowance(chain.addresses.usdc)).toBe(0n)
})

test("a batch waits for another wallet's approver, and then runs guarded or not at all", async () => {
  const approver = mnemonicToAccount(phrase, { addressIndex: 1 }).address
  const wallet = await guardedWallet(chain)
  const rules = { approvers: { addresses: [approver], threshold: 1 } }
  await wallet.owner('policy.set', { policy: { version: 1, sites: rules, requesters: { owner: rules } } }, password)
  const outcome = wallet.sendCalls(await swapCalls(), atomically)
  const [{ id }] = await wallet.until(async () => (await wallet.all('proposals')).length > 0 && wallet.all('proposals'))
  expect(await statusIn(wallet)).toMatchObject({ atomic: true, status: 100 })

  const other = await taughtWallet(chain)
  await other.owner('accounts.derive')
  await delegateIn(other, chain, 'guard.turnOn', approver)
  await other.owner('approvers.cosign', { ...(await wallet.owner('approvers.request', { id })), account: approver })
  const cosigning = await other.nextCard()
  const warnings = cosigning.warnings.map(({ text }) => text).join('\n')
  expect(warnings).toContain('Unless their account is guarded, these are 2 separate transactions.')
  expect(warnings).not.toContain('These are')
  await other.approve(cosigning)
  const { text } = await other.until(async () => (await other.owner('approvers.given'))[0])
  await wallet.owner('approvers.add', { id, text })

  await delegateIn(wallet, chain, 'guard.remove')
  await wallet.owner('inbox.open', { ids: [id] })
  const blocked = await wallet.until(async () => (await wallet.all('reviews')).find(({ state }) => state === 'blocked'))
  expect(blocked.refusal.reason).toBe('GUARD_UNAVAILABLE')
  await wallet.owner('queue.reject', { id: blocked.id })

  await delegateIn(wallet, chain)
  await wallet.owner('inbox.open', { ids: [id] })
  const review = await wallet.carryOut(outcome)
  expect(await outcome).toEqual({ id: 'order' })
  expect((await guardedSteps(chain, hashOf(review))).calls).toHaveLength(2)
  expect(await statusIn(wallet)).toMatchObject(minedAs(200, review))
  expect(await chain.balanceOf(chain.addresses.usdc)).toBe(usdc(99_000))
  expect(await verifyTexts(await wallet.journal())).toMatchObject({ transactions: 4, approvals: 1 })
})
