import { isAgent } from '../action/agent.ts'
import { parse } from '../action/parse.ts'
import { codes } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { requireChainId } from '../chain/blocks.ts'
import { chainSchema } from '../chain/chain.ts'
import type { Endpoint, Reply } from '../chain/endpoint.ts'
import { type Network, openNetwork } from '../chain/network.ts'
import type { Client, Context } from './client.ts'

const rpcError = z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() })

function replyTo(error: unknown): Reply {
  const { data } = rpcError.safeParse(error)
  if (data?.code === codes.unauthorized) throw error
  if (data && data.code !== codes.chainDisconnected && data.code !== codes.disconnected)
    return { status: 'error', ...data }
  return { status: 'silent', message: data?.message ?? 'it could not be reached' }
}

/** A site reads its current chain, and an agent any that it was granted. */
function walletEndpoint(client: Client, context: Context): Endpoint {
  const { chain_id } = context
  const read = (method: string, params: unknown[]) =>
    isAgent(context.requester)
      ? client.request('countersign_read', [{ chain_id, method, params }])
      : client.request(method, params)
  return {
    name: "the wallet's RPC",
    request: (method, params) => read(method, params).then((value): Reply => ({ status: 'ok', value }), replyTo),
  }
}

/** The builder's own RPCs, or else the wallet's, through the wallet. */
export async function openSources(client: Client, context: Context, rpcUrls?: readonly string[]): Promise<Network> {
  const { chain_id: id } = context
  const chain = { id, name: `chain ${id}`, rpcUrls: [], currency: { symbol: 'native', decimals: 18 } }
  const network = rpcUrls
    ? openNetwork({ ...chain, rpcUrls: parse(chainSchema.shape.rpcUrls, rpcUrls, 'rpcUrls') })
    : openNetwork(chain, [walletEndpoint(client, context)])
  await requireChainId(network)
  return network
}
