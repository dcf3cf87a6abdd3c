import { sha256, stringToHex } from 'viem'
import { mnemonicToAccount, privateKeyToAddress } from 'viem/accounts'
import { describe, expect, test } from 'vitest'
import { devicePhrase, softDevice } from '../../support/device.js'
import { key, newProfile, newWallet, password } from './support.js'

// The vault and its backups, with accounts of devices and watched accounts.

const [ledger, qr, third] = [softDevice(), softDevice({ index: 1, kind: 'qr' }), softDevice({ index: 2 })]
const stranger = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'
const ofKey = { address: privateKeyToAddress(key), signer: ledger.account.signer }
const seed = { kind: 'phrase', phrase: devicePhrase }

const listed = async (wallet) => (await wallet.accounts()).map(({ name, signer }) => `${name}: ${signer.kind}`)
const vaultOf = async (wallet) => JSON.parse((await wallet.record('vault')).json)
const pair = (wallet, ...accounts) => wallet.send('accounts.addDevice', { accounts })
const watch = (wallet, text) => wallet.send('accounts.watch', { text })
const remove = (wallet, address) => wallet.sendAs(password, 'accounts.remove', { address })
const backupOf = async (wallet) => ({ ...(await wallet.sendAs(password, 'backup.create')), password })
const merge = (wallet, backup, also = []) =>
  wallet.sendAs(password, 'backup.merge', { ...backup, also: also.map((address) => `account ${address}`) })

async function previewOf(wallet, backup) {
  const { differences } = await wallet.send('backup.preview', backup)
  return differences.map(({ name, undoes }) => `${name}: ${undoes ?? 'added'}`)
}

/** A backup of another wallet. The journal of the wallet that merges it must have no backup of its own. */
async function backupWith(furnish) {
  const wallet = await newWallet()
  await furnish(wallet)
  return backupOf(wallet)
}

async function restored(backup) {
  const wallet = await newProfile()
  await wallet.send('backup.restore', backup)
  return wallet
}

test('a vault of version 1 opens, and becomes version 2 with its next change', async () => {
  const wallet = await newWallet()
  await wallet.put('records', { ...(await wallet.record('vault')), version: 1 }, 'vault')
  const [{ address }] = await wallet.accounts()
  expect(await wallet.signerOf(address)).toBe(address)
  await watch(wallet, stranger)
  expect(await wallet.record('vault')).toMatchObject({ version: 2 })
})

test.for([
  `eth:${stranger}`,
  `https://etherscan.io/address/${stranger.toLowerCase()}#tokentxns`,
  `app.safe.global/home?safe=oeth:${stranger}`,
  `ethereum:${stranger}@10`,
])('%s is watched as its address', async (text) => {
  expect(await watch(await newWallet(), text)).toEqual({ address: stranger })
})

test('a link with two addresses is not guessed at, and a name that the owner gave outlasts watching', async () => {
  const wallet = await newWallet()
  await expect(watch(wallet, `https://etherscan.io/token/${qr.address}?a=${stranger}`)).rejects.toThrow(
    'only the address',
  )
  await wallet.send('accounts.watch', { text: ledger.address, name: 'Savings' })
  await pair(wallet, ledger.account)
  expect(await listed(wallet)).toEqual(['Main: phrase', 'Savings: ledger'])
})

test('a wallet with no secret changes its password, reveals nothing, and knows its own backups', async () => {
  let wallet = await newProfile()
  await wallet.send('vault.create', { password: 'an earlier password', device: [ledger.account, qr.account] })
  await watch(wallet, stranger)
  await wallet.send('sites.connect', { origin: 'https://app.example' })
  const earlier = { ...(await wallet.sendAs('an earlier password', 'backup.create')), password: 'an earlier password' }
  await wallet.sendAs('an earlier password', 'vault.changePassword', { newPassword: password })
  await wallet.send('vault.lock')
  await expect(wallet.send('vault.unlock', { password: 'an earlier password' })).rejects.toThrow('password')
  await wallet.send('vault.unlock', { password })
  for (const address of [ledger.address, stranger]) {
    await expect(wallet.sendAs(password, 'accounts.reveal', { address, what: 'key' })).rejects.toThrow('does not hold')
  }
  await expect(wallet.send('accounts.derive', {})).rejects.toThrow('need a recovery phrase')

  const accounts = await wallet.accounts()
  await remove(wallet, stranger)
  await remove(wallet, qr.address)
  await expect(remove(wallet, ledger.address)).rejects.toThrow('the only account')
  await wallet.send('sites.disconnect', { origin: 'https://app.example' })

  // The new profile's journal has none of those removals.
  wallet = await restored(await backupOf(wallet))
  expect(await previewOf(wallet, earlier)).toEqual([
    'QR signer 1: removal',
    'Watched 1: removal',
    'https://app.example: removal',
  ])
  expect(await merge(wallet, earlier)).toMatchObject({ accountsAdded: 0, accountsLeft: 0 })
  expect(await merge(wallet, earlier, [qr.address, stranger])).toMatchObject({ accountsAdded: 2, accountsLeft: 0 })
  expect(await wallet.accounts()).toEqual(accounts)
  expect((await vaultOf(wallet)).secrets).toEqual([])
}, 120_000)

test('a wallet whose last secret was removed still knows the backups that had it', async () => {
  let wallet = await newWallet()
  const [{ address }] = await wallet.accounts()
  await watch(wallet, stranger)
  const earlier = await backupOf(wallet)
  await pair(wallet, ledger.account)
  await remove(wallet, address)
  await remove(wallet, stranger)
  wallet = await restored(await backupOf(wallet))
  expect(await previewOf(wallet, earlier)).toEqual(['Main: removal', 'Watched 1: removal'])
})

test('a phrase takes over its watched accounts, and passes over those on a device', async () => {
  const wallet = await newWallet()
  await pair(wallet, ledger.account, third.account)
  await watch(wallet, qr.address)
  expect(await wallet.import(seed)).toBe(qr.address)
  const secret = (await wallet.accounts()).at(-1).signer.secret
  expect(await wallet.send('accounts.derive', { secret })).toEqual({
    address: mnemonicToAccount(devicePhrase, { addressIndex: 3 }).address,
  })
  expect(await wallet.send('accounts.derive', { secret, index: 0 })).toEqual({ address: ledger.address })
  expect(await listed(wallet)).toEqual([
    'Main: phrase',
    'Ledger 1: ledger',
    'Ledger 2: ledger',
    'Account 5: phrase',
    'Account 6: phrase',
  ])
  expect(await wallet.signerOf(qr.address)).toBe(qr.address)
  await expect(wallet.import(seed)).rejects.toThrow('already holds that phrase')
  await expect(pair(wallet, qr.account)).rejects.toThrow('remove it first')

  await pair(wallet, ofKey)
  await expect(wallet.import({ kind: 'key', key })).rejects.toThrow('That key is on the device of "Ledger 3"')
})

describe('a merge', () => {
  test('adds accounts of devices and watched accounts, and a watched one gives way to its key or device', async () => {
    const backup = await backupWith(async (other) => {
      await other.import({ kind: 'key', key })
      await pair(other, ledger.account, qr.account)
      await watch(other, stranger)
    })
    const wallet = await newWallet()
    await watch(wallet, ofKey.address)
    await watch(wallet, ledger.address)
    const { differences } = await wallet.send('backup.preview', backup)
    expect(differences.map(({ address, theirs, ours, undoes }) => [address, theirs, ours, undoes])).toEqual([
      [ofKey.address, 'Its private key', 'Watch-only', undefined],
      [ledger.address, 'On a Ledger', 'Watch-only', undefined],
      [qr.address, 'On a QR signer', undefined, undefined],
      [stranger, 'Watch-only', undefined, undefined],
    ])
    expect(await merge(wallet, backup)).toMatchObject({ accountsAdded: 4, accountsLeft: 0 })
    expect(await listed(wallet)).toEqual([
      'Main: phrase',
      'Account 2: key',
      'Ledger 1: ledger',
      'QR signer 1: qr',
      'Watched 1: watch',
    ])
    expect(await wallet.signerOf(ofKey.address)).toBe(ofKey.address)
    expect(await previewOf(wallet, backup)).toEqual([])
  })

  test("counts a watched account as left if its key is under the backup's passkey", async () => {
    const backup = await backupWith(async (other) => {
      for (const secret of [{ kind: 'key', key }, seed]) await other.import(secret)
      const vault = await vaultOf(other)
      for (const { wrappers } of vault.secrets.slice(1)) wrappers[0].kind = 'passkey'
      const json = JSON.stringify(vault)
      await other.put('records', { version: 2, json, checksum: sha256(stringToHex(json)) }, 'vault')
    })
    const wallet = await newWallet()
    await watch(wallet, ofKey.address)
    await pair(wallet, ledger.account)
    expect(await wallet.send('backup.preview', backup)).toMatchObject({ differences: [], accountsLeft: 1 })
    expect(await merge(wallet, backup)).toMatchObject({ accountsAdded: 0, accountsLeft: 1 })
  })

  test('never takes a key or a device away', async () => {
    const backup = await backupWith(async (other) => {
      await pair(other, ofKey)
      await watch(other, ledger.address)
    })
    const wallet = await newWallet()
    await wallet.import({ kind: 'key', key })
    await pair(wallet, ledger.account)
    const before = await wallet.accounts()
    expect(await previewOf(wallet, backup)).toEqual([])
    expect(await merge(wallet, backup, [ofKey.address, ledger.address])).toMatchObject({ accountsAdded: 0 })
    expect(await wallet.accounts()).toEqual(before)
  })

  test('brings back a removed watched account, or the key and guard of one that is now watched, only if ticked', async () => {
    const scope = { chainId: 1, account: ofKey.address }
    const backup = await backupWith(async (other) => {
      await other.import({ kind: 'key', key })
      await watch(other, stranger)
      await other.put('records', { version: 1, guarded: [scope] }, 'guards')
    })
    const wallet = await newWallet()
    await remove(wallet, (await watch(wallet, stranger)).address)
    await remove(wallet, await wallet.import({ kind: 'key', key }))
    await watch(wallet, ofKey.address)
    expect((await previewOf(wallet, backup)).slice(0, 2)).toEqual(['Account 2: removal', 'Watched 1: removal'])
    expect(await merge(wallet, backup)).toMatchObject({ accountsAdded: 0, accountsLeft: 0 })
    expect(await listed(wallet)).toEqual(['Main: phrase', 'Watched 1: watch'])
    expect((await vaultOf(wallet)).secrets).toHaveLength(1)
    expect(await wallet.send('guard.setting', scope)).toEqual({ isOn: false })

    expect(await merge(wallet, backup, [ofKey.address, stranger])).toMatchObject({ accountsAdded: 2 })
    expect(await listed(wallet)).toEqual(['Main: phrase', 'Account 2: key', 'Watched 1: watch'])
  })

  test("stores the key of a device's account, or a phrase that gives it, only if ticked", async () => {
    const backup = await backupWith(async (other) => {
      await other.import({ kind: 'key', key })
      await other.import(seed)
      await other.send('accounts.derive', { secret: (await other.accounts()).at(-1).signer.secret })
    })
    const wallet = await newWallet()
    await pair(wallet, ofKey, ledger.account)
    const before = await vaultOf(wallet)
    const { differences } = await wallet.send('backup.preview', backup)
    expect(differences).toMatchObject([
      { address: ofKey.address, ours: 'On a Ledger', undoes: 'change' },
      { address: ledger.address, ours: 'On a Ledger', undoes: 'change' },
      { address: qr.address, theirs: 'Its recovery phrase, which also gives the key of Ledger 2', undoes: 'change' },
    ])
    expect(await merge(wallet, backup)).toMatchObject({ accountsAdded: 0, accountsLeft: 0 })
    expect(await vaultOf(wallet)).toEqual(before)

    expect(await merge(wallet, backup, [ofKey.address, qr.address])).toMatchObject({ accountsAdded: 2 })
    expect(await listed(wallet)).toEqual(['Main: phrase', 'Ledger 1: key', 'Ledger 2: ledger', 'Account 4: phrase'])
    for (const address of [ofKey.address, qr.address]) expect(await wallet.signerOf(address)).toBe(address)
  })
})
