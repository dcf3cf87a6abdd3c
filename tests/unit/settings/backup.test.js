import { sha256, stringToHex, toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { beforeAll, expect, test } from 'vitest'
import { failWriteOf, key, newProfile, newWallet, otherPhrase, password, phrase } from '../keys/support.js'

const friend = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'
const token = '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC'
const policy = { version: 1, sites: { min_witnesses: 2 } }
const chain = (id) => ({ id, name: `Chain ${id}`, rpcUrls: [`http://127.0.0.1:1/${id}`] })

let file
let original
let accounts

beforeAll(async () => {
  const wallet = await newWallet()
  const account = await wallet.import({ kind: 'key', key })
  await wallet.send('accounts.derive', { index: 5 })
  await wallet.send('chains.replace', { chains: [chain(7)] })
  await wallet.send('book.add', { entries: [{ chain_id: 7, address: friend, name: 'Zoë' }] })
  await wallet.send('sites.connect', { origin: 'https://app.example' })
  await wallet.send('settings.setAutoLock', { minutes: 60 })
  await wallet.sendAs(password, 'policy.set', { policy })
  await wallet.put('records', { version: 1, chains: { 7: [token] } }, 'tokens')
  await wallet.put('familiar', { address: friend })
  await wallet.put('grants', {
    chainId: 7,
    account,
    asset: `erc20:${token.toLowerCase()}`,
    spender: friend,
    grantedAt: 1,
  })
  file = (await wallet.sendAs(password, 'backup.create')).file
  original = await wallet.dump()
  accounts = await wallet.accounts()
})

const backedUp = ({
  journal,
  topics,
  checkpointKey,
  reviews,
  policies,
  records: { revisions, ...records },
  ...stores
}) => ({
  records,
  ...stores,
})
const setAside = ({ records }) => Object.entries(records).filter(([name]) => name.startsWith('damaged '))

const signers = async (wallet) => Promise.all((await wallet.accounts()).map(({ address }) => wallet.signerOf(address)))

test('a fresh profile gets all that was stored, a new policy version and an entry in its journal', async () => {
  const wallet = await newProfile()
  const version = await wallet.version(7)
  await wallet.send('backup.restore', { file: JSON.stringify(JSON.parse(file)), password })
  expect(backedUp(await wallet.dump())).toEqual(backedUp(original))
  expect(await signers(wallet)).toEqual(accounts.map(({ address }) => address))
  expect(await wallet.version(7)).not.toBe(version)
  expect(await wallet.events()).toEqual(['backup_restored'])
})

/** With its checksum made right again, so that only the cipher can tell. */
function carefullyEdited() {
  const { format, version, checksum, ...body } = JSON.parse(file)
  body.contents.ciphertext += '00'
  return JSON.stringify({ format, version, ...body, checksum: sha256(stringToHex(JSON.stringify(body))) })
}

test.each([
  ['That password does not open this backup.', () => file, 'a guess'],
  ['This backup is cut short.', () => file.slice(0, file.length / 2)],
  ['This backup is cut short.', () => file.slice(0, -3)],
  ['edited or damaged', () => file.replace('"salt": "0x', '"salt": "0x00')],
  ['edited or damaged', () => file.replace('131072', '1073741824')],
  ['edited or damaged', () => file.replace('"check":', '"check"')],
  ['edited or damaged', carefullyEdited],
  ['newer version of Countersign', () => JSON.stringify({ format: 'countersign-backup', version: 2 })],
  ['not a Countersign backup', () => '{ "version": 3, "crypto": {} }'],
  ['not a Countersign backup', () => phrase],
  ['This file is empty.', () => '\n'],
  ['over 32 MB', () => file.padEnd(2 ** 25 + 1)],
])('"%s" changes nothing, %#', async (message, make, typed = password) => {
  for (const [open, type] of [
    [newProfile, 'backup.restore'],
    [newWallet, 'backup.merge'],
  ]) {
    const wallet = await open()
    const before = await wallet.dump()
    await expect(wallet.sendAs(password, type, { file: make(), password: typed })).rejects.toThrow(message)
    expect(await wallet.dump()).toEqual(before)
  }
})

test('without the password of a wallet that works, even a locked one, nothing is restored over it', async () => {
  const wallet = await newWallet()
  await wallet.send('vault.lock')
  const before = await wallet.dump()
  await expect(wallet.send('backup.restore', { file, password })).rejects.toThrow('has a working wallet')
  expect([await wallet.state(), await wallet.dump()]).toEqual(['locked', before])
})

test('a damaged vault is kept aside each time, and stays in place if the restore fails', async () => {
  const wallet = await newProfile()
  for (const rubbish of ['first', 'second']) {
    await wallet.put('records', rubbish, 'vault')
    const before = await wallet.dump()
    failWriteOf('tokens')
    await expect(wallet.send('backup.restore', { file, password })).rejects.toThrow('disk is full')
    expect(await wallet.dump()).toEqual(before)
    await wallet.send('backup.restore', { file, password })
  }
  expect(await wallet.accounts()).toEqual(accounts)
  expect(JSON.parse((await wallet.sendAs(password, 'backup.exportDamaged')).file).sort()).toEqual(['first', 'second'])
})

test.each(['chains', 'policy', 'preferences', 'revisions', 'tokens'])('a restore mends damaged %s', async (name) => {
  const wallet = await newWallet()
  await wallet.send('vault.lock')
  await wallet.put('records', 'rubbish', name)
  await wallet.send('vault.unlock', { password })
  await wallet.sendAs(password, 'backup.merge', { file, password })
  expect(setAside(await wallet.dump())).toEqual([[expect.stringContaining(name), 'rubbish']])
  await expect(wallet.sendAs(password, 'backup.create')).resolves.toHaveProperty('file')
  expect(await wallet.version(7)).toMatch(/^2-/)
})

test('a working wallet keeps its password, its keys and what only it has; a second restore adds nothing', async () => {
  const own = 'the password of this wallet'
  const wallet = await newProfile()
  await wallet.send('vault.create', { password: own, secret: { kind: 'phrase', phrase: otherPhrase } })
  await wallet.send('chains.replace', { chains: [chain(8)] })
  await wallet.send('book.add', { entries: [{ chain_id: 8, address: friend, name: 'Kept' }] })
  await wallet.put('records', { version: 1, chains: { 7: [friend] } }, 'tokens')
  const [held] = await wallet.accounts()
  const version = await wallet.version(8)

  expect(await wallet.sendAs(own, 'backup.merge', { file, password })).toMatchObject({ accountsAdded: 3 })
  expect(await wallet.sendAs(own, 'backup.merge', { file, password })).toMatchObject({ accountsAdded: 0 })
  await wallet.send('vault.lock')
  await wallet.send('vault.unlock', { password: own })
  expect((await signers(wallet)).sort()).toEqual([held, ...accounts].map(({ address }) => address).sort())
  expect(new Set((await wallet.accounts()).map(({ name }) => name)).size).toBe(4)
  expect((await wallet.send('chains.list')).chains.map(({ id }) => id)).toEqual([8, 7])
  expect((await wallet.send('book.list')).map(({ name }) => name)).toEqual(['Zoë', 'Kept'])
  expect((await wallet.record('tokens')).chains).toEqual({ 7: [friend, token] })
  expect(await wallet.send('policy.get')).toEqual({ policy })
  expect(await wallet.version(8)).not.toBe(version)
})

test('a phrase is restored even if each of its accounts is already held as a lone key', async () => {
  const keyAt = (addressIndex) => toHex(mnemonicToAccount(phrase, { addressIndex }).getHdKey().privateKey)
  const wallet = await newProfile()
  await wallet.send('vault.create', { password, secret: { kind: 'key', key: keyAt(0) } })
  await wallet.import({ kind: 'key', key: keyAt(5) })
  await wallet.sendAs(password, 'backup.merge', { file, password })
  const { address } = (await wallet.accounts()).find(({ signer }) => signer.kind === 'phrase')
  expect(await wallet.sendAs(password, 'accounts.reveal', { address, what: 'phrase' })).toEqual({
    kind: 'phrase',
    phrase,
  })
})
