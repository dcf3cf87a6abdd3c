import type { Address } from 'viem'
import { assetParts } from '../../core/action/asset.ts'
import type { CacheScope } from '../../storage/portfolio-cache.ts'
import { histories } from './store.ts'

/** `isOwnDoing`: the account itself sent the transaction that brought it, as for a mint or a purchase. */
export type ReceivedNft = { contract: Address; id: bigint; standard: 'erc721' | 'erc1155'; isOwnDoing: boolean }

/**
 * The NFTs that logs show the account has received, newest first. It may have parted with them since, and a contract
 * may have made its log up. This asks no RPC: it gives what the looks so far (the message `history.look`) have found.
 */
export async function receivedNfts(scope: CacheScope): Promise<ReceivedNft[]> {
  const { nfts = [] } = (await histories.get(scope)) ?? {}
  return nfts.flatMap(({ asset, sender, isSignedHere = false }) => {
    const parts = assetParts(asset)
    if ((parts.standard !== 'erc721' && parts.standard !== 'erc1155') || parts.id === undefined) return []
    const { contract, id, standard } = parts
    return [{ contract, id, standard, isOwnDoing: isSignedHere || sender === scope.account }]
  })
}
