import { headOf } from '../../../chain/rpc/blocks.ts'
import { chainSchema, isLoopback } from '../../../chain/rpc/chain.ts'
import { openNetwork } from '../../../chain/rpc/network.ts'
import { readTokenFacts } from '../../../chain/simulate/token-facts.ts'
import { parse } from '../../../core/action/parse.ts'
import { address, chainId, httpUrl, listOf, uint16 } from '../../../core/action/primitives.ts'
import { codes, invalidParams, RpcError } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { nowSeconds } from '../../../platform/clock.ts'
import { ask } from '../../../signing/queue/questions.ts'
import { read } from '../../../storage/database.ts'
import { findChain } from '../../../storage/settings/chains.ts'
import { changeSite } from '../../../storage/settings/sites.ts'
import { listOwnTokens } from '../../../storage/settings/tokens.ts'
import { type Caller, type Method, method } from '../caller.ts'
import { connectionsChanged } from '../connections.ts'
import { countRead } from '../read-quota.ts'

const hasChain = async (id: number) => (await read((reader) => findChain(reader, id))) !== undefined

/** Switching needs no prompt, because it affects only this origin and every card names its chain. */
async function switchTo({ requester, chain, page }: Caller, id: number): Promise<void> {
  if (chain.id === id) return
  await changeSite(requester, { chainId: id, tab: page?.tab })
  await connectionsChanged()
}

const safeRpcUrl = httpUrl.refine(
  (url) => !URL.canParse(url) || url.startsWith('https:') || isLoopback(url),
  'must use https://, unless it is on this computer',
)

/**
 * Chain lists give WebSocket URLs, blanks, templates for an API key and more RPCs than the wallet keeps. The first
 * that it can use are taken. If there is none, the list stays as it is, so that the error names the fault.
 */
function usableRpcs(given: unknown): unknown {
  const urls = [given].flat().slice(0, 256)
  const usable = urls.flatMap((url) => safeRpcUrl.safeParse(url).data ?? []).filter((url) => !url.includes('{'))
  const distinct = usable.filter(
    (url, at) => usable.findIndex((each) => new URL(each).href === new URL(url).href) === at,
  )
  return (distinct.length > 0 ? distinct : given === undefined ? [] : urls).slice(0, maxRpcs)
}

const maxRpcs = 8
const currency = chainSchema.shape.currency.unwrap().shape

/** The params of wallet_addEthereumChain (EIP-3085). */
const newChain = z.object({
  chainName: chainSchema.shape.name,
  rpcUrls: z.preprocess(usableRpcs, listOf(safeRpcUrl, 1, maxRpcs)),
  nativeCurrency: z
    .object({
      symbol: currency.symbol,
      decimals: uint16
        .nullish()
        .transform((each) => each ?? 18)
        .pipe(currency.decimals),
    })
    .nullish(),
})

export const chainIdParams = z.tuple([z.looseObject({ chainId })], z.unknown())

/** The params of wallet_watchAsset (EIP-747). The site's symbol and decimals are ignored, since they could be false. */
const asset = z.object({
  type: z.string().regex(/^ERC-?20$/i, 'must be ERC20'),
  options: z.object({ address, chainId: chainId.nullish() }),
})

export const chainMethods: Record<string, Method> = {
  wallet_switchEthereumChain: method(chainIdParams, async (caller, [{ chainId: id }]) => {
    if (await hasChain(id)) return switchTo(caller, id)
    throw new RpcError(codes.unknownChain, `This wallet has no chain ${id}. Add it with wallet_addEthereumChain.`)
  }),

  // A site cannot change the RPCs of a chain that the owner already has.
  wallet_addEthereumChain: method(chainIdParams, async (caller, [{ chainId: id, ...rest }]) => {
    if (await hasChain(id)) return switchTo(caller, id)
    const { chainName: name, rpcUrls, nativeCurrency } = parse(newChain, rest, 'params[0]')
    const described = { id, name, rpcUrls, currency: nativeCurrency ?? undefined }
    await ask(caller, { kind: 'chain', chain: parse(chainSchema, described, 'params[0]') })
  }),

  async wallet_watchAsset(caller, params) {
    const { chain } = caller
    const { options } = parse(asset, Array.isArray(params) ? params[0] : params, 'params')
    if ((options.chainId ?? chain.id) !== chain.id)
      throw invalidParams("params.options.chainId: is not the site's chain")
    const token = options.address
    if ((await read((reader) => listOwnTokens(reader, chain.id))).includes(token)) return true
    await countRead(caller)
    const network = openNetwork(chain)
    const facts = await readTokenFacts(network, token, (await headOf(network, nowSeconds())).number)
    if (facts.standard !== 'erc20') throw invalidParams(`params.options.address: is no ERC-20 token on ${chain.name}`)
    await ask(caller, { kind: 'asset', chainId: chain.id, token, facts })
    return true
  },
}
