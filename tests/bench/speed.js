// node tests/bench/speed.js [ROUNDS] [--light]. docs/performance.md gives the method.

import { readdirSync, statSync } from 'node:fs'
import { cpus, loadavg } from 'node:os'
import { expect, launchWallet } from 'countersign/testing'
import { zipExtension } from '../../scripts/archive.mjs'
import { usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { startSite, visit } from '../support/dapp.js'
import { callOwner, loopbackOnly } from '../support/wallet.js'
import { addLoad } from './load.js'
import { report, roundsOr } from './report.js'
import { launchEmpty, median, stopwatchOn } from './stopwatch.js'

// Playwright would record each request of the wallet's worker, which no owner's browser does.
process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_NETWORK = '1'

const rounds = roundsOr(11)
const warmUps = 2
const [chain, site] = await Promise.all([startChain(), startSite()])
await chain.send(chain.approve({ amount: usdc(50_000) }))
const options = {
  chains: [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }],
  addressBook: chain.addressBook,
  connected: [site.url],
  launchOptions: loopbackOnly,
}

const starts = []
async function timedLaunch() {
  const start = performance.now()
  const wallet = await launchWallet(options)
  starts.push(performance.now() - start)
  return wallet
}

/** A wallet that has signed one swap, and is no longer following it. */
async function usedWallet() {
  const wallet = await timedLaunch()
  const dapp = await visit(wallet.context, site.url)
  const sent = dapp.send(await chain.swap())
  const { card, approve } = await wallet.nextReview()
  await Promise.all([approve(), sent])
  await expect.poll(async () => (await dapp.status(card.reviewHash)).state).toBe('reconciled')
  await callOwner(wallet, 'activity.reset')
  const time = await stopwatchOn(wallet.context, site.url)
  async function review(request, worker) {
    const { ms, opened } = await time(request, worker)
    await Promise.all([(await wallet.nextReview()).reject(), opened.isClosed() || opened.waitForEvent('close')])
    return ms
  }
  return { wallet, dapp, review }
}

for (let round = 0; round < 3; round += 1) await (await timedLaunch()).close()
const usual = await usedWallet()
const loaded = process.argv.includes('--light') ? undefined : await usedWallet()
if (loaded) await addLoad(loaded.wallet, chain.id)
const empty = await launchEmpty()
const timeEmpty = await stopwatchOn(empty.context, site.url)

// A new block and a new amount each time, so that no state or result of the round before can be used.
let amount = 1000
const swap = async () => ({
  method: 'eth_sendTransaction',
  params: [await chain.mine().then(() => chain.swap({ amountIn: usdc(amount++) }))],
})
const emptyFrom = (worker) => () => timeEmpty(null, worker).then(({ ms, opened }) => opened.close().then(() => ms))
const cases = {
  empty: emptyFrom('running'),
  message: () => usual.review({ method: 'personal_sign', params: [`Note ${amount++}`, chain.accounts[0]] }),
  swap: async () => usual.review(await swap()),
  ...(loaded && { loaded: async () => loaded.review(await swap()) }),
}
const stoppedCases = {
  emptyStopped: emptyFrom('stopped'),
  stopped: async () => usual.review(await swap(), 'stopped'),
}
const times = {}
for (const group of [cases, stoppedCases]) {
  for (let round = -warmUps; round < rounds; round += 1) {
    for (const [name, run] of Object.entries(group)) {
      const ms = await run()
      if (round >= 0) times[name] = [...(times[name] ?? []), ms]
    }
  }
}

const chainIdMs = await usual.dapp.page.evaluate(async (count) => {
  const provider = await window.discovered
  const start = performance.now()
  for (let made = 0; made < count; made += 1) await provider.request({ method: 'eth_chainId' })
  return (performance.now() - start) / count
}, 10_000)
await Promise.all([usual.wallet.close(), loaded?.wallet.close(), empty.close(), chain.stop(), site.stop()])

function check(name, value, most, unit, detail = '') {
  report(value <= most, `${name}: ${Number(value.toPrecision(3))}${unit} (at most ${most}${unit}) ${detail}`.trim())
}
const spread = (list) =>
  `${Math.round(median(list))} ms, ${Math.round(Math.min(...list))} to ${Math.round(Math.max(...list))}`
const compare = (name, own, base, most) =>
  check(
    name,
    median(times[own]) / median(times[base]),
    most,
    '×',
    `${spread(times[own])}; against ${spread(times[base])}`,
  )
const kilobytes = (path) => statSync(`dist/extension/${path}`).size / 1000

console.log(`${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, medians of ${rounds}`)
compare('Message', 'message', 'empty', 2)
compare('Swap', 'swap', 'empty', 3)
compare('Swap, with both workers stopped', 'stopped', 'emptyStopped', 5)
if (loaded) compare('Swap, with ten times the load', 'loaded', 'swap', 1.2)
check('eth_chainId', chainIdMs, 0.5, ' ms')
check('launchWallet', median(starts) / 1000, 3, ' s', spread(starts))
const injected = readdirSync('dist/extension/content-scripts').map((file) => kilobytes(`content-scripts/${file}`))
check(
  'Injected scripts',
  injected.reduce((sum, size) => sum + size),
  10,
  ' kB',
)
check("The worker's script", kilobytes('background.js'), 2000, ' kB')
check('The zip', zipExtension().length / 1000, 1200, ' kB')
