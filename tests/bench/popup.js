// node tests/bench/popup.js [ROUNDS]. docs/performance.md gives the method.

import { loadavg } from 'node:os'
import { expect, launchWallet } from 'countersign/testing'
import { startPortfolio } from '../support/portfolio.js'
import { distant } from '../support/public-rpc.js'
import { callOwner, loopbackOnly } from '../support/wallet.js'
import { report, roundsOr } from './report.js'
import { median } from './stopwatch.js'

process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_NETWORK = '1'

/** Runs in every page. Each promise gives the milliseconds from the page's start to the first frame of that state. */
function watchHome() {
  const frameWhen = (isSo) =>
    new Promise((resolve) => {
      const look = () => (isSo() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look))
      requestAnimationFrame(look)
    })
  const mark = () => document.querySelector('[data-freshness]')?.textContent
  window.opened = frameWhen(() => document.querySelector('[data-screen="home"]'))
  window.drawn = frameWhen(() => mark()?.includes('Last known') && document.querySelector('.token-row'))
  window.refreshed = frameWhen(
    () => mark() === '' && /^Leaves out \d+ assets/.test(document.querySelector('[data-left-out]')?.textContent),
  )
}

const world = await startPortfolio()
const wallet = await launchWallet({ chains: world.chains, launchOptions: loopbackOnly })
const owner = (type, params) => callOwner(wallet, type, params, wallet.password)
await world.fill(owner)
await wallet.context.addInitScript(watchHome)

async function open({ isCached }) {
  await world.reset()
  const popup = await wallet.context.newPage()
  await popup.goto(`chrome-extension://${wallet.extensionId}/popup.html`)
  const opened = await popup.evaluate(() => window.opened)
  const drawn = isCached && (await popup.evaluate(() => window.drawn))
  const refreshed = await popup.evaluate(() => window.refreshed)
  await expect(popup.getByRole('button', { name: 'Show 156 more' })).toBeVisible()
  // A call that the screen makes late must be counted too.
  await popup.waitForTimeout(1000)
  await popup.close()
  return { opened, drawn, refreshed, calls: Math.max(...world.all.map(({ calls }) => calls().length)) }
}

const first = await open({ isCached: false })
const { accounts } = await owner('accounts.list')
for (const { address: account } of accounts) {
  await Promise.all(world.chains.map(({ id }) => owner('assets.balances', { chainId: id, account })))
}
for (const rpc of world.rpcs) distant(150)(rpc)
const rounds = []
for (let round = 0; round < roundsOr(7); round++) rounds.push(await open({ isCached: true }))

const spread = (key) => {
  const times = rounds.map((round) => Math.round(round[key]))
  return `${median(times)} ms (${Math.min(...times)} to ${Math.max(...times)})`
}
const calls = Math.max(...rounds.map((round) => round.calls))
const sweep = world.all[0].calls().find(({ method }) => method === 'eth_call')
console.log(`Load average ${loadavg()[0].toFixed(1)}. Ethereum's eth_call is ${JSON.stringify(sweep).length} bytes.`)
console.log(`       The home screen's first frame: ${spread('opened')}`)
report(median(rounds.map(({ drawn }) => drawn)) <= 300, `Drawn from what was last known: ${spread('drawn')}`)
console.log(`       Every chain refreshed: ${spread('refreshed')}`)
report(calls <= 5, `Calls to a chain's three RPCs together, at most: ${calls}`)
report(first.calls <= 5, `The same with nothing cached: ${first.calls}`)
await wallet.close()
await world.stop()
