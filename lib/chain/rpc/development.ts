import { z } from '../../core/action/zod.ts'
import { isDevelopment, isLocal } from './chain.ts'
import { askAll, type Network, valuesOf } from './network.ts'

const developmentClient = /^(anvil|hardhat|ganache|ethereumjs testrpc)/i

/**
 * Whether the RPCs are a development node or its fork, which mines on demand and whose state and clock can be set.
 * Loopback alone does not show it, since the owner may run a node of a real network there.
 */
export async function isDevelopmentNode(network: Network): Promise<boolean> {
  if (isDevelopment(network.chain)) return true
  const clients = isLocal(network.chain) ? valuesOf(await askAll(network, 'web3_clientVersion', [], z.string())) : []
  return clients.length > 0 && clients.every((client) => developmentClient.test(client))
}
