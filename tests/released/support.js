import { IDBFactory } from 'fake-indexeddb'

// A database as JSON: its version, its stores with their indexes, and every row.

const settled = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  )

function tagged(_, item) {
  if (item instanceof Uint8Array) return { $bytes: Buffer.from(item).toString('base64') }
  return typeof item === 'bigint' ? { $bigint: String(item) } : item
}

function untagged(_, item) {
  if (item?.$bytes) return Uint8Array.from(Buffer.from(item.$bytes, 'base64'))
  return item?.$bigint ? BigInt(item.$bigint) : item
}

export const toText = (value) => JSON.stringify(value, tagged)
export const fromText = (text) => JSON.parse(text, untagged)

export async function dump(factory) {
  const database = await settled(factory.open('countersign'))
  const stores = [...database.objectStoreNames].map(async (name) => {
    const store = database.transaction(name).objectStore(name)
    const indexes = [...store.indexNames]
      .map((index) => store.index(index))
      .map(({ name, keyPath, multiEntry }) => ({ name, keyPath, multiEntry }))
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(settled))
    // The journal's signing key cannot be exported, by design.
    return {
      name,
      keyPath: store.keyPath,
      indexes,
      rows: name === 'checkpointKey' ? [] : keys.map((key, at) => [key, values[at]]),
    }
  })
  return { version: database.version, stores: await Promise.all(stores) }
}

export async function load({ version, stores }) {
  const factory = new IDBFactory()
  const opening = factory.open('countersign', version)
  opening.onupgradeneeded = () => {
    for (const { name, keyPath, indexes, rows } of stores) {
      const store = opening.result.createObjectStore(name, { keyPath })
      for (const index of indexes) store.createIndex(index.name, index.keyPath, { multiEntry: index.multiEntry })
      for (const [key, value] of rows) store.put(value, keyPath ? undefined : key)
    }
  }
  ;(await settled(opening)).close()
  return factory
}

/** What the owner's pages show of a wallet, without asking any chain. */
export async function viewsOf({ owner }) {
  const { accounts } = await owner('accounts.list')
  const types =
    'accounts.list passkeys.list chains.list book.list sites.list decoders.list policy.get policy.history settings.get lookUps.get overview.settings inbox.list payees.list approvers.given'
  return {
    ...Object.fromEntries(await Promise.all(types.split(' ').map(async (type) => [type, await owner(type)]))),
    agents: (await owner('agents.list')).agents,
    activity: await owner('activity.list', { account: accounts[0].address }),
    topics: await owner('journal.list', { search: '' }),
  }
}
