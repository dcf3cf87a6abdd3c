import { type Address, zeroAddress } from 'viem'
import { toAsset } from '../../action/asset.ts'
import { sends } from '../effects.ts'
import { field } from '../fields.ts'
import { unknownParty } from '../parties.ts'
import { opaque } from '../reading.ts'
import { domainsAt } from './domain.ts'
import { type TypeContext, type TypeDraft, typesOf } from './draft.ts'
import { amountCautions, filledInPart, percentOf } from './orders.ts'

// An order trades collateral for shares of one outcome. Each version has a second exchange, for linked markets.

const exchanges = (version: string, ...addresses: Address[]) =>
  typesOf('Polymarket', domainsAt('Polymarket CTF Exchange', version, { 137: addresses }))

const v1 = exchanges('1', '0x4bFb41d5B3570DeFd03C39a9A4D8dE6Bd8B8982E', '0xC5d563A36AE78145C45a50134d48A1215220f80a')
const v2 = exchanges('2', '0xE111180000d2663C0091e4f400237545B87B996B', '0xe2222d279d744050d28e00520010520000310F59')

const collateralV1 = toAsset('erc20', '0x2791Bca1f2de4661ED88A30C99A7a9449Aa84174')
const collateralV2 = toAsset('erc20', '0xC011a7E12a19f7B1f670d46F03B03f3342E82DFB')
const conditionalTokens = '0x4D97DCd97eC945f40cF65F87097ACe5EA0476045'
/** Of both the collateral and the shares. */
const decimals = 6

type Order = {
  maker: Address
  tokenId: bigint
  makerAmount: bigint
  takerAmount: bigint
  side: bigint
  /** Only version 1 has these three. */
  taker?: Address
  expiration?: bigint
  feeRateBps?: bigint
}

function readOrder(order: Order, { account }: TypeContext): TypeDraft {
  const { maker, tokenId, makerAmount, takerAmount, side, taker = zeroAddress, expiration, feeRateBps } = order
  if (side > 1n) throw opaque(`The side of this Polymarket order is ${side}, and not 0 (buy) or 1 (sell).`)
  const [isBuy, isV1] = [side === 0n, feeRateBps !== undefined]
  const collateral = isV1 ? collateralV1 : collateralV2
  const [cash, shares] = isBuy ? [makerAmount, takerAmount] : [takerAmount, makerAmount]
  // Version 2 takes a buyer's fee on top of the price, at a rate that is not signed, so no limit holds the total.
  const hasLimit = isV1 || !isBuy
  const outcome = toAsset('erc1155', conditionalTokens, tokenId)
  const takers = taker === zeroAddress ? [] : [taker]
  const unsignedFee = `Set by Polymarket, and ${isBuy ? 'added to the price' : 'taken from the proceeds'}`
  return {
    intent: `${isBuy ? 'Buy' : 'Sell'} shares on Polymarket`,
    deadline: expiration || undefined,
    ...(hasLimit
      ? { limits: [sends(isBuy ? collateral : outcome, makerAmount, false)] }
      : { unjudged: 'spending', beforeFees: { asset: collateral, amount: cash } }),
    units: { [outcome]: { symbol: 'shares', decimals }, [collateralV2]: { symbol: 'pUSD', decimals } },
    beneficiaries: takers.map(unknownParty),
    summary: [
      isBuy
        ? field.amount('If filled in full, you get', outcome, shares)
        : field.amount('If filled in full, before the fee', collateral, cash),
      ...(shares > 0n ? [field.amount('Price of a share', collateral, (cash * 10n ** BigInt(decimals)) / shares)] : []),
      ...takers.map((one) => field.address('Only for', one)),
      field.text('Outcome id', tokenId),
      field.text('Fee', isV1 ? `At a base rate of ${percentOf(feeRateBps ?? 0n)}, from what you get` : unsignedFee),
      filledInPart,
      // Most traders' funds are in a contract wallet that their key controls. It pays, and gets the proceeds.
      ...(maker === account ? [] : [field.address('Trading wallet', maker)]),
    ],
    cautions: amountCautions(makerAmount, takerAmount),
  }
}

const readSignIn = ({ address }: { address: Address }, { account }: TypeContext): TypeDraft => ({
  intent: "Sign in to Polymarket's order book",
  service: 'Polymarket',
  summary: [
    field.text('Allows', 'An API key, which can see and cancel your orders. Each order needs its own signature.'),
    ...(address === account ? [] : [field.address('Account', address)]),
  ],
})

const orderV2 =
  'uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,uint256 takerAmount,uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,bytes32 builder'

export const polymarket = [
  v1(
    'Order',
    'uint256 salt,address maker,address signer,address taker,uint256 tokenId,uint256 makerAmount,uint256 takerAmount,uint256 expiration,uint256 nonce,uint256 feeRateBps,uint8 side,uint8 signatureType',
    readOrder,
  ),
  v2('Order', orderV2, readOrder),
  // A deposit wallet's owner signs the order inside ERC-7739's wrapper.
  v2(
    'TypedDataSign',
    'Order contents,string name,string version,uint256 chainId,address verifyingContract,bytes32 salt',
    ({ contents }: { contents: Order }, signing) => readOrder(contents, signing),
    { Order: orderV2 },
  ),
  typesOf('Polymarket', [{ name: 'ClobAuthDomain', version: '1', chainId: 'any' }])(
    'ClobAuth',
    'address address,string timestamp,uint256 nonce,string message',
    readSignIn,
  ),
]
