import { getAddress, keccak256, toHex } from 'viem'
import { extensionUrl } from '../../dist/node/testing/owner.js'
import { callOwner } from '../support/wallet.js'

/** Runs in a page of the extension. Copies the one finished review, with its journal, under new ids. */
async function copyReview(copies) {
  const settled = (request) =>
    new Promise((resolve, reject) =>
      Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
    )
  const database = await settled(indexedDB.open('countersign'))
  const all = (name) => settled(database.transaction(name).objectStore(name).getAll())
  const [[review], rows, topics] = await Promise.all(['reviews', 'journal', 'topics'].map(all))
  const [ofReview, topic] = [
    rows.filter((row) => row.review === review.id),
    topics.find((each) => each.review === review.id),
  ]
  let { seq } = rows.at(-1)
  for (let made = 0; made < copies; made += 250) {
    const writer = database.transaction(['reviews', 'journal', 'topics', 'familiar'], 'readwrite')
    for (let index = made; index < made + 250; index += 1) {
      const [id, earlier] = [crypto.randomUUID(), (index + 1) * 3600_000]
      const times = Object.fromEntries(
        ['createdAt', 'shownAt', 'signedAt'].map((name) => [name, review[name] - earlier]),
      )
      writer.objectStore('reviews').put({ ...review, ...times, id, intentId: id, requests: [id], duty: undefined })
      writer.objectStore('topics').put({ ...topic, seq: seq + 1, review: id })
      for (const row of ofReview) writer.objectStore('journal').put({ ...row, seq: ++seq, review: id })
      if (index % 10 === 0) writer.objectStore('familiar').put({ address: `0x${index.toString(16).padStart(40, '7')}` })
    }
    await new Promise((oncomplete, onabort) => Object.assign(writer, { oncomplete, onabort }))
  }
  database.close()
}

/** 50 accounts, 5,000 addresses in the book, and 10,000 past reviews with 1,000 counterparties. It must have signed one. */
export async function addLoad(wallet, chainId) {
  for (let index = 1; index < 50; index += 1) await callOwner(wallet, 'accounts.derive', { index })
  const entries = Array.from({ length: 5000 }, (_, index) => ({
    chain_id: chainId,
    address: getAddress(keccak256(toHex(index)).slice(0, 42)),
    name: `Payee ${index}`,
  }))
  await callOwner(wallet, 'book.add', { entries })
  const page = await wallet.context.newPage()
  await page.goto(extensionUrl('manifest.json'))
  await page.evaluate(copyReview, 10_000)
  await page.close()
}
