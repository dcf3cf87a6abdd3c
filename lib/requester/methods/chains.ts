import { numberToHex } from 'viem'
import { parse } from '../../action/parse.ts'
import { address, chainId, httpUrl, listOf } from '../../action/primitives.ts'
import { codes, invalidParams, RpcError } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { headOf } from '../../chain/blocks.ts'
import { chainSchema, isLoopback } from '../../chain/chain.ts'
import { openNetwork } from '../../chain/network.ts'
import { readTokenFacts } from '../../chain/tokens.ts'
import { ask } from '../../prompts/questions.ts'
import { findChain } from '../../settings/chains.ts'
import { changeSite } from '../../settings/sites.ts'
import { listOwnTokens } from '../../settings/tokens.ts'
import { nowSeconds } from '../../store/clock.ts'
import { read } from '../../store/database.ts'
import { type Caller, type Method, method } from '../caller.ts'
import { connectionsChanged } from '../connections.ts'

const isKnown = async (id: number) => (await read((reader) => findChain(reader, id))) !== undefined

/** It needs no prompt: it affects this origin alone, and every card names its chain. */
async function switchTo({ requester, chain }: Caller, id: number): Promise<void> {
  if (chain.id === id) return
  await changeSite(requester, { chainId: id })
  await connectionsChanged()
}

const safeRpcUrl = httpUrl.refine(
  (url) => !URL.canParse(url) || url.startsWith('https:') || isLoopback(url),
  'must use https://, unless it is on this computer',
)

/** EIP-3085 */
const newChain = z.object({
  chainName: chainSchema.shape.name,
  // Chain lists often add a WebSocket URL, which the wallet has no use for.
  rpcUrls: z.preprocess(
    (urls) => (Array.isArray(urls) ? urls.filter((url) => !/^wss?:/.test(url)) : urls),
    listOf(safeRpcUrl, 1, 8),
  ),
  nativeCurrency: z.object(chainSchema.shape.currency.unwrap().shape).nullish(),
})

const namingChain = z.tuple([z.looseObject({ chainId })], z.unknown())

/** EIP-747. What the site says of the symbol and decimals is not read. */
const asset = z.object({
  type: z.string().regex(/^ERC-?20$/i, 'must be ERC20'),
  options: z.object({ address, chainId: chainId.nullish() }),
})

export const chainMethods: Record<string, Method> = {
  eth_chainId: async ({ chain }) => numberToHex(chain.id),
  net_version: async ({ chain }) => String(chain.id),

  wallet_switchEthereumChain: method(namingChain, async (caller, [{ chainId: id }]) => {
    if (await isKnown(id)) return switchTo(caller, id)
    throw new RpcError(codes.unknownChain, `This wallet has no chain ${id}. Add it with wallet_addEthereumChain.`)
  }),

  // A site cannot change the RPCs of a chain that the owner already has.
  wallet_addEthereumChain: method(namingChain, async (caller, [{ chainId: id, ...rest }]) => {
    if (await isKnown(id)) return switchTo(caller, id)
    const { chainName: name, rpcUrls, nativeCurrency } = parse(newChain, rest, 'params[0]')
    const described = { id, name, rpcUrls: [...new Set(rpcUrls)], currency: nativeCurrency ?? undefined }
    await ask(caller.requester, caller.request, { kind: 'chain', chain: parse(chainSchema, described, 'params[0]') })
  }),

  async wallet_watchAsset({ requester, request, chain }, params) {
    const { options } = parse(asset, Array.isArray(params) ? params[0] : params, 'params')
    if ((options.chainId ?? chain.id) !== chain.id)
      throw invalidParams("params.options.chainId: is not the site's chain")
    const token = options.address
    if ((await read((reader) => listOwnTokens(reader, chain.id))).includes(token)) return true
    const network = openNetwork(chain)
    const facts = await readTokenFacts(network, token, (await headOf(network, nowSeconds())).number)
    if (facts.standard !== 'erc20') throw invalidParams(`params.options.address: is no ERC-20 token on ${chain.name}`)
    await ask(requester, request, { kind: 'asset', chainId: chain.id, token, facts })
    return true
  },
}
