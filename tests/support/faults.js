import { extensionUrl } from '../../dist/node/testing/owner.js'

// Faults in the wallet's own storage and worker. They are staged from outside, through the browser's debugger.

/** Runs in an extension page. */
export async function storeInPage({ store, value, key }) {
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result)
      request.onerror = () => reject(request.error)
    })
  const database = await done(indexedDB.open('countersign'))
  const objects = database.transaction(store, 'readwrite').objectStore(store)
  const result = await done(value === undefined ? objects.getAll(key) : objects.put(value, key))
  database.close()
  return result
}

export async function inStorage(wallet, operation) {
  const page = await wallet.context.newPage()
  await page.goto(extensionUrl('tokens.json'))
  return page.evaluate(storeInPage, operation).finally(() => page.close())
}

/** Resolves to a function that puts the policy back. */
export async function damagePolicy(wallet) {
  const policy = { store: 'records', key: 'policy' }
  const [whole] = await inStorage(wallet, policy)
  await inStorage(wallet, { ...policy, value: JSON.stringify(whole).slice(0, -3) })
  return () => inStorage(wallet, { ...policy, value: whole })
}

/** Changes the stored action of a review in place, and leaves its hash and card as they are. */
export async function alterStoredAction(wallet, hash, alter) {
  const review = (await inStorage(wallet, { store: 'reviews' })).find((each) => each.hash === hash && each.duty)
  alter(review.subject.action)
  await inStorage(wallet, { store: 'reviews', value: review })
}

/** Runs a function in the worker. Whatever it patches lasts until the worker stops. */
export async function inWorker({ context }, work, argument) {
  const worker = context.serviceWorkers().at(-1) ?? (await context.waitForEvent('serviceworker'))
  return worker.evaluate(work, argument)
}

export const moveClock = (wallet, seconds) =>
  inWorker(
    wallet,
    (ms) => {
      const before = Date.now
      Date.now = () => before() + ms
    },
    seconds * 1000,
  )

/** Makes the journal refuse each entry that holds this text. Resolves to a function that mends it. */
export async function breakJournal(wallet, text = '') {
  await inWorker(
    wallet,
    (text) => {
      const { add } = IDBObjectStore.prototype
      globalThis.mendJournal = () => Object.assign(IDBObjectStore.prototype, { add }) && undefined
      IDBObjectStore.prototype.add = function (row) {
        if (row.line?.includes(text)) throw new DOMException('The disk is full.', 'QuotaExceededError')
        return add.call(this, row)
      }
    },
    text,
  )
  return () => inWorker(wallet, () => globalThis.mendJournal())
}

/** Evaluates an expression where the extension's content script runs, as a compromised renderer could. */
export async function inContentScript(page, expression) {
  const session = await page.context().newCDPSession(page)
  const worlds = []
  session.on('Runtime.executionContextCreated', ({ context }) => worlds.push(context))
  await session.send('Runtime.enable')
  const contextId = worlds.find(({ origin }) => origin.startsWith('chrome-extension://')).id
  const options = { expression, contextId, awaitPromise: true, returnByValue: true }
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', options)
  await session.detach()
  if (exceptionDetails) throw new Error(result.description)
  return result.value
}
