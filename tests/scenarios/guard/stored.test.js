import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { countersign } from '../../support/command.js'
import { delegateIn, guardedSteps, guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { newProfile, password } from '../../support/hosted.js'
import { softPasskey } from '../../support/soft-passkey.js'
import { taughtWallet } from '../../support/taught.js'

let chain, account, scope

beforeAll(async () => {
  chain = await startGuardedChain()
  account = chain.accounts[0]
  scope = { chainId: chain.id, account }
})
afterAll(() => chain.stop())
beforeEach(async () => {
  const snapshot = await chain.rpc('evm_snapshot')
  return () => chain.rpc('evm_revert', [snapshot])
})

const guardsOf = async (wallet) => (await wallet.all('records', 'guards'))[0]?.guarded
const backUp = async (wallet) => ({ ...(await wallet.owner('backup.create', {}, password)), password })
const guardDifferences = async (wallet, backup) =>
  (await wallet.owner('backup.preview', backup)).differences.filter(({ kind }) => kind === 'Guard')

test('a backup brings the guard to a new profile, and to a wallet that lacks it, but undoes no removal unasked', async () => {
  const wallet = await guardedWallet(chain)
  const backup = await backUp(wallet)
  const restored = newProfile()
  onTestFinished(restored.close)
  await restored.owner('backup.restore', backup)
  expect(await guardsOf(restored)).toEqual([scope])

  const other = await taughtWallet(chain)
  await other.owner('backup.merge', backup, password)
  expect(await guardsOf(other)).toEqual([scope])

  await delegateIn(wallet, chain, 'guard.remove')
  expect(await guardDifferences(wallet, backup)).toMatchObject([{ address: account, undoes: 'removal' }])
  await wallet.owner('backup.merge', backup, password)
  expect(await guardsOf(wallet)).toEqual([])
  expect(countersign(['verify', '-'], await restored.journal())).toMatchObject({ status: 0 })
})

test('removing an account or a chain forgets its guards, and no others', async () => {
  const wallet = await guardedWallet(chain)
  const { address } = await wallet.owner('accounts.derive', { index: 1 })
  await delegateIn(wallet, chain, 'guard.turnOn', address)
  await wallet.owner('accounts.remove', { address }, password)
  const [anvil] = (await wallet.owner('chains.list')).chains
  await wallet.owner('chains.replace', { chains: [anvil, { ...anvil, id: 5 }] })
  expect(await guardsOf(wallet)).toEqual([scope])
  await wallet.owner('chains.remove', { id: chain.id })
  expect(await guardsOf(wallet)).toEqual([])
})

test.each([
  ['resets it', (wallet) => wallet.owner('backup.resetUnreadable', {}, password)],
  ["ticks a backup's", (wallet, backup) => wallet.owner('backup.merge', { ...backup, also: ['guards'] }, password)],
])('a damaged list blocks every review, even after a merge, until the owner %s', async (_, repair) => {
  const wallet = await guardedWallet(chain)
  const withoutGuard = await backUp(await taughtWallet(chain))
  await wallet.put('records', 'torn', 'guards')
  await wallet.owner('backup.merge', withoutGuard, password)
  await expect(wallet.dapp.send(chain.pay())).rejects.toMatchObject({
    message: expect.stringContaining('Reset them in Settings'),
    data: { reason: 'POLICY_UNAVAILABLE' },
  })
  expect((await wallet.owner('backup.damage')).unreadable).toEqual(['guards'])
  expect(await wallet.owner('assets.balances', scope)).toHaveProperty('native')

  await repair(wallet, withoutGuard)
  expect(await wallet.owner('guard.status', scope)).toMatchObject({ isOn: false, delegate: expect.any(String) })
  await delegateIn(wallet, chain)
  expect(await guardsOf(wallet)).toEqual([scope])
})

describe('with a passkey', () => {
  /** The guard is off. The passkey holds no key, so it is only the policy that asks for it: above this much ETH. */
  async function start(above = String(10n ** 24n)) {
    const rules = {
      require_passkey: above ? { above: [{ chain_id: chain.id, asset: 'native', amount: above }] } : false,
    }
    const wallet = await taughtWallet(chain, { rules })
    const passkey = softPasskey()
    const secret = { kind: 'key', key: `0x${'42'.repeat(32)}` }
    await wallet.owner('accounts.import', { secret })
    await passkey.enrol(wallet, secret)

    async function approve(card) {
      expect(card.needsPasskey).toBe(true)
      await expect(wallet.approve(card)).rejects.toThrow('needs your passkey')
      await wallet.approve(card, [passkey.answer(card.reviewHash)])
      return settled(wallet, card.id)
    }
    async function change(type) {
      await wallet.owner(type, scope)
      expect((await approve(await wallet.nextCard())).state).toBe('reconciled')
    }
    async function swapCard() {
      const calls = [chain.approve(), await chain.swap()].map(({ to, data }) => ({ to, data }))
      const chainId = `0x${chain.id.toString(16)}`
      return wallet.cardOf(wallet.dapp.request('wallet_sendCalls', [{ version: '2.0.0', chainId, calls }]))
    }
    const unconfirmed = () => passkey.confirm(wallet, 'passkeys.listUnconfirmed')
    return { wallet, passkey, approve, change, swapCard, unconfirmed, swap: async () => approve(await swapCard()) }
  }
  const deleteGuards = (wallet) => wallet.put('records', { version: 1, guarded: [] }, 'guards')

  test('turning on, a guarded action after a restart, and removing each need it, and later approvals go on', async () => {
    const { wallet, approve, change, swapCard, swap, unconfirmed } = await start()
    await change('guard.turnOn')
    const card = await swapCard()
    await wallet.stopWorker()
    const redrawn = await wallet.nextCard()
    expect({ ...redrawn, outcome: card.outcome }).toEqual(card)
    const [{ hash }] = (await approve(redrawn)).delivery.transactions
    expect(await guardedSteps(chain, hash)).toBeDefined()

    await change('guard.remove')
    expect(await unconfirmed()).toEqual([])
    expect((await swap()).state).toBe('reconciled')
    expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
  })

  test('a guard that a script deleted blocks the next action, until it is turned on again or confirmed', async () => {
    const { wallet, passkey, change, swap, unconfirmed } = await start()
    const value = `${account} on chain ${chain.id}`
    const refusal = { reason: 'POLICY_UNAVAILABLE', details: [{ label: 'Guard turned off', value }] }
    await change('guard.turnOn')
    await deleteGuards(wallet)
    await passkey.confirm(wallet, 'accounts.rename', { address: account, name: 'Main' })
    expect(await swap()).toMatchObject({ refusal })
    await change('guard.turnOn')
    expect((await swap()).state).toBe('reconciled')

    await deleteGuards(wallet)
    expect(await swap()).toMatchObject({ refusal })
    const fingerprints = (await unconfirmed()).map(({ fingerprint }) => fingerprint)
    await passkey.confirm(wallet, 'passkeys.confirm', { fingerprints })
    expect((await swap()).state).toBe('reconciled')
  })

  test('resetting a damaged list with it leaves nothing unconfirmed', async () => {
    const { wallet, passkey, change, unconfirmed } = await start()
    await change('guard.turnOn')
    await wallet.put('records', 'torn', 'guards')
    await passkey.confirm(wallet, 'backup.resetUnreadable', {}, password)
    expect(await unconfirmed()).toEqual([])
  })

  test('a removal that needed only the password leaves nothing unconfirmed', async () => {
    const { wallet, passkey, unconfirmed } = await start(null)
    await delegateIn(wallet, chain)
    await passkey.confirm(wallet, 'accounts.rename', { address: account, name: 'Main' })
    await delegateIn(wallet, chain, 'guard.remove')
    expect(await unconfirmed()).toEqual([])
  })
})
