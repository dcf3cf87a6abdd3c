import { toHex } from 'viem'
import { mnemonicToAccount, privateKeyToAddress } from 'viem/accounts'
import { beforeEach, expect, test } from 'vitest'
import { key, newWallet, otherPhrase, password, phrase } from './support.js'

const at = (addressIndex) => mnemonicToAccount(phrase, { addressIndex })
const keyAt = (index) => toHex(at(index).getHdKey().privateKey)

let wallet
beforeEach(async () => {
  wallet = await newWallet()
})

const derive = async (params) => (await wallet.send('accounts.derive', params)).address
const remove = (address) => wallet.sendAs(password, 'accounts.remove', { address })
const reveal = (address, what) => wallet.sendAs(password, 'accounts.reveal', { address, what })
const countSecrets = async () => JSON.parse((await wallet.record('vault')).json).secrets.length

test('the next account is the lowest index that is not held, not even as a lone key', async () => {
  await wallet.import({ kind: 'key', key: keyAt(1) })
  expect(await derive({ index: 3 })).toBe(at(3).address)
  expect([await derive(), await derive()]).toEqual([at(2).address, at(4).address])
  await remove(at(2).address)
  expect([await derive(), await derive({ index: 0 })]).toEqual([at(2).address, at(0).address])
  const names = (await wallet.accounts()).map(({ name }) => name)
  expect([names.length, new Set(names).size]).toEqual([5, 5])
})

test('a passphrase makes another wallet of the same words, with indexes of its own', async () => {
  const passphrase = 'Extra '
  expect(await wallet.import({ kind: 'phrase', phrase, passphrase })).toBe(
    mnemonicToAccount(phrase, { passphrase }).address,
  )
  const { secret } = (await wallet.accounts())[1].signer
  const address = await derive({ secret })
  expect(address).toBe(mnemonicToAccount(phrase, { passphrase, addressIndex: 1 }).address)
  expect(await reveal(address, 'phrase')).toEqual({ kind: 'phrase', phrase, passphrase })
  expect(privateKeyToAddress((await reveal(address, 'key')).key)).toBe(address)
})

test('what is already held is named, and not stored again', async () => {
  await wallet.import({ kind: 'key', key })
  const before = await wallet.dump()
  for (const [secret, message] of [
    [{ kind: 'phrase', phrase: phrase.toUpperCase(), passphrase: '' }, 'that phrase, for the account "Main"'],
    [{ kind: 'key', key: keyAt(0) }, 'that key, for the account "Main"'],
    [{ kind: 'key', key: key.slice(2) }, 'that key, for the account "Account 2"'],
  ]) {
    await expect(wallet.import(secret)).rejects.toThrow(`This wallet already holds ${message}.`)
  }
  expect(await wallet.dump()).toEqual(before)
})

test('a secret goes with its last account, and the last account stays', async () => {
  const other = await wallet.import({ kind: 'phrase', phrase: otherPhrase })
  await derive()
  await remove(at(0).address)
  expect(await countSecrets()).toBe(2)
  await remove(at(1).address)
  expect(await countSecrets()).toBe(1)
  await expect(remove(other)).rejects.toThrow('the only account')
  expect((await wallet.send('accounts.list')).selected).toBe(other)
  expect(await wallet.events()).toEqual(['account_added', 'account_added', 'account_removed', 'account_removed'])
})

test('a name is trimmed, and is neither empty nor that of another account', async () => {
  const address = await derive()
  const rename = (name) => wallet.send('accounts.rename', { address, name })
  await expect(rename('  ')).rejects.toThrow('Name: must not be empty')
  await expect(rename(' Main')).rejects.toThrow('already called "Main"')
  await rename(' Savings ')
  expect((await wallet.accounts()).map(({ name }) => name)).toEqual(['Main', 'Savings'])
})

test.each([
  ['accounts.reveal', { address: at(0).address, what: 'phrase' }],
  ['accounts.remove', { address: at(0).address }],
  ['vault.changePassword', { newPassword: 'a password that is new' }],
  ['policy.set', { policy: { version: 1 } }],
  ['backup.create', {}],
  ['backup.merge', { file: '', password }],
  ['backup.exportDamaged', {}],
  ['backup.resetUnreadable', {}],
])('being unlocked is not enough for %s', async (type, params) => {
  await expect(wallet.send(type, params)).rejects.toThrow('This needs your password.')
  await expect(wallet.sendAs('a guess', type, params)).rejects.toThrow('That password is wrong.')
})
