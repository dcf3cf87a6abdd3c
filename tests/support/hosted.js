import { inflateSync } from 'node:zlib'
import { IDBFactory } from 'fake-indexeddb'
import { stringify } from 'viem'
import { shorthands } from './calls.js'
import { event, extensionOrigin, startWorker } from './host.js'

// A wallet around the worker of host.js, driven as the owner's pages and a site's relay drive it.

export const password = 'plum orbit lantern'
export const phrase = 'test test test test test test test test test test test junk'

const settled = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  )

function unwrap({ result, error }) {
  if (error) throw Object.assign(new Error(error.message), error)
  return result
}

/** A browser profile, by default with nothing in it. */
export function newProfile({ database = new IDBFactory(), offsetMs = 0 } = {}) {
  const machine = { database, session: new Map(), alarms: new Map(), windows: new Map() }
  Object.assign(machine, { windowsOpened: 0, browserWindow: -1, offsetMs, errors: [], fetching: 0 })
  let worker = startWorker(machine)
  let requests = 0
  let tabs = 1000

  /** Rejects if the worker stops before it answers. */
  function send(message) {
    const { chrome, life } = worker
    const sender = { id: chrome.runtime.id, origin: extensionOrigin }
    const reply = new Promise((respond) =>
      chrome.runtime.onMessage.fire(JSON.parse(stringify(message)), sender, respond),
    )
    return Promise.race([reply, life.then(() => ({ error: { message: 'The worker stopped.' } }))]).then(unwrap)
  }

  /** Repeated under the same key whenever the worker stops, as the relay does. */
  async function relay(page, json, key = (++requests).toString(16).padStart(32, '0')) {
    for (;;) {
      const { chrome, life } = worker
      const { promise, resolve: postMessage } = Promise.withResolvers()
      const port = { name: 'requester', sender: page.sender, onMessage: event(), onDisconnect: event(), postMessage }
      chrome.runtime.onConnect.fire(port)
      port.onMessage.fire({ key, json })
      page.ports.add(port)
      const reply = await Promise.race([promise, life])
      page.ports.delete(port)
      if (reply) return unwrap(JSON.parse(reply.json))
      if (page.hasLeft) return new Promise(() => undefined)
    }
  }

  /** Each page is in a tab of its own, unless it is given one. */
  function site(origin, tab = ++tabs) {
    const page = { sender: { origin, tab: { id: tab } }, ports: new Set() }
    /** The page closes. With `isHeard` false, no worker is there to notice. */
    function leave({ isHeard = true } = {}) {
      page.hasLeft = true
      if (isHeard) for (const port of page.ports) port.onDisconnect.fire()
    }
    function request(method, params) {
      const outcome = relay(page, stringify({ method, params }))
      Promise.allSettled([outcome])
      return outcome
    }
    const repeat = (key, method, params) => relay(page, stringify({ method, params }), key)
    return { origin, request, repeat, leave, ...shorthands(request) }
  }

  async function inStore(name, work) {
    const connection = await settled(machine.database.open('countersign'))
    return settled(work(connection.transaction(name, 'readwrite').objectStore(name))).finally(() => connection.close())
  }

  const owner = (type, params = {}, password = undefined) => send({ type, params, password })

  /** Resolves once `look` finds something, and looks again at each change of the wallet. */
  async function until(look) {
    for (;;) {
      const { chrome, life } = worker
      const [answered, changed] = [Promise.withResolvers(), Promise.withResolvers()]
      let answers = 0
      const postMessage = () => (answers++ === 0 ? answered : changed).resolve()
      const sender = { id: chrome.runtime.id, origin: extensionOrigin }
      const port = { name: 'owner', sender, onMessage: event(), onDisconnect: event(), postMessage }
      chrome.runtime.onConnect.fire(port)
      port.onMessage.fire({ type: 'vault.status' })
      await Promise.race([answered.promise, life])
      const found = await look()
      if (!found) await Promise.race([changed.promise, life])
      port.onDisconnect.fire()
      if (found) return found
    }
  }

  function stopWorker() {
    const stopped = worker.stop()
    worker = startWorker(machine)
    return stopped
  }

  return {
    machine,
    send,
    owner,
    site,
    until,
    stopWorker,
    /** The owner closes the review window, once it is open. Resolves when the wallet has dealt with that. */
    async closeWindow() {
      const idOf = () => machine.session.get('windows')?.queue
      while (!idOf()) await new Promise(setImmediate)
      const id = idOf()
      machine.windows.delete(id)
      await Promise.race([Promise.all(worker.chrome.windows.onRemoved.fire(id)), worker.life])
    },
    /** The extension is reloaded, or with `restartsBrowser` the browser is: only the database is left. */
    reload({ restartsBrowser = false } = {}) {
      const unlocked = machine.session.get('unlocked')
      if (restartsBrowser) machine.browserWindow -= 1
      machine.session.clear()
      machine.session.set('unlocked', unlocked)
      machine.windows.clear()
      return stopWorker()
    },
    /** Whatever still waits for an answer waits for ever. */
    close() {
      worker.stop()
      worker = { ...worker, life: new Promise(() => undefined) }
    },
    all: (name, key) => inStore(name, (store) => store.getAll(key)),
    put: (name, value, key) => inStore(name, (store) => store.put(value, key)),
    /** A line from a client of the bridge. Its reply is not heard. */
    sayOnBridge(line) {
      const text = `${stringify({ version: 1, key: '0'.repeat(32), ...line })}\n`
      machine.nativePort.onMessage.fire({ type: 'text', client: 1, text })
    },
    moveClock(seconds) {
      machine.offsetMs += seconds * 1000
      worker.chrome.alarms.onAlarm.fire({ name: 'expiry' })
    },
    /** The open card in front, once there is one. */
    nextCard: () =>
      until(async () => {
        const { id, screen } = (await owner('queue.view')) ?? {}
        return screen?.status === 'open' && { id, ...screen.card }
      }),
    approve: ({ reviewHash }, proofs = []) => owner('review.approve', { review_hash: reviewHash, proofs }),
    /** The stored rows after an entry, whether or not they are in a pack. */
    async journalRows(after = 0) {
      const rows = await inStore('journal', (store) => store.getAll(IDBKeyRange.lowerBound(after, true)))
      const packs = rows.some(({ pack }) => pack) ? await inStore('packs', (store) => store.getAll()) : []
      const packed = packs.flatMap((pack) => JSON.parse(inflateSync(pack.rows)))
      return rows.map((row) => (row.pack ? packed.find(({ seq }) => seq === row.seq) : row))
    },
    /** An export, or with `through` an archive. */
    async journal(through) {
      const lines = []
      for (let page = {}; !page.checkpoint; lines.push(...page.lines.concat(page.checkpoint ?? []))) {
        page = await owner('journal.export', { after: page.next, through })
      }
      return `${lines.join('\n')}\n`
    },
  }
}

let first

/** Unlocked, on `chain`, with `dapp` connected. Every wallet starts from the first one's vault, which spares scrypt. */
export async function hostedWallet(chain, rpcUrls = [chain.url]) {
  const wallet = newProfile()
  function unlock() {
    const usedAt = Date.now() + wallet.machine.offsetMs
    wallet.machine.session.set('unlocked', { ...first.unlocked, usedAt, lockAt: usedAt + 24 * 3600_000 })
    return wallet.stopWorker()
  }
  if (first) {
    await wallet.owner('vault.status')
    await wallet.put('records', first.vault, 'vault')
    await unlock()
  } else {
    await wallet.owner('vault.create', { password, secret: { kind: 'phrase', phrase } })
    first = { vault: (await wallet.all('records', 'vault'))[0], unlocked: wallet.machine.session.get('unlocked') }
  }
  const dapp = wallet.site('https://app.example')
  await wallet.owner('settings.setAutoLock', { minutes: 24 * 60 })
  await wallet.owner('chains.replace', { chains: [{ id: chain.id, name: 'Anvil', rpcUrls }] })
  await wallet.owner('book.add', { entries: chain.addressBook })
  await wallet.owner('sites.connect', { origin: dapp.origin })
  return { ...wallet, dapp, unlock }
}
