import { createPublicClient, http } from 'viem'
import { expect, test, vi } from 'vitest'
import { startAnvil } from '../support/anvil.js'
import { compileOnce } from '../support/artifacts.js'
import { startChain } from '../support/chain.js'
import { startProxy } from '../support/proxy.js'
import { waitForReceipt } from '../support/receipt.js'
import { started } from '../support/started.js'

vi.mock('../support/anvil.js', { spy: true })
vi.mock('../support/artifacts.js', { spy: true })

test('the contracts are compiled before a chain starts, so that no request to it times out meanwhile', async () => {
  await started(startChain)
  expect(compileOnce).toHaveBeenCalledBefore(startAnvil)
})

test('a receipt that the node serves later than its block is found, with no further block', async () => {
  const chain = await started(startChain)
  const proxy = await started(startProxy, chain.url)
  const { transactionHash } = await chain.send({ from: chain.deployer, to: chain.deployer })
  proxy.rewrite('eth_getTransactionReceipt', () => null, { times: 3 })
  const client = createPublicClient({ transport: http(proxy.url) })
  expect(await waitForReceipt(client, transactionHash)).toMatchObject({ transactionHash, status: 'success' })
})
