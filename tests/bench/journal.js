// The journal page, a review and `countersign verify`, with 100,000 entries. Run `npm run build` first.
// docs/journal.md gives the method. It takes a few minutes, and about 1 GB of temporary disk.

import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { loadavg } from 'node:os'
import { fileURLToPath } from 'node:url'
import { expect, launchWallet } from 'countersign/testing'
import { extensionUrl } from '../../dist/node/testing/owner.js'
import { startChain } from '../support/chain.js'
import { startSite, visit } from '../support/dapp.js'
import { loopbackOnly } from '../support/wallet.js'
import { report, roundsOr } from './report.js'

const [entries, rounds] = [100_000, roundsOr(7)]
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
const spread = (values) =>
  `${Math.round(median(values))} ms (${Math.round(Math.min(...values))} to ${Math.round(Math.max(...values))})`

/** Runs in a page of the extension. Copies the latest review under new ids, until the journal is long enough. */
async function fill(wanted) {
  const done = (request) =>
    new Promise((resolve, reject) =>
      Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
    )
  const database = await done(indexedDB.open('countersign'))
  const names = ['journal', 'topics', 'reviews']
  const [rows, topics, reviews] = await Promise.all(
    names.map((name) => done(database.transaction(name).objectStore(name).getAll())),
  )
  const topic = topics.at(-1)
  const review = reviews.find(({ id }) => id === topic.review)
  const model = rows
    .filter((row) => row.review === review.id)
    .map(({ line }) => ({ ...JSON.parse(line), hash: undefined }))
  let last = rows.at(-1)
  while (last.seq < wanted) {
    const added = []
    for (let copies = 0; copies < 200 && last.seq < wanted; copies += 1) {
      const id = crypto.randomUUID()
      added.push(['topics', { ...topic, seq: last.seq + 1, review: id }])
      added.push(['reviews', { ...review, id, intentId: id, requests: [id], duty: undefined }])
      for (const entry of model) {
        const body = JSON.stringify({ ...entry, seq: last.seq + 1, prev: last.hash, review: id })
        const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(body)))
        const hash = `0x${Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('')}`
        last = { seq: last.seq + 1, at: last.at, review: id, hash, line: `${body.slice(0, -1)},"hash":"${hash}"}` }
        added.push(['journal', last])
      }
    }
    const writer = database.transaction(names, 'readwrite')
    for (const [name, value] of added) writer.objectStore(name).add(value)
    await new Promise((resolve, reject) => Object.assign(writer, { oncomplete: resolve, onabort: reject }))
  }
  database.close()
}

/** Runs in each new page. Notes when the first topic has been painted, counted from the start of navigation. */
function watchForList() {
  window.listed = new Promise((resolve) => {
    const painted = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    new MutationObserver(() => document.querySelector('.journal-group') && painted()).observe(document, {
      childList: true,
      subtree: true,
    })
  })
}

async function open(chain, site) {
  const wallet = await launchWallet({
    chains: [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }],
    addressBook: chain.addressBook,
    connected: [site.url],
    launchOptions: loopbackOnly,
  })
  const dapp = await visit(wallet.context, site.url)
  const page = await wallet.context.newPage()
  await page.addInitScript(watchForList)
  await page.goto(extensionUrl('tokens.json'))
  const ask = async (type, params) =>
    (await page.evaluate((message) => chrome.runtime.sendMessage(message), { type, params })).result
  const session = await wallet.context.browser().newBrowserCDPSession()
  const processes = async () => (await session.send('SystemInfo.getProcessInfo')).processInfo
  /** Milliseconds of processor time in all of the browser's processes, which other work on the machine hardly changes. */
  async function cpuOf(work) {
    const before = new Map((await processes()).map(({ id, cpuTime }) => [id, cpuTime]))
    const result = await work()
    return [
      result,
      (await processes()).reduce((sum, { id, cpuTime }) => sum + (cpuTime - (before.get(id) ?? 0)) * 1000, 0),
    ]
  }
  return { wallet, dapp, page, ask, cpuOf }
}

/** The wallet's own time, by its journal: from the request to the card, and from the approval to the send. */
async function timeReview({ wallet, dapp, ask, cpuOf }, chain) {
  const swap = await chain.swap({ amountIn: 1_000_000n })
  const [, cpu] = await cpuOf(() =>
    Promise.all([dapp.send(swap), wallet.nextReview({ timeout: 60_000 }).then((review) => review.approve())]),
  )
  const { seq } = (await ask('journal.list', { search: '' })).groups[0]
  const items = async () => (await ask('journal.timeline', { of: seq })).items
  await expect.poll(async () => (await items()).at(-1).title, { timeout: 60_000 }).toContain('within the bounds')
  const at = Object.fromEntries((await items()).map(({ title, at }) => [title, Date.parse(at)]))
  return { elapsed: at['Shown to you'] - at['Request received'] + at['Accepted by the network'] - at.Approved, cpu }
}

async function timeOpening({ page, cpuOf }) {
  const [elapsed, cpu] = await cpuOf(async () => {
    await page.goto(extensionUrl('options.html#journal'))
    return page.evaluate(() => window.listed)
  })
  await page.goto(extensionUrl('tokens.json'))
  return { elapsed, cpu }
}

/** The two take turns, and turns at going first, so that other work on the machine weighs on both alike. */
async function compare(pair, measure) {
  const times = [[], []]
  for (let round = 0; round < rounds; round += 1) {
    for (const side of round % 2 ? [1, 0] : [0, 1]) times[side].push(await measure(pair[side]))
  }
  const column = (name) => times.map((side) => side.map((time) => time[name]))
  return { elapsed: column('elapsed'), cpu: column('cpu') }
}

async function timed(work) {
  const start = performance.now()
  return [await work(), ((performance.now() - start) / 1000).toFixed(1)]
}

function verify(file) {
  const main = fileURLToPath(new URL('../../dist/node/cli/main.js', import.meta.url))
  const peak = 'data:text/javascript,process.on("exit",()=>console.log("Peak:",process.resourceUsage().maxRSS))'
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', peak, main, 'verify', file], {
    encoding: 'utf8',
  })
  if (status !== 0) throw new Error(stderr)
  return { entries: /Entries: (.*)/.exec(stdout)[1], megabytes: (/Peak: (\d+)/.exec(stdout)[1] * 1024) / 1e6 }
}

const [chain, site] = await Promise.all([startChain(), startSite()])
const pair = []
try {
  await chain.send(chain.approve())
  pair.push(await open(chain, site))
  pair.push(await open(chain, site))
  const full = pair[1]
  for (const side of pair) await timeReview(side, chain)
  await full.page.evaluate(fill, entries)
  for (const side of pair) await timeReview(side, chain)

  const slowerBy = ([bare, long]) => (median(long) / median(bare) - 1) * 100
  const versus = (times) =>
    `${spread(times[1])}, against ${spread(times[0])} in a new wallet: ${slowerBy(times).toFixed(1)}% more`
  const reviewing = await compare(pair, (side) => timeReview(side, chain))
  report(slowerBy(reviewing.elapsed) <= 10, `A review: ${versus(reviewing.elapsed)}`)
  console.log(`       Processor time: ${versus(reviewing.cpu)}`)
  const opening = await compare(pair, timeOpening)
  report(median(opening.elapsed[1]) < 300, `The page opens: ${versus(opening.elapsed)}`)
  console.log(`       Processor time: ${versus(opening.cpu)}`)
  const [, searching] = await timed(() => full.ask('journal.list', { search: 'nowhere' }))
  console.log(`       A search that finds nothing: ${searching} s`)

  await full.page.goto(extensionUrl('options.html#journal'))
  const [file, exporting] = await timed(async () => {
    const download = full.page.waitForEvent('download', { timeout: 300_000 })
    await full.page.getByRole('button', { name: 'Export journal' }).click()
    return (await download).path()
  })
  console.log(`       The export: ${Math.round(statSync(file).size / 1e6)} MB in ${exporting} s`)
  const [verified, verifying] = await timed(() => verify(file))
  report(
    verified.megabytes < 200,
    `verify: ${verified.entries} entries in ${verifying} s, peak ${Math.round(verified.megabytes)} MB`,
  )
  console.log(`       Load average: ${loadavg()[1].toFixed(1)}`)
} finally {
  await Promise.all([...pair.map(({ wallet }) => wallet.close()), chain.stop(), site.stop()])
}
