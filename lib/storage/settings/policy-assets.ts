import type { Address } from 'viem'
import { headOf, requireChainId } from '../../chain/rpc/blocks.ts'
import type { Chain } from '../../chain/rpc/chain.ts'
import { openNetwork } from '../../chain/rpc/network.ts'
import { readTokenFacts } from '../../chain/simulate/token-facts.ts'
import { type Asset, assetParts, toAsset } from '../../core/action/asset.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import type { TokenFacts } from '../../core/decode/reading.ts'
import { type ChangeGroup, describeChanges, type Names } from '../../core/policy/changes.ts'
import { audiencesOf, type ChainAsset, ownRules, thresholdsOf } from '../../core/policy/comparison.ts'
import type { Policy } from '../../core/policy/document.ts'
import type { Unit } from '../../core/policy/wording.ts'
import { nowSeconds } from '../../platform/clock.ts'
import { read } from '../database.ts'
import { listBook } from './book.ts'
import { listChains } from './chains.ts'
import { listedTokens } from './directory.ts'
import { listOwnTokens } from './tokens.ts'

// The names and decimals of the assets that a policy limits.

/** Looking up a token costs several calls to every RPC. Tokens beyond this limit are shown in base units. */
const maxLookups = 50
const maxSuggestions = 5

/** The policy editor asks at every keystroke and edit, and would otherwise wait for every RPC each time. */
const tokenFactsCache = new Map<string, TokenFacts>()

export async function cachedTokenFacts(chain: Chain, contract: Address): Promise<TokenFacts> {
  const key = [contract, chain.id, ...chain.rpcUrls].join(' ')
  const known = tokenFactsCache.get(key)
  if (known) return known
  const network = openNetwork(chain)
  const [block] = await Promise.all([headOf(network, nowSeconds()), requireChainId(network)])
  const facts = await readTokenFacts(network, contract, block.number)
  if (facts.standard !== 'none') tokenFactsCache.set(key, facts)
  return facts
}

const nativeUnit = ({ currency }: Chain): Unit => ({ ...currency, name: currency.symbol, source: 'native' })

const unreadUnit = (asset: Asset): Unit => ({
  name: asset === 'native' ? "the chain's coin" : 'Unread token',
  symbol: 'base units',
  decimals: 0,
  source: 'unread',
})

async function listedUnit(chainId: number, contract: Address): Promise<Unit | undefined> {
  const token = (await listedTokens(chainId)).find(({ address }) => address === contract)
  return token && { name: token.symbol, symbol: token.symbol, decimals: token.decimals, source: 'list' }
}

/** Identifies the asset at `contract`, or the native coin if it is omitted. Throws if the address holds no token. */
export async function findAsset(chain: Chain, contract?: Address): Promise<{ asset: Asset; unit: Unit }> {
  if (!contract) return { asset: 'native', unit: nativeUnit(chain) }
  const listed = await listedUnit(chain.id, contract)
  if (listed) return { asset: toAsset('erc20', contract), unit: listed }
  const { standard, symbol, decimals } = await cachedTokenFacts(chain, contract)
  if (standard === 'none' || standard === 'unchecked')
    throw invalidParams(`There is no token or NFT collection at this address on ${chain.name}.`)
  const entry = await read((reader) => reader.objectStore('book').get([chain.id, contract]))
  const fallbackSymbol = standard === 'erc20' ? 'base units' : 'items'
  const unit: Unit = {
    name: entry?.name ?? symbol ?? 'Unnamed token',
    symbol: decimals === undefined ? fallbackSymbol : (symbol ?? 'tokens'),
    decimals: decimals ?? 0,
    source: 'chain',
  }
  return { asset: toAsset(standard, contract), unit }
}

/** An RPC failure only leaves a token unnamed, so that a policy can be read and saved while every chain is down. */
export async function loadNames(places: ChainAsset[]): Promise<Names> {
  const chains = await read(listChains)
  const chainOf = (id: number) => chains.find((chain) => chain.id === id)
  const keyOf = ({ chain_id, asset }: ChainAsset) => `${chain_id} ${asset}`
  let lookups = 0

  async function tokenUnit({ chain_id, asset }: ChainAsset): Promise<Unit | undefined> {
    const [parts, chain] = [assetParts(asset), chainOf(chain_id)]
    if (parts.standard === 'native') return undefined
    const listed = parts.standard === 'erc20' ? await listedUnit(chain_id, parts.contract) : undefined
    if (listed || !chain || ++lookups > maxLookups) return listed
    const found = await findAsset(chain, parts.contract).catch(() => undefined)
    return found?.asset === asset ? found.unit : undefined
  }

  const distinct = [...new Map(places.map((place) => [keyOf(place), place]))]
  const units = new Map(await Promise.all(distinct.map(async ([key, place]) => [key, await tokenUnit(place)] as const)))
  return {
    chain: (id) => chainOf(id)?.name ?? `Chain ${id}`,
    unit(place) {
      const chain = chainOf(place.chain_id)
      return place.asset === 'native' && chain
        ? nativeUnit(chain)
        : (units.get(keyOf(place)) ?? unreadUnit(place.asset))
    },
  }
}

function placesIn(policy: Policy): ChainAsset[] {
  return audiencesOf(policy).flatMap((audience) => {
    const { limits, require_passkey = false, approvers = null } = ownRules(policy, audience)
    return [limits, thresholdsOf(require_passkey), thresholdsOf(approvers)].flatMap(
      (places): ChainAsset[] => places ?? [],
    )
  })
}

export async function changesBetween(before: Policy, after: Policy): Promise<ChangeGroup[]> {
  return describeChanges(before, after, await loadNames([after, before].flatMap(placesIn)))
}

/** A suggestion without an `address` is the chain's native coin. */
export type Suggestion = { name: string; fullName?: string; origin: string; address?: Address }

export async function suggestAssets(chain: Chain, text: string): Promise<Suggestion[]> {
  const [book, own] = await read((reader) => Promise.all([listBook(reader, chain.id), listOwnTokens(reader, chain.id)]))
  const placeOf = (address: Address) => ({ chain_id: chain.id, asset: toAsset('erc20', address) })
  const [names, listed] = await Promise.all([loadNames(own.map(placeOf)), listedTokens(chain.id)])
  const wanted = text.trim().toLowerCase()
  const all: Suggestion[] = [
    { name: chain.currency.symbol, origin: `The coin of ${chain.name}, which pays its fees` },
    // The token list is long and the address book is mostly people, so neither is suggested until the owner types.
    ...(wanted ? listed : []).map(({ address, symbol, name }) => ({
      address,
      name: symbol,
      fullName: name,
      origin: 'On the token list',
    })),
    ...(wanted ? book : []).map(({ address, name }) => ({ address, name, origin: 'In your address book' })),
    ...own.map((address) => ({ address, name: names.unit(placeOf(address)).name, origin: 'A token that you added' })),
  ]
  const isExact = ({ name }: Suggestion) => Number(name.toLowerCase() === wanted)
  const found = all
    .filter(
      ({ name, fullName = '', address }) =>
        `${name} ${fullName}`.toLowerCase().includes(wanted) || address?.toLowerCase() === wanted,
    )
    .sort((a, b) => isExact(b) - isExact(a))
  const addresses = [...new Set(found.map(({ address }) => address))].slice(0, maxSuggestions)
  return addresses.flatMap((address) => found.find((each) => each.address === address) ?? [])
}
