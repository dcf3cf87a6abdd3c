// The project's browser tests. Run `npm run build` first, then `npx playwright test FILE`.
//
//   import { expect, test, usdc } from './index.js'
//
//   test.use({ walletOptions: { policy } })   // optional; each key replaces that of `walletDefaults` below
//   test('a swap', async ({ wallet, dapp, chain, rpc, expectNothingSent }) => {
//     const bound = await dapp.prepare([chain.approve(), await chain.swap({ amountIn: usdc(1000) })])
//     const outcome = dapp.submit(bound)      // or dapp.send(chain.transfer()), or dapp.request(method, params)
//     const review = await wallet.nextReview()
//     rpc.down()                              // or rewrite, hold, fail, drop: see proxy.js
//     await review.approve()
//     await expect(outcome).rejects.toMatchObject({ code: -32003, data: { reason: 'SIMULATION_UNAVAILABLE' } })
//     await expectNothingSent()
//   })
//
// Each test has its own anvil (chain.js, calls.js), proxy, site (dapp.js) and browser profile, started only if used.
// For an agent, see agent.js.
// For a contract of your own, add a file to contracts/ and call `chain.deploy(name, args)`.

import { test as base, expect } from 'countersign/testing'
import { agentFixtures } from './agent.js'
import { startChain } from './chain.js'
import { startSite, visit } from './dapp.js'
import { startProxy } from './proxy.js'
import { callOwner, loopbackOnly } from './wallet.js'

export { ether, toCall, usdc } from './calls.js'
export { dropped } from './proxy.js'
export { callOwner, expect, loopbackOnly, visit }

/** Gives a test a function that starts servers, lists them as `all`, and stops them afterwards. */
async function useServers(start, use) {
  const all = []
  async function open(...args) {
    const server = await start(...args)
    all.push(server)
    return server
  }
  await use(Object.assign(open, { all }))
  await Promise.all(all.map((server) => server.stop()))
}

export const test = base.extend({
  ...agentFixtures,

  /** Every page has the size of its real window, unless its test sets another. */
  viewport: null,

  /** `{ chainId, args }` for anvil. */
  chainOptions: [{}, { option: true }],
  /** How many RPCs the wallet has for the chain: `proxies`, of which `rpc` is the first (`proxy` is Playwright's own). */
  rpcCount: [1, { option: true }],

  openChain: ({ chainOptions }, use) => useServers((options = chainOptions) => startChain(options), use),
  openProxy: ({ chain }, use) => useServers((upstream = chain.url) => startProxy(upstream), use),
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  openSite: ({}, use) => useServers(startSite, use),

  chain: async ({ openChain }, use) => use(await openChain()),
  proxies: async ({ openProxy, rpcCount }, use) =>
    use(await Promise.all(Array.from({ length: rpcCount }, () => openProxy()))),
  rpc: ({ proxies }, use) => use(proxies[0]),
  site: async ({ openSite }, use) => use(await openSite()),

  walletDefaults: ({ chain, proxies, site }, use) =>
    use({
      chains: [{ id: chain.id, name: 'Anvil', rpcUrls: proxies.map(({ url }) => url) }],
      addressBook: chain.addressBook,
      connected: [site.url],
      launchOptions: loopbackOnly,
    }),

  dapp: async ({ wallet, site }, use) => use(await visit(wallet.context, site.url)),

  /** Opens a page on a new origin, or on `origin` (after a restart, pass `dapp.origin`). */
  openDapp: ({ wallet, openSite }, use) =>
    use(async ({ origin, connected = origin === undefined } = {}) => {
      const url = origin ?? (await openSite()).url
      if (connected) await callOwner(wallet, 'sites.connect', { origin: url })
      return visit(wallet.context, url)
    }),

  /** `owner(type, params)` sends an owner message, with the password for those that need it. */
  owner: ({ wallet }, use) => use((type, params) => callOwner(wallet, type, params, wallet.password)),

  /** No signed transaction reached a proxy, and no chain holds one that the test did not send itself. */
  expectNothingSent: ({ openChain, openProxy }, use) =>
    use(async () => {
      for (const chain of openChain.all) expect(await chain.sent(), 'transactions on the chain').toEqual([])
      const broadcasts = openProxy.all.flatMap(({ calls }) => calls).filter(({ method }) => /^eth_send/.test(method))
      expect(broadcasts, 'broadcasts').toEqual([])
    }),
})
