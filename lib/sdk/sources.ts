import { requireChainId } from '../chain/rpc/blocks.ts'
import { chainSchema } from '../chain/rpc/chain.ts'
import type { Endpoint } from '../chain/rpc/endpoint.ts'
import { type Network, networkOver, openNetwork } from '../chain/rpc/network.ts'
import type { Reply } from '../chain/rpc/reply.ts'
import { isAgent } from '../core/action/agent.ts'
import { parse } from '../core/action/parse.ts'
import { codes } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import type { Client, Context } from './client.ts'

const rpcError = z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() })

function replyTo(error: unknown): Reply {
  const { data } = rpcError.safeParse(error)
  if (data?.code === codes.unauthorized) throw error
  if (data && data.code !== codes.chainDisconnected && data.code !== codes.disconnected)
    return { status: 'error', ...data }
  return { status: 'silent', message: data?.message ?? 'it could not be reached' }
}

/** Reads through the wallet. A site can read only its current chain, and an agent any chain that it was granted. */
function walletEndpoint(client: Client, context: Context): Endpoint {
  const { chain_id } = context
  const read = (method: string, params: unknown[]) =>
    isAgent(context.requester)
      ? client.request('countersign_read', [{ chain_id, method, params }])
      : client.request(method, params)
  return {
    name: "the wallet's RPC",
    health: {},
    request: (method, params) => read(method, params).then((value): Reply => ({ status: 'ok', value }), replyTo),
  }
}

/** Opens the given RPCs or, without any, a connection to the wallet's RPCs through the wallet. */
export async function openSources(client: Client, context: Context, rpcUrls?: readonly string[]): Promise<Network> {
  const { chain_id: id } = context
  const chain = { id, name: `chain ${id}`, rpcUrls: [], currency: { symbol: 'native', decimals: 18 } }
  const network = rpcUrls
    ? openNetwork({ ...chain, rpcUrls: parse(chainSchema.shape.rpcUrls, rpcUrls, 'rpcUrls') })
    : networkOver(chain, [walletEndpoint(client, context)])
  await requireChainId(network)
  return network
}
