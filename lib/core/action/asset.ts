import { type Address, checksumAddress, maxUint256 } from 'viem'
import { z } from './zod.ts'

export type Standard = 'erc20' | 'erc721' | 'erc1155' | 'permit2'
export type Asset = 'native' | `${Standard}:0x${string}`
export type AssetParts = { standard: 'native' } | { standard: Standard; contract: Address; id?: bigint }

/** Permit2 has this address on every chain. */
export const permit2Address = '0x000000000022D473030F116dDEE9F6B43aC78BA3'

const assetPattern = /^(native|(erc20|permit2):0x[0-9a-f]{40}|erc(721|1155):0x[0-9a-f]{40}(\/(0|[1-9]\d{0,77}))?)$/

export const assetSchema = z
  .string()
  .refine(
    (text) => assetPattern.test(text) && BigInt(text.split('/')[1] ?? 0) <= maxUint256,
    'must be native, or erc20:, erc721:, erc1155: or permit2: and a lower-case address (an NFT may add /<decimal id>)',
  )
  .transform((text) => text as Asset)

export function toAsset(standard: Standard, contract: Address, id?: bigint): Asset {
  return `${standard}:0x${contract.slice(2).toLowerCase()}${id === undefined ? '' : `/${id}`}`
}

export function assetParts(asset: Asset): AssetParts {
  if (asset === 'native') return { standard: 'native' }
  const [standard, contract, id] = asset.split(/[:/]/) as [Standard, Address, string?]
  return { standard, contract: checksumAddress(contract), id: id === undefined ? undefined : BigInt(id) }
}

export function contractOf(asset: Asset): Address | undefined {
  const parts = assetParts(asset)
  return parts.standard === 'native' ? undefined : parts.contract
}

/** An allowance through Permit2 is counted in the token itself. */
export const tokenOf = (asset: Asset) => asset.replace(/^permit2:/, 'erc20:') as Asset
export const collectionOf = (asset: Asset) => asset.split('/')[0] as Asset
export const isFungible = (asset: Asset) => asset === 'native' || asset.startsWith('erc20:')
export const isUnlimited = (amount: bigint) => amount >= 2n ** 128n

/** The total supply of ERC-20 tokens, for those that report one. */
export type Supplies = ReadonlyMap<Address, bigint>

/** Nobody can hold more than exists, so a ceiling above a token's supply limits nothing. */
export function isUnlimitedIn(supplies: Supplies | undefined, asset: Asset, amount: bigint): boolean {
  const contract = contractOf(asset)
  return isUnlimited(amount) || amount > ((contract && supplies?.get(contract)) ?? amount)
}
