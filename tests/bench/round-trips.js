// Sequential round trips from a request to its card, at 50 ms each. docs/simulation.md gives the method.

import { setTimeout as pause } from 'node:timers/promises'
import { launchWallet } from 'countersign/testing'
import { shown } from '../support/approving.js'
import { startChain } from '../support/chain.js'
import { startSite, visit } from '../support/dapp.js'
import { startProxy } from '../support/proxy.js'
import { callOwner, loopbackOnly } from '../support/wallet.js'
import { report, roundsOr } from './report.js'

const [latencyMs, rounds, mostTrips] = [50, roundsOr(3), 5]
const [chain, site] = await Promise.all([startChain(), startSite()])
const proxies = await Promise.all([startProxy(chain.url), startProxy(chain.url)])

/** A request is one deeper than the deepest that had been answered when it arrived, whether or not it waited for that. */
const depths = proxies.map((proxy) => {
  const depth = { answered: 0, deepest: 0 }
  proxy.guard(async (_, response) => {
    const own = depth.answered + 1
    depth.deepest = Math.max(depth.deepest, own)
    response.once('finish', () => Object.assign(depth, { answered: Math.max(depth.answered, own) }))
    await pause(latencyMs)
  })
  return depth
})

const chainsOf = (count) => [{ id: chain.id, name: 'Anvil', rpcUrls: proxies.slice(0, count).map(({ url }) => url) }]
const wallet = await launchWallet({
  chains: chainsOf(1),
  addressBook: chain.addressBook,
  connected: [site.url],
  launchOptions: loopbackOnly,
})
const dapp = await visit(wallet.context, site.url)

/** What the last run read would outlive the worker. */
async function forgetReads() {
  const page = await wallet.context.newPage()
  await page.goto(`chrome-extension://${wallet.extensionId}/manifest.json`)
  await page.evaluate(() => chrome.storage.session.remove('last reads'))
  await page.close()
}

async function measureAs(name, prepare, isFirst) {
  const runs = []
  for (let round = 0; round < rounds; round += 1) {
    await chain.mine()
    const ask = await prepare()
    if (isFirst) await forgetReads()
    await wallet.stopWorker()
    await dapp.request('countersign_getContext')
    for (const depth of depths) Object.assign(depth, { answered: 0, deepest: 0 })
    const start = performance.now()
    ask()
    const review = await wallet.nextReview()
    runs.push({
      trips: Math.max(...depths.map(({ deepest }) => deepest)),
      ms: performance.now() - start,
      backing: shown(review.card, 'Simulation').replace(/^.*? · /, ''),
    })
    await review.reject()
  }
  const trips = runs.map((run) => run.trips)
  const ms = Math.round(runs.map((run) => run.ms).sort((a, b) => a - b)[rounds >> 1])
  console.log(
    `${name}: ${Math.min(...trips)} to ${Math.max(...trips)} round trips, median ${ms} ms (${runs[0].backing})`,
  )
  return Math.max(...trips)
}

const measure = async (name, prepare) =>
  Math.max(await measureAs(`${name}, first`, prepare, true), await measureAs(`${name}, repeated`, prepare, false))

const sent = () => chain.swap().then((swap) => () => dapp.send(swap))
const submitted = (calls) => async () => {
  const bound = await dapp.prepare(await calls())
  return () => dapp.submit(bound)
}

await measure(
  'Approval and swap in one action, submitted',
  submitted(async () => [chain.approve(), await chain.swap()]),
)
await chain.send(chain.approve())
const worst = [
  await measure('V2 swap, eth_sendTransaction', sent),
  await measure('V2 swap, submitted', submitted(chain.swap)),
]
await callOwner(wallet, 'chains.replace', { chains: chainsOf(2) })
worst.push(await measure('V2 swap, eth_sendTransaction, two RPCs', sent))

await wallet.close()
await Promise.all([chain, site, ...proxies].map((each) => each.stop()))
const most = Math.max(...worst)
report(most <= mostTrips, `A V2 swap takes up to ${most} round trips (at most ${mostTrips})`)
