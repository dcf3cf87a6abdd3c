import { readdirSync, readFileSync } from 'node:fs'
import { extname } from 'node:path'
import { json } from 'node:stream/consumers'
import { launchWallet } from 'countersign/testing'
import { openBridge } from '../support/agent.js'
import { startChain } from '../support/chain.js'
import { startProxy } from '../support/proxy.js'
import { serve } from '../support/server.js'
import { loopbackOnly } from '../support/wallet.js'
import { agentOf } from './agent.js'
import { backstageOf } from './backstage.js'
import { shopOf } from './shop.js'

export const hasBridge = process.platform !== 'win32'

const pageDir = new URL('page/', import.meta.url)
const contentTypes = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' }

function servePage(operations) {
  return serve(async (request, response) => {
    const reply = (type, body) => response.writeHead(200, { 'content-type': type }).end(body)
    const path = request.url.slice(1) || 'index.html'
    if (readdirSync(pageDir).includes(path))
      return reply(contentTypes[extname(path)], readFileSync(new URL(path, pageDir)))

    // These act with the owner's powers, so no other site in any browser may call them.
    const isOwnPage = request.headers.origin === `http://127.0.0.1:${request.socket.localPort}`
    const operation = isOwnPage && operations.get(path)
    if (!operation) return response.writeHead(404).end()
    reply('application/json', JSON.stringify((await operation(await json(request))) ?? null))
  })
}

/** Two chains with the same contracts, two RPCs for the first, the demo's site, and a wallet that is connected to it. */
export async function setStage({ headless }) {
  const [chain, otherChain] = await Promise.all([startChain(), startChain({ chainId: 1337 })])
  const secondRpc = await startProxy(chain.url)
  const operations = new Map()
  const site = await servePage(operations)
  const bridge = await openBridge()
  const stopServers = () =>
    Promise.all([bridge.close(), ...[site, secondRpc, chain, otherChain].map((server) => server.stop())])

  const wallet = await launchWallet({
    headless,
    password: 'countersign demo',
    chains: [
      { id: chain.id, name: 'Anvil', rpcUrls: [chain.url, secondRpc.url] },
      { id: otherChain.id, name: 'Second anvil', rpcUrls: [otherChain.url] },
    ],
    addressBook: [...chain.addressBook, { chain_id: chain.id, address: chain.accounts[1], name: 'Alice' }],
    connected: [site.url],
    // Ctrl+C is left to main.js, which also removes the profile.
    launchOptions: { ...(headless && loopbackOnly), handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false },
  }).catch(async (error) => {
    await stopServers()
    throw error
  })
  if (hasBridge) await bridge.install(wallet)
  const cast = { wallet, chain, otherChain, secondRpc, bridge }
  for (const [name, operation] of Object.entries({ ...backstageOf(cast), ...agentOf(cast), ...shopOf(cast) })) {
    operations.set(`backstage/${name}`, operation)
  }

  const page = wallet.context.pages()[0]
  await page.goto(site.url)
  return { wallet, page, chain, otherChain, close: () => wallet.close().finally(stopServers) }
}
