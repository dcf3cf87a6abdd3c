import { type Address, encodeFunctionData, erc721Abi, erc1155Abi, type Hex } from 'viem'
import { addressOf, erc20, readSymbol, wordOf } from '../../chain/rpc/tokens.ts'
import type { Query } from '../../chain/simulate/probe.ts'
import { readTokenFacts } from '../../chain/simulate/token-facts.ts'
import { type Asset, assetParts, toAsset } from '../../core/action/asset.ts'
import { type ChainView, readMany } from '../chain-view.ts'

// What a collection's contract says of itself and of who holds its items. `tokenURI` and `uri` are never asked for:
// whoever serves an NFT's picture would learn who holds it, and from which IP address.

export type Nft = { standard: 'erc721' | 'erc1155'; contract: Address; id: bigint }

export type Answers = (query: Query) => Hex

export const assetOfNft = ({ standard, contract, id }: Nft) => toAsset(standard, contract, id)

/** Undefined unless the asset is one item of a collection. */
export function nftOf(asset: Asset): Nft | undefined {
  const parts = assetParts(asset)
  if ((parts.standard !== 'erc721' && parts.standard !== 'erc1155') || parts.id === undefined) return undefined
  return { standard: parts.standard, contract: parts.contract, id: parts.id }
}

export function holdingQuery(account: Address, { standard, contract, id }: Nft): Query {
  const data =
    standard === 'erc721'
      ? encodeFunctionData({ abi: erc721Abi, functionName: 'ownerOf', args: [id] })
      : encodeFunctionData({ abi: erc1155Abi, functionName: 'balanceOf', args: [account, id] })
  return { to: contract, data }
}

/** How many of this NFT the account holds. `ownerOf` reverts for one that was burnt or never minted. */
export function heldIn(answerTo: Answers, account: Address, nft: Nft): bigint {
  const answer = answerTo(holdingQuery(account, nft))
  return nft.standard === 'erc721' ? BigInt(addressOf(answer) === account) : (wordOf(answer) ?? 0n)
}

export const nameQueries = (to: Address): Query[] => [
  { to, data: encodeFunctionData({ abi: erc721Abi, functionName: 'name' }) },
  { to, data: erc20.symbol },
]

/** The collection's name, or else its symbol. The probe returns only the first 32 bytes of either. */
export function nameIn(answerTo: Answers, contract: Address): string | undefined {
  const texts = nameQueries(contract).map((query) => {
    const answer = answerTo(query)
    const text = readSymbol(answer)?.trim()
    return text && (wordOf(answer, 1) ?? 0n) > 32n ? `${text.replace(/\uFFFD$/, '')}…` : text
  })
  return texts.find(Boolean)
}

export type Inspection =
  | { standard: Nft['standard']; asset: Asset; name?: string; held: bigint; exists: boolean }
  | { standard: 'erc20' | 'other' | 'no contract'; asset?: undefined }

/** What kind of contract this is and, if it is a collection, how many of the item the account holds. */
export async function inspectNft(
  view: ChainView,
  account: Address,
  contract: Address,
  id: bigint,
): Promise<Inspection> {
  const { standard, hasCode } = await readTokenFacts(view.network, contract, view.block.number)
  if (!hasCode) return { standard: 'no contract' }
  if (standard !== 'erc721' && standard !== 'erc1155') return { standard: standard === 'erc20' ? standard : 'other' }
  const nft = { standard, contract, id }
  const query = holdingQuery(account, nft)
  const answerTo = await readMany(view, 'who holds the NFT', [query, ...nameQueries(contract)])
  const [name, held] = [nameIn(answerTo, contract), heldIn(answerTo, account, nft)]
  return { standard, asset: assetOfNft(nft), name, held, exists: answerTo(query) !== '0x' }
}
