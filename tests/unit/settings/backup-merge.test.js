import { expect, test } from 'vitest'
import { decodersIn } from '../../../lib/core/decode/imported/files.ts'
import { countersign } from '../../support/command.js'
import { key, newProfile, newWallet, password } from '../keys/support.js'

const [bob, eve] = ['0x70997970C51812dc3A010C7d01b50e0d17dc79C8', '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC']
const [app, shop] = ['https://app.example', 'https://shop.example']
const chain = (id, host = 'old.example') => ({ id, name: `Chain ${id}`, rpcUrls: [`https://${host}/SecretKey123`] })
const policyOf = (max_slippage_bps) => ({ version: 1, sites: { max_slippage_bps } })
const decoders = decodersIn([{ path: 'Vault.json', text: '["function stake(uint256 amount)"]' }])
const lists = 'accounts.list chains.list sites.list book.list decoders.list policy.get settings.get'.split(' ')

async function settingsOf(wallet) {
  const [{ accounts }, ...others] = await Promise.all(lists.map((type) => wallet.send(type)))
  return [accounts.map(({ address }) => address), ...others, (await wallet.record('tokens'))?.chains]
}

async function furnish(wallet) {
  const imported = await wallet.import({ kind: 'key', key })
  const [{ address: main }] = await wallet.accounts()
  await wallet.send('chains.replace', { chains: [chain(7), chain(8)] })
  await wallet.send('book.add', {
    entries: [
      { chain_id: 7, address: bob, name: 'Bob' },
      { chain_id: 7, address: eve, name: 'Eve' },
    ],
  })
  const { address: second } = await wallet.send('accounts.derive', {})
  await wallet.send('sites.connect', { origin: app, accounts: [main] })
  await wallet.send('sites.connect', { origin: shop, accounts: [main, second] })
  await wallet.send('decoders.add', { decoders, group: 'out' })
  await wallet.send('settings.setAutoLock', { minutes: 240 })
  await wallet.sendAs(password, 'policy.set', { policy: policyOf(5000) })
  await wallet.put('records', { version: 1, chains: { 7: [eve] } }, 'tokens')
  return { main, imported }
}

async function withdraw(wallet, { main, imported }) {
  await wallet.sendAs(password, 'accounts.remove', { address: imported })
  await wallet.send('chains.replace', { chains: [chain(7, 'new.example')] })
  await wallet.send('book.remove', { chain_id: 7, address: eve })
  await wallet.send('book.rename', { chain_id: 7, address: bob, name: 'Robert' })
  await wallet.send('sites.disconnect', { origin: app })
  await wallet.send('sites.connect', { origin: shop, accounts: [main] })
  await wallet.send('decoders.remove', { ids: (await wallet.send('decoders.list')).decoders.map(({ id }) => id) })
  await wallet.send('settings.setAutoLock', { minutes: 15 })
  await wallet.send('policy.tighten', { policy: policyOf(50) })
  await wallet.put('records', { version: 1, chains: { 7: [] } }, 'tokens')
}

const backupOf = async (wallet) => ({ ...(await wallet.sendAs(password, 'backup.create')), password })
const summary = ({ differences }) =>
  differences.map(({ kind, name, undoes }) => `${kind}: ${name}: ${undoes ?? 'added'}`)

async function afterWithdrawals() {
  const wallet = await newWallet()
  const held = await furnish(wallet)
  const [before, backup] = [await settingsOf(wallet), await backupOf(wallet)]
  await withdraw(wallet, held)
  return { wallet, backup, before, after: await settingsOf(wallet) }
}

test('what the owner removed or changed after a backup stays so, and the preview names each', async () => {
  const { wallet, backup, after } = await afterWithdrawals()
  const stored = await wallet.dump()
  const preview = await wallet.send('backup.preview', backup)
  expect(summary(preview)).toEqual([
    'Account: Account 2: removal',
    "Policy: The backup's policy: change",
    'Chain: Chain 7: change',
    'Chain: Chain 8: removal',
    `Site: ${app}: removal`,
    `Site: ${shop}: change`,
    'Address book: Eve: removal',
    'Address book: Bob: change',
    'Decoder: Vault.json: removal',
    'Token: A token on Chain 7: removal',
    'Preference: Time to lock: change',
  ])
  expect(preview.policyChanges).toMatchObject([{ changes: [{ before: '0.5%', after: '50%', loosens: true }] }])
  expect(JSON.stringify(preview)).not.toContain('SecretKey')
  expect(await wallet.dump()).toEqual(stored)

  expect(await wallet.sendAs(password, 'backup.merge', backup)).toMatchObject({ accountsAdded: 0, accountsLeft: 0 })
  expect(await settingsOf(wallet)).toEqual(after)
  expect(JSON.parse((await wallet.record('vault')).json).secrets).toHaveLength(1)
  const { lines, checkpoint } = await wallet.send('journal.export', {})
  expect(JSON.parse(lines.at(-1))).toMatchObject({ event: 'backup_restored', policy: policyOf(50) })
  expect(countersign(['verify', '-'], [...lines, checkpoint].join('\n'))).toMatchObject({ status: 0 })
})

test('what the owner ticks comes back, and nothing else', async () => {
  const { wallet, backup, before } = await afterWithdrawals()
  const { differences } = await wallet.send('backup.preview', backup)
  await wallet.sendAs(password, 'backup.merge', {
    ...backup,
    also: [differences.find(({ name }) => name === 'Eve').id],
  })
  expect((await wallet.send('book.list')).map(({ name }) => name).sort()).toEqual(['Eve', 'Robert'])
  expect(await wallet.send('sites.list')).toHaveLength(1)
  await wallet.sendAs(password, 'backup.merge', { ...backup, also: differences.map(({ id }) => id) })
  const [accounts, ...others] = await settingsOf(wallet)
  expect([accounts.sort(), ...others]).toEqual([before[0].sort(), ...before.slice(1)])
})

test('withdrawals outlast a move to a new profile, and a damaged vault', async () => {
  const { wallet, backup, after } = await afterWithdrawals()
  const later = await backupOf(wallet)
  await wallet.put('records', 'rubbish', 'vault')
  await wallet.send('backup.restore', backup)
  expect((await settingsOf(wallet)).slice(1)).toEqual(after.slice(1))

  const moved = await newProfile()
  await moved.send('backup.restore', later)
  await moved.sendAs(password, 'backup.merge', backup)
  expect(await settingsOf(moved)).toEqual(after)
})

test("another device's backup adds what is new here, and revives nothing that was removed here", async () => {
  const other = await newWallet()
  await furnish(other)
  await other.send('chains.replace', { chains: [chain(7), chain(8), chain(9)] })
  await other.send('sites.connect', { origin: 'https://new.example' })
  const backup = await backupOf(other)

  const wallet = await newWallet()
  await withdraw(wallet, await furnish(wallet))
  const added = summary(await wallet.send('backup.preview', backup)).filter((line) => line.endsWith('added'))
  // The journal does not record the tokens on display, so only a wallet's own backup shows that one was removed.
  expect(added).toEqual([
    'Chain: Chain 9: added',
    'Site: https://new.example: added',
    'Token: A token on Chain 7: added',
  ])
  await wallet.sendAs(password, 'backup.merge', backup)
  expect((await wallet.send('sites.list')).map(({ origin }) => origin)).toEqual(['https://new.example', shop])
  expect((await wallet.send('chains.list')).chains).toMatchObject([chain(7, 'new.example'), chain(9)])
  expect(await wallet.send('settings.get')).toEqual({ autoLockMinutes: 15 })
})

test("a wallet that still has its defaults takes the backup's RPCs and policy", async () => {
  const other = await newWallet()
  await other.send('chains.replace', { chains: [chain(1)] })
  await other.sendAs(password, 'policy.set', { policy: policyOf(50) })
  await other.send('settings.setAutoLock', { minutes: 5 })
  const backup = await backupOf(other)
  const wallet = await newWallet()
  await wallet.sendAs(password, 'backup.merge', backup)
  expect((await wallet.send('chains.list')).chains[0]).toMatchObject(chain(1))
  expect(await wallet.send('policy.get')).toEqual({ policy: policyOf(50) })
  expect(await wallet.send('settings.get')).toEqual({ autoLockMinutes: 5 })
})
