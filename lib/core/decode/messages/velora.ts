import { type Address, checksumAddress, numberToHex, zeroAddress } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import { sends } from '../effects.ts'
import { field } from '../fields.ts'
import { onChains } from '../known-contract.ts'
import { opaque } from '../reading.ts'
import { domainsAt } from './domain.ts'
import { type TypeContext, type TypeDraft, typesOf } from './draft.ts'
import { amountCautions, filledInPart, makerCautions } from './orders.ts'

// Velora's limit orders. The registry's descriptor shows their amounts as bare numbers, which no limit would count.

const type = typesOf(
  'Velora',
  domainsAt('AUGUSTUS RFQ', '1', {
    1: ['0xe92b586627ccA7a83dC919cc7127196d70f55a06'],
    56: ['0x8DcDfe88EF0351f27437284D0710cD65b20288bb'],
    137: ['0xF3CD476C3C4D3Ac5cA2724767f269070CA09A043'],
    ...onChains([10, 42161], '0x0927FD43a7a87E3E8b81Df2c44B03C4756849F6D'),
  }),
)

type Order = {
  expiry: bigint
  maker: Address
  taker: Address
  makerAmount: bigint
  takerAmount: bigint
} & Record<'makerAsset' | 'takerAsset', Address | bigint> &
  Partial<Record<'makerAssetId' | 'takerAssetId', bigint>>

/** An NFT order packs a token's kind above its address. */
function sideOf(token: Address | bigint, id: bigint | undefined, amount: bigint): { asset: Asset; amount: bigint } {
  if (typeof token === 'string') return { asset: toAsset('erc20', token), amount }
  const standard = (['erc20', 'erc1155', 'erc721'] as const)[Number(token >> 160n)]
  if (!standard) throw opaque('This Velora order names an asset of a kind that Velora does not know.')
  const contract = checksumAddress(numberToHex(BigInt.asUintN(160, token), { size: 20 }))
  // With a larger amount, a partial fill would take the one item for a part of the price.
  if (standard === 'erc721' && amount !== 1n) throw opaque(`This Velora order names ${amount} of a single NFT.`)
  return { asset: toAsset(standard, contract, standard === 'erc20' ? undefined : id), amount }
}

function read(order: Order, { account }: TypeContext): TypeDraft {
  const given = sideOf(order.makerAsset, order.makerAssetId, order.makerAmount)
  const asked = sideOf(order.takerAsset, order.takerAssetId, order.takerAmount)
  return {
    intent: 'Place a limit order on Velora',
    deadline: order.expiry || undefined,
    shouldExpire: true,
    limits: [sends(given.asset, given.amount, false)],
    summary: [
      field.amount('If filled in full, you get', asked.asset, asked.amount),
      filledInPart,
      ...(order.taker === zeroAddress ? [] : [field.address('Only for', order.taker)]),
    ],
    cautions: [...amountCautions(given.amount, asked.amount), ...makerCautions(order.maker, account)],
  }
}

const members = (assets: string) =>
  `uint256 nonceAndMeta,uint128 expiry,${assets},address maker,address taker,uint256 makerAmount,uint256 takerAmount`

export const velora = [
  type('Order', members('address makerAsset,address takerAsset'), read),
  type('OrderNFT', members('uint256 makerAsset,uint256 makerAssetId,uint256 takerAsset,uint256 takerAssetId'), read),
]
