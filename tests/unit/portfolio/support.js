import { afterAll, beforeAll, beforeEach } from 'vitest'
import { openView } from '../../../lib/portfolio/chain-view.ts'
import { startChain } from '../../support/chain.js'
import { startProxy } from '../../support/proxy.js'

/** Deploys a token and gives account 0 some of it. */
export async function mintToken(chain, contract, args, amount) {
  const { address, abi } = await chain.deploy(contract, args)
  await chain.send({ ...chain.call(address, abi, 'mint', [chain.accounts[0], amount]), from: chain.deployer })
  return address
}

/** One anvil for a file, behind two RPCs whose faults are cleared before each test. */
export function stageChain(options) {
  const stage = { view: async (entries) => ({ ...(await openView(stage.settings)), directory: new Map(entries) }) }
  beforeAll(async () => {
    stage.chain = await startChain(options)
    stage.proxies = await Promise.all([startProxy(stage.chain.url), startProxy(stage.chain.url)])
    const rpcUrls = stage.proxies.map(({ url }) => url)
    stage.settings = { id: stage.chain.id, name: 'Anvil', rpcUrls, currency: { symbol: 'ETH', decimals: 18 } }
  })
  beforeEach(() => {
    for (const proxy of stage.proxies) {
      proxy.clear()
      proxy.up()
      proxy.calls.length = 0
    }
  })
  afterAll(() => Promise.all([stage.chain, ...stage.proxies].map((server) => server.stop())))
  return stage
}
