import type { Address } from 'viem'
import { type Asset, assetParts, toAsset } from '../action/asset.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { headOf, requireChainId } from '../chain/blocks.ts'
import type { Chain } from '../chain/chain.ts'
import { openNetwork } from '../chain/network.ts'
import { readTokenFacts } from '../chain/tokens.ts'
import type { TokenFacts } from '../decode/reading.ts'
import { type ChangeGroup, describeChanges, type Names } from '../policy/changes.ts'
import { audiencesOf, ownRules, type Place, thresholdsOf } from '../policy/comparison.ts'
import type { Policy } from '../policy/document.ts'
import type { Unit } from '../policy/wording.ts'
import { nowSeconds } from '../store/clock.ts'
import { read } from '../store/database.ts'
import { listBook } from './book.ts'
import { listChains } from './chains.ts'
import { listedTokens } from './directory.ts'
import { listOwnTokens } from './tokens.ts'

// The names and decimals of the assets that a policy limits.

/** Each costs several calls to every RPC. Further ones are shown in base units. */
const maxLookups = 50
const maxSuggestions = 5

/** The editor asks again at every change. Only tokens are remembered, and only while the worker runs. */
const remembered = new Map<string, TokenFacts>()

async function factsOf(chain: Chain, contract: Address): Promise<TokenFacts> {
  const key = [contract, chain.id, ...chain.rpcUrls].join(' ')
  const known = remembered.get(key)
  if (known) return known
  const network = openNetwork(chain)
  const [block] = await Promise.all([headOf(network, nowSeconds()), requireChainId(network)])
  const facts = await readTokenFacts(network, contract, block.number)
  if (facts.standard !== 'none') remembered.set(key, facts)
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

/** The asset at an address, or a refusal that says why it is none. */
export async function findAsset(chain: Chain, contract?: Address): Promise<{ asset: Asset; unit: Unit }> {
  if (!contract) return { asset: 'native', unit: nativeUnit(chain) }
  const listed = await listedUnit(chain.id, contract)
  if (listed) return { asset: toAsset('erc20', contract), unit: listed }
  const { standard, symbol, decimals } = await factsOf(chain, contract)
  if (standard === 'none' || standard === 'unchecked')
    throw invalidParams(`There is no token or NFT collection at this address on ${chain.name}.`)
  const entry = await read((reader) => reader.objectStore('book').get([chain.id, contract]))
  const whole = standard === 'erc20' ? 'base units' : 'items'
  const unit: Unit = {
    name: entry?.name ?? symbol ?? 'Unnamed token',
    symbol: decimals === undefined ? whole : (symbol ?? 'tokens'),
    decimals: decimals ?? 0,
    source: 'chain',
  }
  return { asset: toAsset(standard, contract), unit }
}

/** Never fails for an RPC: a policy can be read and saved while every chain is down. */
export async function loadNames(places: Place[]): Promise<Names> {
  const chains = await read(listChains)
  const chainOf = (id: number) => chains.find((chain) => chain.id === id)
  const keyOf = ({ chain_id, asset }: Place) => `${chain_id} ${asset}`
  let lookups = 0

  async function tokenUnit({ chain_id, asset }: Place): Promise<Unit | undefined> {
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

function placesIn(policy: Policy): Place[] {
  return audiencesOf(policy).flatMap((audience) => {
    const { limits, require_passkey = false, approvers = null } = ownRules(policy, audience)
    return [limits, thresholdsOf(require_passkey), thresholdsOf(approvers)].flatMap((places): Place[] => places ?? [])
  })
}

export async function changesBetween(before: Policy, after: Policy): Promise<ChangeGroup[]> {
  return describeChanges(before, after, await loadNames([after, before].flatMap(placesIn)))
}

/** Without an address, it is the chain's own coin. */
export type Suggestion = { name: string; fullName?: string; origin: string; address?: Address }

export async function suggestAssets(chain: Chain, text: string): Promise<Suggestion[]> {
  const [book, own] = await read((reader) => Promise.all([listBook(reader, chain.id), listOwnTokens(reader, chain.id)]))
  const placeOf = (address: Address) => ({ chain_id: chain.id, asset: toAsset('erc20', address) })
  const [names, listed] = await Promise.all([loadNames(own.map(placeOf)), listedTokens(chain.id)])
  const wanted = text.trim().toLowerCase()
  const all: Suggestion[] = [
    { name: chain.currency.symbol, origin: `The coin of ${chain.name}, which pays its fees` },
    // The list is long and most of the book is people, so both are only searched.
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
