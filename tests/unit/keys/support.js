import 'fake-indexeddb/auto'
import { IDBFactory } from 'fake-indexeddb'
import { recoverMessageAddress } from 'viem'
import { vi } from 'vitest'
import { fakeBrowser } from 'wxt/testing/fake-browser'
import { serveBundledFiles } from './bundled.js'

export const password = 'plum orbit lantern'
export const phrase = 'test test test test test test test test test test test junk'
export const otherPhrase = `${'zoo '.repeat(11)}wrong`
export const key = `0x${'42'.repeat(32)}`

// The real scrypt, run once for each password and salt.
const derived = vi.hoisted(() => new Map())
vi.mock('@noble/hashes/scrypt.js', async (original) => {
  const { scryptAsync } = await original()
  return {
    scryptAsync(...args) {
      const id = JSON.stringify(args)
      if (!derived.has(id)) derived.set(id, scryptAsync(...args))
      return derived.get(id)
    },
  }
})

let lastHolder = Promise.resolve()
/** Node 20 has no Web Locks. */
function request(_, work) {
  const result = lastHolder.then(work)
  lastHolder = Promise.allSettled([result])
  return result
}

vi.stubGlobal('navigator', { locks: { request } })
vi.stubGlobal('chrome', { ...fakeBrowser, tabs: { query: async () => [] } })
serveBundledFiles()

/** A new worker over whatever is stored. `send` is an owner message, and `sendAs` one with a password. */
export async function startWorker() {
  vi.resetModules()
  const { dispatch } = await import('../../../lib/api/owner/dispatch.ts')
  const { read, write } = await import('../../../lib/storage/database.ts')
  const { policyVersion } = await import('../../../lib/storage/settings/commit.ts')
  const { vaultSigner } = await import('../../../lib/keys/signer.ts')
  const send = (type, params) => dispatch({ type, params })
  const dumpStore = async (store) => {
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()])
    return [store.name, Object.fromEntries(keys.map((name, index) => [name, values[index]]))]
  }
  return {
    send,
    sendAs: (typed, type, params) => dispatch({ type, params, password: typed }),
    /** The address whose key signs for an account. The approval is a stand-in, since these tests have no chain. */
    async signerOf(account) {
      const [bytes, review] = ['0x01', { subject: { kind: 'message', message: { account } } }]
      const [signature] = await vaultSigner().sign({ review, payload: { kind: 'text', bytes } })
      return recoverMessageAddress({ message: { raw: bytes }, signature })
    },
    state: async () => (await send('vault.status')).state,
    accounts: async () => (await send('accounts.list')).accounts,
    import: async (secret) => (await send('accounts.import', { secret })).address,
    version: (chainId) => read((reader) => policyVersion(reader, chainId)),
    events: async () => (await send('journal.export', {})).lines.map((line) => JSON.parse(line).event),
    record: (name) => read((reader) => reader.objectStore('records').get(name)),
    put: (store, value, name) => write((writer) => writer.objectStore(store).put(value, name)),
    /** All that is in the database, by store and key. */
    dump: () =>
      read(async (reader) =>
        Object.fromEntries(
          await Promise.all([...reader.objectStoreNames].map((name) => dumpStore(reader.objectStore(name)))),
        ),
      ),
  }
}

export function newProfile() {
  vi.stubGlobal('indexedDB', new IDBFactory())
  fakeBrowser.reset()
  return startWorker()
}

let firstVault

/** An unlocked wallet that holds `phrase`. All of them share one salt, which spares a second of scrypt each. */
export async function newWallet() {
  const wallet = await newProfile()
  if (firstVault) await wallet.put('records', firstVault, 'vault')
  else await wallet.send('vault.create', { password, secret: { kind: 'phrase', phrase } })
  firstVault ??= await wallet.record('vault')
  await wallet.send('vault.unlock', { password })
  return wallet
}

/** Makes the next write of a record fail, as on a full disk. */
export function failWriteOf(name) {
  const { put } = IDBObjectStore.prototype
  const spy = vi.spyOn(IDBObjectStore.prototype, 'put').mockImplementation(function (value, recordName) {
    if (recordName !== name) return put.call(this, value, recordName)
    spy.mockRestore()
    throw new DOMException('The disk is full', 'QuotaExceededError')
  })
}
