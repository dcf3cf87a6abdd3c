import { hasDevelopmentId } from '../../../chain/rpc/chain.ts'
import { isDevelopmentNode } from '../../../chain/rpc/development.ts'
import { openNetwork } from '../../../chain/rpc/network.ts'
import { codes, RpcError } from '../../../core/action/rpc-error.ts'
import type { Method } from '../caller.ts'
import { forwardToRpc } from './reads.ts'

/**
 * Each of these only reads. `anvil_nodeInfo` does too, but is left out, because it gives a fork's URL with its API key.
 * Hardhat Ignition cannot start without `hardhat_metadata`, and without `hardhat_getAutomine` it waits for five blocks.
 */
const names = `
  hardhat_metadata hardhat_getAutomine anvil_metadata anvil_getAutomine anvil_getIntervalMining
  debug_traceTransaction debug_traceCall debug_traceBlockByHash debug_traceBlockByNumber trace_transaction trace_block
  txpool_content txpool_inspect txpool_status`
  .trim()
  .split(/\s+/)

const forwardToDevelopmentNode =
  (name: string): Method =>
  async (caller, params) => {
    const { chain } = caller
    // Tools tell a development node by its chain id, also when it runs on another computer.
    if (hasDevelopmentId(chain) || (await isDevelopmentNode(openNetwork(chain, 'site'))))
      return forwardToRpc(name)(caller, params)
    const message = `Countersign passes on ${name} only to a development node, and found none for ${chain.name}.`
    throw new RpcError(codes.unsupportedMethod, `${message} Ask that chain's RPC directly.`)
  }

/** What an agent's tools may ask of a development node, beyond the standard reads. */
export const developmentMethods: Record<string, Method> = Object.fromEntries(
  names.map((name) => [name, forwardToDevelopmentNode(name)]),
)
