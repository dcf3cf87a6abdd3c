import { chainSchema, isLoopback } from '../../../chain/rpc/chain.ts'
import { parse } from '../../../core/action/parse.ts'
import { chainId, httpUrl, listOf, uint16 } from '../../../core/action/primitives.ts'
import { codes, RpcError } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { ask } from '../../../signing/queue/questions.ts'
import { read } from '../../../storage/database.ts'
import { findChain } from '../../../storage/settings/chains.ts'
import { changeSite } from '../../../storage/settings/sites.ts'
import { type Caller, type Method, method } from '../caller.ts'
import { connectionsChanged } from '../connections.ts'
import { watchAsset } from './watch-asset.ts'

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

  wallet_watchAsset: watchAsset,
}
