import type { Address } from 'viem'
import type { Chain } from '../../chain/rpc/chain.ts'
import { readHighest } from '../../chain/simulate/read-many.ts'
import { type Asset, collectionOf } from '../../core/action/asset.ts'
import type { Directory } from '../../core/policy/directory.ts'
import type { NftChoice } from '../../storage/settings/nfts.ts'
import { type ChainView, openView, readMany } from '../chain-view.ts'
import { groupBy, inTurns } from '../groups.ts'
import type { ReceivedNft } from '../history/nfts.ts'
import { type Answers, assetOfNft, heldIn, holdingQuery, type Nft, nameIn, nameQueries, nftOf } from './holdings.ts'

/** `unknown`: only a log tells of it, and the owner has had nothing to do with its collection. `gone`: added, and no longer held. */
export type Shelf = 'listed' | 'unknown' | 'hidden' | 'gone'

export type NftItem = {
  asset: Asset
  id: bigint
  held: bigint
  /** Whether only the owner's adding it makes it known, so that removing it takes it off the list. */
  isRemovable: boolean
}

export type Collection = {
  shelf: Shelf
  standard: Nft['standard']
  contract: Address
  /** Untrusted text from the contract, unless `isNamed`. */
  name?: string
  /** The name is from the address book, or from the wallet's own lists. */
  isNamed: boolean
  /** Whether the owner hid the collection itself, and so whatever arrives from it. */
  isHidden: boolean
  items: NftItem[]
}

/** `unchecked` counts the NFTs that are past the limits of one reading. */
export type NftList = { collections: Collection[]; unchecked: number }

export type Sources = { choices: NftChoice[]; approved: Asset[]; received: ReceivedNft[] }

type Candidate = Nft & { asset: Asset; shelf: Shelf; isAdded: boolean; isRemovable: boolean }

/** Anyone can send any number of NFTs. Each shelf has its own limit, so that they cannot push the owner's off the list. */
const maxOnShelf = { listed: 500, unknown: 150, hidden: 50, gone: 0 }

function candidatesIn({ choices, approved, received }: Sources, directory: Directory): Candidate[] {
  const chosen = new Map(choices.map(({ asset, choice }) => [asset, choice]))
  const added = choices.filter(({ choice }) => choice === 'added').map(({ asset }) => asset)
  const own = new Set([...added, ...approved, ...received.filter(({ isOwnDoing }) => isOwnDoing).map(assetOfNft)])
  const ownCollections = new Set([...own].map(collectionOf))
  const found = new Set([...approved, ...received.map(assetOfNft)])

  function shelfOf(asset: Asset, contract: Address): Shelf {
    if (chosen.get(asset) === 'hidden') return 'hidden'
    if (own.has(asset)) return 'listed'
    if (chosen.has(collectionOf(asset))) return 'hidden'
    return ownCollections.has(collectionOf(asset)) || directory.has(contract) ? 'listed' : 'unknown'
  }
  // The latest choice comes first, so that what was just hidden can always be shown again.
  return [...new Set([...[...chosen.keys()].reverse(), ...own, ...found])].flatMap((asset) => {
    const [nft, isAdded] = [nftOf(asset), chosen.get(asset) === 'added']
    if (!nft) return []
    return { ...nft, asset, shelf: shelfOf(asset, nft.contract), isAdded, isRemovable: isAdded && !found.has(asset) }
  })
}

const collectionKey = ({ shelf, asset }: Candidate) => `${shelf} ${collectionOf(asset)}`

function withinLimits(candidates: Candidate[]): Candidate[] {
  // What was added is always read, because it could not otherwise be removed.
  const [added, others] = [candidates.filter(({ isAdded }) => isAdded), candidates.filter(({ isAdded }) => !isAdded)]
  const shelves = groupBy(inTurns(others, collectionKey), ({ shelf }) => shelf)
  return [...added, ...[...shelves].flatMap(([shelf, items]) => items.slice(0, maxOnShelf[shelf]))]
}

/** One contract can fail the probe, by burning gas or by answering each RPC differently. A slower reading survives both. */
function readHoldings(view: ChainView, account: Address, nfts: Nft[]): Promise<Answers> {
  const contracts = [...new Set(nfts.map(({ contract }) => contract))]
  const queries = [...nfts.map((nft) => holdingQuery(account, nft)), ...contracts.flatMap(nameQueries)]
  return readMany(view, 'who holds the NFTs', queries).catch(() => readHighest(view, 'who holds the NFTs', queries))
}

/** The NFTs that the account is known to hold, by shelf and collection. An RPC is asked only if there is any to read. */
export async function listNfts(
  chain: Chain,
  directory: Directory,
  account: Address,
  sources: Sources,
): Promise<NftList> {
  const candidates = candidatesIn(sources, directory)
  if (candidates.length === 0) return { collections: [], unchecked: 0 }
  const checked = withinLimits(candidates)
  const answerTo = await readHoldings(await openView(chain), account, checked)
  const shown = checked.flatMap((nft) => {
    const held = heldIn(answerTo, account, nft)
    return held > 0n ? { ...nft, held } : nft.isAdded ? { ...nft, held, shelf: 'gone' as const, isRemovable: true } : []
  })
  const collections = [...groupBy(shown, collectionKey).values()].flatMap((group): Collection[] => {
    if (!group[0]) return []
    const { shelf, standard, contract, asset } = group[0]
    const listed = directory.get(contract)?.name
    const isHidden = sources.choices.some((each) => each.asset === collectionOf(asset))
    const items = group
      .map(({ asset, id, held, isRemovable }) => ({ asset, id, held, isRemovable }))
      .sort((a, b) => (a.id < b.id ? -1 : 1))
    const name = listed ?? nameIn(answerTo, contract)
    return [{ shelf, standard, contract, name, isNamed: listed !== undefined, isHidden, items }]
  })
  // Named collections come first, so that one that imitates a name is never listed above the real one.
  collections.sort((a, b) => Number(b.isNamed) - Number(a.isNamed) || (a.name ?? '').localeCompare(b.name ?? '', 'en'))
  return { collections, unchecked: candidates.length - checked.length }
}
