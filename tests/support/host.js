import 'fake-indexeddb/auto'
import { readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { IDBOpenDBRequest } from 'fake-indexeddb'

// Runs the built worker in Node, with stand-ins for the browser around it, so that a test can stop it at any instant
// and take thousands of steps. The browser tests show that Chromium treats it the same way.

const extension = new URL('../../dist/extension/', import.meta.url)
export const extensionOrigin = 'chrome-extension://countersign'

// Node 20 lacks it.
Promise.withResolvers ??= () => {
  const parts = {}
  return Object.assign(parts, { promise: new Promise((resolve, reject) => Object.assign(parts, { resolve, reject })) })
}

const never = () => new Promise(() => undefined)

export function event() {
  const listeners = []
  return {
    addListener: (listener) => listeners.push(listener),
    fire: (...args) => listeners.map((each) => each(...args)),
  }
}

function webLocks() {
  const holders = new Map()
  return {
    request(name, work) {
      const result = (holders.get(name) ?? Promise.resolve()).then(work)
      holders.set(name, Promise.allSettled([result]))
      return result
    },
  }
}

/** A worker that is stopped loses its open transactions, hears no more of them, and can start no other. */
function severable(machine, life, isAlive) {
  const open = new Set()
  function watch({ target: { result: connection } }) {
    const [begin, database] = [connection.transaction.bind(connection), connection._rawDatabase]
    connection.transaction = (...args) => {
      const transaction = begin(...args)
      // fake-indexeddb never forgets a transaction, and looks through all of them at each new one.
      const isDue = (each) => each._state !== 'finished' && (each !== transaction || isAlive())
      database.transactions = database.transactions.filter(isDue)
      open.add(transaction)
      for (const end of ['complete', 'abort']) transaction.addEventListener(end, () => open.delete(transaction))
      if (isAlive()) machine.onTransaction?.(transaction)
      return transaction
    }
    life.then(() => {
      for (const transaction of open) {
        for (const target of [transaction, ...transaction._requests.map(({ request }) => request)])
          target.listeners = []
        if (['active', 'inactive'].includes(transaction._state)) transaction.abort()
        transaction.addEventListener('complete', database.processTransactions)
      }
      database.processTransactions()
    })
  }
  return {
    open(...args) {
      if (!isAlive()) return new IDBOpenDBRequest()
      const request = machine.database.open(...args)
      request.addEventListener('success', watch)
      return request
    },
  }
}

function browserApis(machine, api) {
  const { session, alarms, windows } = machine
  const nothing = api(() => undefined)
  return {
    runtime: {
      id: 'countersign',
      ...{ onConnect: event(), onMessage: event(), onInstalled: event(), onStartup: event() },
      connectNative() {
        machine.nativePort = { onMessage: event(), onDisconnect: event(), postMessage: () => undefined }
        return machine.nativePort
      },
      getContexts: api(() => []),
      getManifest: () => JSON.parse(readFileSync(new URL('manifest.json', extension))),
    },
    storage: {
      session: {
        get: api(() => structuredClone(Object.fromEntries(session))),
        set: api((values) => {
          for (const [key, value] of Object.entries(values)) session.set(key, JSON.parse(JSON.stringify(value)))
        }),
      },
    },
    alarms: {
      onAlarm: event(),
      create: api((name, alarm) => alarms.set(name, alarm)),
      get: api((name) => alarms.get(name)),
      clear: api((name) => alarms.delete(name)),
    },
    windows: {
      ...{
        onRemoved: event(),
        onFocusChanged: event(),
        update: nothing,
        getAll: api(() => [{ id: machine.browserWindow }]),
      },
      create({ url }) {
        return api(() => {
          machine.windowsOpened += 1
          windows.set(machine.windowsOpened, url)
          return { id: machine.windowsOpened }
        })()
      },
      remove: api((id) => windows.delete(id)),
    },
    tabs: { query: api(({ windowId }) => (windows.has(windowId) ? [{ id: windowId }] : [])), update: nothing },
    action: { setBadgeBackgroundColor: nothing, setBadgeText: nothing, setTitle: nothing },
    notifications: { onClicked: event(), create: nothing, clear: nothing },
  }
}

const script = readFileSync(process.env.COUNTERSIGN_WORKER ?? new URL('background.js', extension), 'utf8')
let unpatched

function compile(names, patch) {
  if (patch) return new Function(...names, patch(script))
  unpatched ??= new Function(...names, script)
  return unpatched
}

/** `machine` holds what outlives a worker: `database`, `session`, `alarms`, `windows`, the clock's `offsetMs`, and hooks. */
export function startWorker(machine) {
  let isAlive = true
  const { promise: life, resolve: die } = Promise.withResolvers()
  const api =
    (work) =>
    async (...args) => {
      await new Promise(setImmediate)
      return isAlive ? work(...args) : never()
    }
  const timers = new Set()
  const chrome = browserApis(machine, api)
  const globals = {
    chrome,
    indexedDB: severable(machine, life, () => isAlive),
    navigator: { locks: webLocks() },
    addEventListener: () => undefined,
    location: { origin: extensionOrigin },
    console: { ...console, error: (error) => isAlive && machine.errors.push(error) },
    Date: class extends Date {
      static now = () => Date.now() + machine.offsetMs
    },
    async fetch(url, options) {
      if (!isAlive) return never()
      if (url.startsWith('/')) return new Response(await readFile(new URL(url.slice(1), extension)))
      // A look-up has no body. The test answers for the public servers, which it must never reach.
      if (!options.body && !url.startsWith('http://127.0.0.1:')) return machine.onPublicGet(url, options)
      const target = url.replace(/\/\/[\w.-]+\.test:/, '//127.0.0.1:')
      // The default chains' real RPCs are out of reach, as they are for Chromium under `loopbackOnly`.
      const isLocal = /^(127\.0\.0\.1|localhost)$/.test(new URL(target).hostname)
      const forward = () => (isLocal ? fetch(target, options) : Promise.reject(new TypeError('Failed to fetch')))
      machine.fetching += 1
      try {
        return await (machine.onFetch && options.body ? machine.onFetch(JSON.parse(options.body), forward) : forward())
      } finally {
        machine.fetching -= 1
      }
    },
    setTimeout(work, ms, ...args) {
      const timer = setTimeout(() => timers.delete(timer) && isAlive && work(...args), Math.min(ms, 2 ** 31 - 1))
      timers.add(timer)
      return timer
    },
    clearTimeout(timer) {
      timers.delete(timer)
      clearTimeout(timer)
    },
  }
  const scope = new Proxy(globals, { get: (own, name) => (name in own ? own[name] : globalThis[name]) })
  compile(['globalThis', 'self', ...Object.keys(globals)], machine.patch)(scope, scope, ...Object.values(globals))
  return {
    chrome,
    life,
    stop() {
      isAlive = false
      for (const timer of timers) clearTimeout(timer)
      die()
      return life
    },
  }
}
