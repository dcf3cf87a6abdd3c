import { type Address, type Hex, zeroAddress } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import { largest, smaller, sum } from '../../action/simulation.ts'
import { lossCautions, receives, recipient, sends, spender } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { isKnownAs, type KnownContract, onChains } from '../known-contract.ts'
import { type Beneficiary, distinct } from '../reading.ts'
import { type TypeDraft, type Witnessed, type WitnessType, witnessStructs } from './draft.ts'
import { amountCautions, divertedProceeds, makerCautions } from './orders.ts'

// A reactor takes the input through Permit2, and reverts unless every output is paid. An auction or a cosigner can only
// improve on the signed amounts. Uniswap's limit orders are exclusive Dutch orders whose amounts do not decay.

const reactor = (at: KnownContract['at']): KnownContract => ({ name: 'UniswapX reactor', at })

const exclusiveDutch = reactor({
  ...onChains([1, 137], '0x6000da47483062A0D734Ba3dc7576Ce6A0B645C4'),
  11155111: ['0xD6c073F2A3b676B8f9002b276B618e0d8bA84Fad'],
})
const dutchV2 = reactor({
  1: ['0x00000011F84B9aa48e5f8aA8B9897600006289Be'],
  42161: ['0x1bd1aAdc9E230626C44a139d7E70d842749351eb'],
  11155111: ['0x0e22B6638161A89533940Db590E67A52474bEBcd'],
})
const dutchV3 = reactor({
  1: ['0x0000000015757c461808EA25Eb309638B62681cf'],
  10: ['0x000000000923439A92daE8930613568824108631'],
  56: ['0x00000000a55e50C71b70Db3C8B58749cd1E18eB2'],
  137: ['0x00000000bAB6E234db8AD638B6A6395b7c499Bc4'],
  143: ['0x000000000Ac008F7e07210CFb6648e40249232c2'],
  480: ['0x00000000d714EA34028930b762E96bFBe50F42C2'],
  4217: ['0x00000000fc1E66C9f582566EAd00108e55F1c0C6'],
  5042: ['0x0000000015134054eA82AE0bb9fda66b36402C36'],
  8453: ['0x000000008a8330B5d1F43A62Bf4C673A49f27ba0'],
  42161: ['0xB274d5F4b833b61B340b654d600A864fB604a87c'],
  42220: ['0x00000000B8077fdf2281A80bE96f6c282B5d943A'],
  43114: ['0x00000000862cCF095823fc7576Fa6C7e6b7385ef'],
  81457: ['0x0000000086f50C5E1a2500602183D4390A7FFc98'],
  7777777: ['0x000000002C9A3812e15cf233190992E9a57EDB56'],
  ...onChains([130, 196, 1868], '0x000000005aF66799D1a6317714D66800f9CA1406'),
  ...onChains([4663, 57073], '0x000000007A1C8e570011EeDF86A2A35593013cBA'),
})
const priority = reactor({
  130: ['0x00000006021a6Bce796be7ba509BBBA71e956e37'],
  8453: ['0x000000001Ec5656dcdB24D90DFa42742738De729'],
})

export const reactors = [exclusiveDutch, dutchV2, dutchV3, priority]

type Output = { token: Address; recipient: Address } & (
  | { startAmount: bigint; endAmount: bigint }
  | { startAmount: bigint; minAmount: bigint; curve: { relativeAmounts: bigint[] }; adjustmentPerGweiBaseFee: bigint }
  | { amount: bigint; mpsPerPriorityFeeWei: bigint }
)
type Order = {
  info: { swapper: Address; additionalValidationData: Hex }
} & ({ outputs: Output[] } | { baseOutputs: Output[] })

/** `least` and `most` are the ends of the signed auction. `growth` is how fast the price of gas moves the amount. */
type Range = { least: bigint; most: bigint; growth: bigint }
type Payout = Range & { asset: Asset; to: Address }

function rangeOf(output: Output): Range {
  if ('amount' in output) {
    return { least: output.amount, most: output.amount, growth: output.amount * output.mpsPerPriorityFeeWei }
  }
  const { startAmount } = output
  if ('endAmount' in output) {
    return { least: smaller(startAmount, output.endAmount), most: largest([startAmount, output.endAmount]), growth: 0n }
  }
  // A curve's points are taken off the start, so a negative one raises the amount.
  const points = output.curve.relativeAmounts.map((relative) => startAmount - relative)
  const most = largest([startAmount, output.minAmount, ...points])
  return { least: output.minAmount, most, growth: output.adjustmentPerGweiBaseFee }
}

const total = (ranges: Range[]): Range => ({
  least: sum(ranges.map(({ least }) => least)),
  most: sum(ranges.map(({ most }) => most)),
  growth: sum(ranges.map(({ growth }) => growth)),
})

/** What each recipient gets of each asset. */
function payoutsOf(outputs: Output[]): Payout[] {
  const payouts = new Map<string, Payout>()
  for (const output of outputs) {
    const asset = output.token === zeroAddress ? 'native' : toAsset('erc20', output.token)
    const key = `${asset} ${output.recipient}`
    const earlier = payouts.get(key)
    payouts.set(key, { asset, to: output.recipient, ...total([rangeOf(output), ...(earlier ? [earlier] : [])]) })
  }
  return [...payouts.values()]
}

const isSmallShare = (theirs: bigint, own: bigint) => theirs * 20n <= theirs + own

/** As in a router's swap, what others get is a fee if it is at most 5% of all that is paid in that asset, at worst. */
function feesAmong(payouts: Payout[], owner: Address): Set<Payout> {
  const own = payouts.filter(({ to, least }) => to === owner && least > 0n)
  const fees = own.flatMap(({ asset, least, growth }) => {
    const others = payouts.filter((other) => other.asset === asset && other.to !== owner)
    const theirs = total(others)
    return isSmallShare(theirs.most, least) && isSmallShare(theirs.growth, growth) ? others : []
  })
  return new Set(fees)
}

function read(permit: Witnessed<Order>, account: Address | undefined): TypeDraft {
  const { permitted, witness } = permit
  const { swapper, additionalValidationData } = witness.info
  const owner = account ?? swapper
  const payouts = payoutsOf('outputs' in witness ? witness.outputs : witness.baseOutputs)
  const fees = feesAmong(payouts, owner)
  const proceeds = payouts.filter((payout) => !fees.has(payout))
  const diverted = proceeds.filter(({ to }) => to !== owner)
  const payee = (payout: Payout): Beneficiary =>
    fees.has(payout) ? { ...recipient(payout.to), label: 'Fee recipient' } : recipient(payout.to)
  return {
    intent: 'Place a swap order on UniswapX',
    shouldExpire: true,
    limits: [
      sends(toAsset('erc20', permitted.token), permitted.amount, false),
      ...proceeds
        .filter(({ to, least }) => to === owner || least > 0n)
        .map(({ asset, least, to }) => receives(asset, least, to, false)),
    ],
    summary: [
      ...numbered([...fees], ({ asset, most }) => [field.amount('Highest signed fee', asset, most)]),
      ...numbered(diverted, ({ asset, most }) => [field.amount('Highest signed amount for others', asset, most)]),
    ],
    beneficiaries: [...payouts.map(payee), { ...spender(permit.spender), label: 'Settled by' }],
    unexplained: additionalValidationData === '0x' ? [] : [field.bytes('Validation data', additionalValidationData)],
    cautions: distinct([
      ...amountCautions(permitted.amount, total(payouts).least),
      ...(diverted.length > 0 ? [divertedProceeds] : []),
      ...makerCautions(swapper, account),
      ...payouts.flatMap(({ asset, to }) => lossCautions(asset, to)),
    ]),
  }
}

const OrderInfo =
  'address reactor,address swapper,uint256 nonce,uint256 deadline,address additionalValidationContract,bytes additionalValidationData'
const DutchOutput = 'address token,uint256 startAmount,uint256 endAmount,address recipient'

const order = (contract: KnownContract, type: string, members: string, held: Record<string, string>): WitnessType => ({
  name: 'UniswapX',
  ...witnessStructs(type, { [type]: `OrderInfo info,${members}`, OrderInfo, ...held }),
  isSpender: (address, chainId) => isKnownAs([contract], chainId, address),
  read,
})

export const uniswapX = [
  order(
    exclusiveDutch,
    'ExclusiveDutchOrder',
    'uint256 decayStartTime,uint256 decayEndTime,address exclusiveFiller,uint256 exclusivityOverrideBps,address inputToken,uint256 inputStartAmount,uint256 inputEndAmount,DutchOutput[] outputs',
    { DutchOutput },
  ),
  order(
    dutchV2,
    'V2DutchOrder',
    'address cosigner,address baseInputToken,uint256 baseInputStartAmount,uint256 baseInputEndAmount,DutchOutput[] baseOutputs',
    { DutchOutput },
  ),
  order(
    dutchV3,
    'V3DutchOrder',
    'address cosigner,uint256 startingBaseFee,V3DutchInput baseInput,V3DutchOutput[] baseOutputs',
    {
      V3DutchInput:
        'address token,uint256 startAmount,NonlinearDutchDecay curve,uint256 maxAmount,uint256 adjustmentPerGweiBaseFee',
      V3DutchOutput:
        'address token,uint256 startAmount,NonlinearDutchDecay curve,address recipient,uint256 minAmount,uint256 adjustmentPerGweiBaseFee',
      NonlinearDutchDecay: 'uint256 relativeBlocks,int256[] relativeAmounts',
    },
  ),
  order(
    priority,
    'PriorityOrder',
    'address cosigner,uint256 auctionStartBlock,uint256 baselinePriorityFeeWei,PriorityInput input,PriorityOutput[] outputs',
    {
      PriorityInput: 'address token,uint256 amount,uint256 mpsPerPriorityFeeWei',
      PriorityOutput: 'address token,uint256 amount,uint256 mpsPerPriorityFeeWei,address recipient',
    },
  ),
]
