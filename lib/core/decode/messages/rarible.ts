import { type Address, type Hex, keccak256, parseAbiParameters, stringToHex, zeroAddress } from 'viem'
import { type Asset, isFungible, toAsset } from '../../action/asset.ts'
import { sum } from '../../action/simulation.ts'
import { decodeCanonical } from '../abi.ts'
import { recipient, sends } from '../effects.ts'
import { field } from '../fields.ts'
import { unknownParty } from '../parties.ts'
import { danger } from '../reading.ts'
import { domainsAt } from './domain.ts'
import { type TypeContext, type TypeDraft, typesOf } from './draft.ts'
import { amountCautions, divertedProceeds, makerCautions, percentOf } from './orders.ts'

const type = typesOf(
  'Rarible',
  domainsAt('Exchange', '2', {
    1: ['0x9757F2d2b135150BBeb65308D4a91804107cd8D6'],
    137: ['0x12b3897a36fDB436ddE2788C06Eff0ffD997066e'],
    8453: ['0x6C65a3C3AA67b126e43F86DA85775E0F5e9743F7'],
    42161: ['0x07b637739CAd9A5f0c487219B283a52717E69978'],
    42220: ['0x5faf16A85028BE138A7178B222DeC98092FEEF97'],
  }),
)

type Side = { assetType: { assetClass: Hex; data: Hex }; value: bigint }
type Order = {
  maker: Address
  makeAsset: Side
  taker: Address
  takeAsset: Side
  start: bigint
  end: bigint
  dataType: Hex
  data: Hex
}
/** `value` is a share in basis points. */
type Part = { account: Address; value: bigint }

/** Rarible tags a kind of asset, or of order data, with the start of its name's hash. */
const isTag = (tag: Hex, name: string) => keccak256(stringToHex(name)).startsWith(tag)

function decodeWhole<Values>(parameters: string, data: Hex): Values | undefined {
  const decoded = decodeCanonical(parseAbiParameters(parameters), data)
  return decoded?.trailing === '0x' ? (decoded.values as Values) : undefined
}

function assetOf({ assetType: { assetClass, data }, value }: Side): Asset | undefined {
  if (isTag(assetClass, 'ETH')) return 'native'
  if (isTag(assetClass, 'ERC20')) {
    const [token] = decodeWhole<[Address]>('address', data) ?? []
    return token && toAsset('erc20', token)
  }
  const standard = (['erc721', 'erc1155'] as const).find((one) => isTag(assetClass, one.toUpperCase()))
  // With a larger value, a partial fill would take the one item for a part of the price.
  if (standard === 'erc721' && value !== 1n) return undefined
  const item = decodeWhole<[Address, bigint]>('address,uint256', data)
  return standard && item && toAsset(standard, ...item)
}

/** Who gets the maker's proceeds, and who gets a fee. With no payouts, the maker gets them. */
function partsOf({ dataType, data }: Order): { payouts: Part[]; fees: Part[] } | undefined {
  if (dataType === '0xffffffff') return { payouts: [], fees: [] }
  const version = ['V1', 'V2', 'V3'].find((one) => isTag(dataType, one))
  const parts = '(address account,uint96 value)[]'
  const layout = `(${parts} payouts,${parts} fees${version === 'V1' ? '' : ',bool isMakeFill'})`
  return version ? decodeWhole<[{ payouts: Part[]; fees: Part[] }]>(layout, data)?.[0] : undefined
}

/** In basis points. Marketplaces ask less than this. */
const maxUsualFee = 1000n

function read(order: Order, { account }: TypeContext): TypeDraft | undefined {
  const { maker, makeAsset, takeAsset, taker, start, end } = order
  const [given, asked, parts] = [assetOf(makeAsset), assetOf(takeAsset), partsOf(order)]
  if (!given || !asked || !parts) return undefined
  const payees = parts.payouts.map((part) => part.account).filter((payee) => payee !== maker)
  const fee = sum(parts.fees.map(({ value }) => value))
  // A bidder pays fees on top of the bid, and the exchange's own is not signed, so no limit holds the total.
  const isBid = isFungible(given)
  return {
    intent: isBid ? 'Make an offer on Rarible' : 'List for sale on Rarible',
    deadline: end || undefined,
    shouldExpire: true,
    ...(isBid
      ? { unjudged: 'spending', beforeFees: { asset: given, amount: makeAsset.value } }
      : { limits: [sends(given, makeAsset.value, false)] }),
    beneficiaries: [
      ...payees.map(recipient),
      ...parts.fees.map((part) => ({ ...recipient(part.account), label: 'Fee recipient' })),
      ...(taker === zeroAddress ? [] : [unknownParty(taker)]),
    ],
    summary: [
      field.amount(isBid ? 'For' : 'Price, before fees and royalties', asked, takeAsset.value),
      field.text('Fees', `${fee > 0n ? `${percentOf(fee)}, and any` : 'Any'} that the exchange sets`),
      ...(taker === zeroAddress ? [] : [field.address('Only for', taker)]),
      ...(start > 0n ? [field.time('Valid from', start)] : []),
    ],
    cautions: [
      ...amountCautions(makeAsset.value, takeAsset.value),
      ...(payees.length > 0 ? [divertedProceeds] : []),
      ...(fee > maxUsualFee ? [danger(`Others get ${percentOf(fee)} of the price as a fee.`)] : []),
      ...makerCautions(maker, account),
    ],
  }
}

export const rarible = [
  type(
    'Order',
    'address maker,Asset makeAsset,address taker,Asset takeAsset,uint256 salt,uint256 start,uint256 end,bytes4 dataType,bytes data',
    read,
    { Asset: 'AssetType assetType,uint256 value', AssetType: 'bytes4 assetClass,bytes data' },
  ),
]
