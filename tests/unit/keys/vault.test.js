import { createDecipheriv, scryptSync } from 'node:crypto'
import { afterEach, expect, test, vi } from 'vitest'
import { fakeBrowser } from 'wxt/testing/fake-browser'
import { failWriteOf, key, newProfile, newWallet, otherPhrase, password, phrase, startWorker } from './support.js'

const newPassword = 'a password that is new'
const creation = { password: newPassword, secret: { kind: 'key', key } }
const minutes = (count) => count * 60_000

afterEach(() => {
  vi.useRealTimers()
  vi.restoreAllMocks()
})

async function expectEachSigns(wallet) {
  for (const { address } of await wallet.accounts()) {
    expect(await wallet.signerOf(address)).toBe(address)
  }
}

test("Node's own scrypt 2^17/8/1 and AES-GCM open the vault, as docs/backup.md describes it", async () => {
  const bytes = (hex) => Buffer.from(hex.slice(2), 'hex')
  function open(cipherKey, purpose, { iv, ciphertext }) {
    const decipher = createDecipheriv('aes-256-gcm', cipherKey, bytes(iv))
    decipher.setAAD(Buffer.from(purpose)).setAuthTag(bytes(ciphertext).subarray(-16))
    return Buffer.concat([decipher.update(bytes(ciphertext).subarray(0, -16)), decipher.final()])
  }
  const vault = JSON.parse((await (await newWallet()).record('vault')).json)
  const { salt, ...kdf } = vault.password.kdf
  expect([kdf, bytes(salt).length]).toEqual([{ name: 'scrypt', N: 2 ** 17, r: 8, p: 1 }, 32])
  const passwordKey = scryptSync(password, bytes(salt), 32, { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 })
  const [{ id, wrappers, sealed }] = vault.secrets
  const dataKey = open(passwordKey, `data key ${id}`, wrappers[0].sealed)
  expect(JSON.parse(open(dataKey, `secret ${id}`, sealed))).toEqual({ kind: 'phrase', phrase })
})

test('no secret or password is stored or exported in the clear', async () => {
  const wallet = await newWallet()
  const address = await wallet.import({ kind: 'key', key })
  await wallet.import({ kind: 'phrase', phrase: otherPhrase, passphrase: 'hidden extra' })
  await wallet.sendAs(password, 'accounts.reveal', { address, what: 'key' })
  const { unlocked } = await fakeBrowser.storage.session.get()
  const lasting = JSON.stringify([
    await wallet.dump(),
    await fakeBrowser.storage.local.get(),
    await wallet.sendAs(password, 'backup.create'),
  ])
  for (const secret of ['test junk', 'zoo wrong', 'hidden extra', password, key.slice(2), unlocked.key.slice(2)]) {
    for (const form of [secret, Buffer.from(secret).toString('hex')]) expect(lasting).not.toContain(form)
  }
  await wallet.send('vault.lock')
  expect(await fakeBrowser.storage.session.get()).not.toHaveProperty('unlocked.key')
})

test('an absent vault and a wrong password are told apart, and a vault is made only once', async () => {
  const empty = await newProfile()
  expect(await empty.state()).toBe('absent')
  await expect(empty.send('vault.unlock', { password })).rejects.toThrow('not set up yet')
  await expect(empty.send('vault.create', { ...creation, password: 'seven 7' })).rejects.toThrow(
    'at least 8 characters',
  )

  const wallet = await newWallet()
  await wallet.send('vault.lock')
  const before = await wallet.dump()
  await expect(wallet.send('vault.unlock', { password: `${password} ` })).rejects.toThrow('That password is wrong.')
  await expect(wallet.send('vault.create', creation)).rejects.toThrow('already has a Countersign vault')
  expect([await wallet.state(), await wallet.dump()]).toEqual(['locked', before])
})

test.each([
  ['is cut short', (record) => ({ ...record, json: record.json.slice(0, -40) })],
  ['has a changed salt', (record) => ({ ...record, json: record.json.replace('"salt":"0x', '"salt":"0x00') })],
  ['is of a newer version', (record) => ({ ...record, version: 3 })],
  ['is undefined', () => undefined],
])('a record that %s is damaged, and stays as it is', async (_, spoil) => {
  const wallet = await newWallet()
  await wallet.put('records', spoil(await wallet.record('vault')), 'vault')
  const before = await wallet.dump()
  expect(await wallet.state()).toBe('damaged')
  await expect(wallet.send('vault.unlock', { password })).rejects.toThrow('The stored vault is damaged')
  await expect(wallet.import({ kind: 'key', key })).rejects.toThrow('The stored vault is damaged')
  await expect(wallet.send('vault.create', creation)).rejects.toThrow('already has a Countersign vault')
  expect(await wallet.dump()).toEqual(before)
})

test('a read that throws is not taken for an empty profile', async () => {
  const wallet = await newWallet()
  const before = await wallet.dump()
  const failing = vi.spyOn(IDBObjectStore.prototype, 'getAll').mockImplementation(() => {
    throw new DOMException('Failed to read', 'UnknownError')
  })
  expect(await wallet.send('vault.status')).toEqual({
    state: 'damaged',
    cause: expect.stringMatching(/could not read/),
  })
  await expect(wallet.send('vault.create', creation)).rejects.toThrow('already has a Countersign vault')
  failing.mockRestore()
  expect([await wallet.state(), await wallet.dump()]).toEqual(['unlocked', before])
})

test('it locks when the time is up, which a command postpones and a query or a new worker does not', async () => {
  vi.useFakeTimers({ toFake: ['Date'] })
  const wait = (count) => vi.setSystemTime(Date.now() + minutes(count))
  const wallet = await newWallet()
  wait(14)
  await wallet.send('settings.setAutoLock', { minutes: 5 })
  expect((await fakeBrowser.alarms.get('lock')).scheduledTime).toBe(Date.now() + minutes(5))
  wait(4)
  const worker = await startWorker()
  const [{ address }] = await worker.accounts()
  wait(1)
  await expect(worker.signerOf(address)).rejects.toThrow('locked')
  expect(await worker.state()).toBe('locked')

  await worker.send('vault.unlock', { password })
  wait(-2)
  expect(await worker.state()).toBe('locked')
})

test('after a password change the new one opens every key, and the old one nothing', async () => {
  const wallet = await newWallet()
  await wallet.import({ kind: 'key', key })
  await expect(wallet.send('vault.changePassword', { newPassword })).rejects.toThrow('needs your password')
  await expect(wallet.sendAs(password, 'vault.changePassword', { newPassword: 'short' })).rejects.toThrow('at least 8')
  await wallet.sendAs(password, 'vault.changePassword', { newPassword })
  await expectEachSigns(wallet)
  await wallet.send('vault.lock')
  await expect(wallet.send('vault.unlock', { password })).rejects.toThrow('That password is wrong.')
  await wallet.send('vault.unlock', { password: newPassword })
  await expectEachSigns(wallet)
})

test('a password change that cannot be stored changes nothing', async () => {
  const wallet = await newWallet()
  const before = await wallet.dump()
  failWriteOf('vault')
  await expect(wallet.sendAs(password, 'vault.changePassword', { newPassword })).rejects.toThrow('disk is full')
  expect(await wallet.dump()).toEqual(before)
  await expectEachSigns(wallet)
})

test('a worker that stopped halfway through a password change seals nothing under the old key', async () => {
  const wallet = await newWallet()
  const oldSession = await fakeBrowser.storage.session.get()
  await wallet.sendAs(password, 'vault.changePassword', { newPassword })
  await fakeBrowser.storage.session.set(oldSession)
  const worker = await startWorker()
  await expect(worker.import({ kind: 'key', key })).rejects.toThrow('locked')
  expect(await worker.state()).toBe('locked')
})

test('keys that are imported during a password change are all kept', async () => {
  const wallet = await newWallet()
  const turns = vi.spyOn(navigator.locks, 'request')
  const changing = wallet.sendAs(password, 'vault.changePassword', { newPassword })
  await vi.waitFor(() => expect(turns).toHaveBeenCalled(), { interval: 1, timeout: 10_000 })
  await Promise.all([
    changing,
    ...['01', '02', '03'].map((byte) => wallet.import({ kind: 'key', key: byte.repeat(32) })),
  ])
  expect(await wallet.accounts()).toHaveLength(4)
  await expectEachSigns(wallet)
})
