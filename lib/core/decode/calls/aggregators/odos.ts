import { type Address, type Hex, zeroAddress } from 'viem'
import type { CallContext } from '../../decoder.ts'
import { onChains } from '../../known-contract.ts'
import { mainChains, packedReader, routesAt } from '../trade/route.ts'
import { assetAt, type Fee, type Trade, unlessZero } from '../trade/trade.ts'

const v2 = routesAt('Odos', {
  name: 'Odos Router V2',
  at: {
    1: ['0xCf5540fFFCdC3d510B18bFcA6d2b9987b0772559'],
    10: ['0xCa423977156BB05b13A2BA3b76Bc5419E2fE9680'],
    137: ['0x4E3288c9ca110bCC82bf38F09A7b425c095d92Bf'],
    8453: ['0x19cEeAd7105607Cd444F5ad10dd51356436095a1'],
    42161: ['0xa669e7A0d4b3e4Fa48af2dE86BD4CD7126Be4e13'],
  },
})
const v3 = routesAt('Odos', {
  name: 'Odos Router V3',
  at: onChains(mainChains, '0x0D05a7D3448512B78fa8A9e46c4872C88C4a0D05'),
})

/** An address is absent if the call gives it by its place in a list that only the router holds. */
type Swap = { inputToken?: Address; inputAmount: bigint; outputToken?: Address; outputMin: bigint; outputTo?: Address }

function swapOf({ inputToken, inputAmount, outputToken, outputMin, outputTo }: Swap, fees: Fee[] = []): Trade {
  const asset = inputToken && assetAt(inputToken)
  const heldBy = outputTo ? 'contract' : 'loose'
  return {
    // An amount of zero means the whole balance, which sets no limit.
    spends: inputAmount > 0n || asset === 'native' ? [{ asset, amount: inputAmount, heldBy: 'contract' }] : [],
    proceeds: [
      { asset: outputToken && assetAt(outputToken), least: outputMin, to: outputTo && unlessZero(outputTo), heldBy },
    ],
    fees,
    isOpen: !outputTo,
  }
}

const feeOf = (fee: bigint, to: Address): Fee => ({ rate: [fee, 10n ** 18n], to })

/** The versions differ only in their referral: V2 has a code of four bytes, and V3 one of eight and an optional fee. */
function compactSwap(version: 2 | 3) {
  return (_: unknown, { trailing }: { trailing: Hex }, context: CallContext): Trade => {
    const { number, bytes, address, offset } = packedReader(trailing, context)
    const coded = (code = number(2)) => (code === 0n ? zeroAddress : code === 1n ? address() : undefined)
    const sized = () => number(Number(number(1)))
    const [inputToken, outputToken, inputAmount, quote] = [coded(), coded(), sized(), sized()]
    const outputMin = (quote * (0xffffffn - number(3))) / 0xffffffn
    const [_executor, _inputTo, outputTo] = [coded(), coded(), coded()]
    bytes(version === 2 ? 4 : 8)
    const fees = version === 3 && number(1) > 0n ? [feeOf(number(8), address())] : []
    bytes(32 * Number(number(1)))
    return { ...swapOf({ inputToken, inputAmount, outputToken, outputMin, outputTo }, fees), packedBytes: offset() }
  }
}

const swap =
  '(address inputToken, uint256 inputAmount, address inputTo, address outputToken, uint256 outputQuote, uint256 outputMin, address outputTo) info, bytes path, address executor'

export const odos = [
  v2('swapCompact()', compactSwap(2)),
  v3('swapCompact()', compactSwap(3)),
  v2(`swap(${swap}, uint32 referralCode)`, ({ info }) => {
    // Only the compact form of V2 reads a recipient of zero as the sender.
    const trade = swapOf(info)
    return { ...trade, proceeds: trade.proceeds?.map((each) => ({ ...each, to: info.outputTo })) }
  }),
  v3(`swap(${swap}, (uint64 code, uint64 fee, address feeTo) referral)`, ({ info, referral }) =>
    swapOf(info, [feeOf(referral.fee, referral.feeTo)]),
  ),
]
