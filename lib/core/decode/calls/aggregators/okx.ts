import { type Address, type Hex, size, zeroAddress } from 'viem'
import { sum } from '../../../action/simulation.ts'
import type { CallContext } from '../../decoder.ts'
import { type KnownContract, onChains } from '../../known-contract.ts'
import { lowAddress, packedReader, rawRoute, routesAt } from '../trade/route.ts'
import { assetAt, type Fee, type Holder, surplusCollector, type Trade, unlessZero } from '../trade/trade.ts'

const routerOfApril2025 = '0x156ACd2bc5fC336D59BAAE602a2BD9b5e20D6672'

/** Each chain's routers since April 2025, the latest first. */
const okxRouter: KnownContract = {
  name: 'OKX DEX Router',
  at: {
    1: [
      '0x28b1Dc1a5E3699A428BC51d234DFab7C9CB2a183',
      '0x5E1f62Dac767b0491e3CE72469C217365D5B48cC',
      '0xF6801D319497789f934ec7F83E142a9536312B08',
      '0x2E1Dee213BA8d7af0934C49a23187BabEACa8764',
      '0xDd5E9B947c99Aa60bab00ca4631Dce63b49983E7',
      '0x6088d94C5a40CEcd3ae2D4e0710cA687b91c61d0',
      routerOfApril2025,
    ],
    10: [
      '0xDd5E9B947c99Aa60bab00ca4631Dce63b49983E7',
      '0x6733Eb2E75B1625F1Fe5f18aD2cB2BaBDA510d19',
      '0xC44C6550a3B13116F6fD593e1ec963d5aE78C4C8',
      '0x86F752f1F662f39BFbcBeF95EE56B6C20d178969',
    ],
    137: [
      '0xF6E1B4b201e220FC3741bd7a75675ffEA25c02AD',
      '0x057cFd839AA88994d1A8A8C6D336CF21550F05Ef',
      '0x5e11D6A2184c321e69c6443DedB980F943DB7836',
      '0xF5402CCC5fC3181B45D7571512999D3Eea0257B6',
    ],
    8453: [
      '0xC8F6b8Ba0DC0f175B568B99440B0867F69A29265',
      '0x4409921Ae43a39a11D90F7B7F96cfd0B8093d9fC',
      '0x2bD541Ab3b704F7d4c9DFf79EfaDeaa85EC034f1',
      '0x5e2F47bD7D4B357fCfd0Bb224Eb665773B1B9801',
    ],
    42161: [
      '0x7CF6b330b437E9fb432B1400DE17B03357Cf049A',
      '0x368E01160C2244B0363a35B3fF0A971E44a89284',
      '0x3608c8186fF3dCa322DeEFb8c27162162d581081',
      '0x5e2F47bD7D4B357fCfd0Bb224Eb665773B1B9801',
    ],
  },
}

const liquidMesh = '0x3d90f66B534Dd8482b181e24655A9e8265316BE9'

/** It has OKX's functions and suffixes, but its source is not published. */
const liquidMeshRouter: KnownContract = {
  name: 'LiquidMesh Router',
  at: onChains([1, 8453], liquidMesh),
}

/** LiquidMesh, and OKX before May 2025, count a commission in basis points. Later routers count in billionths. */
const rateUnitAt = (router: Address) => ([liquidMesh, routerOfApril2025].includes(router) ? 10_000n : 1_000_000_000n)

/**
 * Reads the words after the arguments, from the end: commissions and their token, and then a share of any surplus.
 * Each is six bytes of flag, six of rate, and the address that is paid.
 */
function suffixOf(trailing: Hex, unit: bigint, context: CallContext) {
  const words = trailing.slice(2 + 2 * (size(trailing) % 32)).match(/.{64}/g) ?? []
  const count = words.length
  const fee = (word = '', whole = unit) => ({
    rate: [BigInt(`0x0${word.slice(12, 24)}`), whole] satisfies [bigint, bigint],
    to: lowAddress(`0x0${word}`, context),
  })
  const [, side] = /^(?:3ca2|2222|8888)0afc2(aaa|bbb)/.exec(words.at(-1) ?? '') ?? []
  const commissions = []
  if (side && count >= 2) {
    commissions.push(fee(words.pop()))
    words.pop()
    while (/^(2222|8888)0afc2/.test(words.at(-1) ?? '')) commissions.push(fee(words.pop()))
  }
  const [, shares] = /^77777777(1|2)\1{3}/.exec(words.at(-1) ?? '') ?? []
  const [charge, , trim] = shares ? ['', ...words.splice(-1 - Number(shares))].slice(-3) : []
  const collectors = [trim, charge].flatMap((word) => (word ? [fee(word).to] : []))
  return {
    fees: commissions satisfies Fee[],
    inputRate: side === 'aaa' ? sum(commissions.map(({ rate }) => rate[0])) : 0n,
    parties: collectors.map(surplusCollector),
    packedBytes: 32 * (count - words.length),
    leavesOutputWhole: side !== 'bbb' && !shares && size(trailing) === 32 * (count - words.length),
  }
}

type Swap = { sold?: Address; bought?: Address; amount: bigint; least: bigint; to?: Address; deadline?: bigint }
type Call = { target: Address; value: bigint; trailing: Hex }

/** Older routers check the minimum before a commission on the output, and a pool that the call names reports it. */
function swapOf(swap: Swap, heldBy: Holder, { target, value, trailing }: Call, context: CallContext): Trade {
  const unit = rateUnitAt(target)
  const { inputRate, leavesOutputWhole, ...suffix } = suffixOf(trailing, unit, context)
  const { sold = value > 0n ? zeroAddress : undefined, bought, least, to = zeroAddress, deadline } = swap
  // OKX takes a commission on the input on top of the amount, and LiquidMesh out of it.
  const isOnTop = target !== liquidMesh && inputRate < unit
  const amount = swap.amount + (isOnTop ? (swap.amount * inputRate) / (unit - inputRate) : 0n)
  return {
    ...suffix,
    deadline,
    spends: [{ asset: sold && assetAt(sold), amount, heldBy: 'route' }],
    proceeds: [
      { asset: bought && assetAt(bought), least, to: unlessZero(to), heldBy: leavesOutputWhole ? heldBy : 'loose' },
    ],
  }
}

type Request = { fromToken: bigint; toToken: Address; amount: bigint; minReturn: bigint; deadline: bigint }

const requested =
  (heldBy: Holder) =>
  ({ request, receiver }: { request: Request; receiver?: Address }, call: Call, context: CallContext) => {
    const { fromToken, toToken: bought, minReturn: least } = request
    return swapOf(
      { ...request, sold: lowAddress(fromToken, context), bought, least, to: receiver },
      heldBy,
      call,
      context,
    )
  }

type Pooled = { srcToken: bigint; amount: bigint; minReturn: bigint; receiver?: Address }

const throughPools = ({ srcToken, amount, minReturn, receiver }: Pooled, call: Call, context: CallContext) =>
  swapOf({ sold: lowAddress(srcToken, context), amount, least: minReturn, to: receiver }, 'loose', call, context)

const request = '(uint256 fromToken, address toToken, uint256 amount, uint256 minReturn, uint256 deadline) request'
const path = '(address[] adapters, address[] assetTo, uint256[] rawData, bytes[] extraData, uint256 fromToken)'
const makers =
  '(uint256 pathIndex, address payer, address fromToken, address toToken, uint256 fromMax, uint256 toMax, uint256 salt, uint256 expiry, bool isPushOrder, bytes extension)[] makerOrders'
const batches = `${request}, uint256[] batchAmounts, ${path}[][] batches, ${makers}` as const
const order = 'uint256 orderId, address receiver'

/** `balanceCheck` is who holds the minimum of the functions that measure the recipient's balance. */
function routesOf(protocol: string, contract: KnownContract, balanceCheck: Holder) {
  const route = routesAt(protocol, contract)
  return [
    route(`smartSwapByOrderId(uint256 orderId, ${batches})`, requested(balanceCheck)),
    route(`smartSwapTo(${order}, ${batches})`, requested(balanceCheck)),
    route(`dagSwapByOrderId(uint256 orderId, ${request}, ${path}[] paths)`, requested(balanceCheck)),
    route(`dagSwapTo(${order}, ${request}, ${path}[] paths)`, requested(balanceCheck)),
    route(`uniswapV3SwapToWithBaseRequest(${order}, ${request}, uint256[] pools)`, requested('loose')),
    route(`unxswapToWithBaseRequest(${order}, ${request}, bytes32[] pools)`, requested('loose')),
    route(`swapWrapToWithBaseRequest(${order}, ${request})`, requested('loose')),
    route('unxswapByOrderId(uint256 srcToken, uint256 amount, uint256 minReturn, bytes32[] pools)', throughPools),
    route(
      'unxswapTo(uint256 srcToken, uint256 amount, uint256 minReturn, address receiver, bytes32[] pools)',
      throughPools,
    ),
    route(
      'uniswapV3SwapTo(uint256 receiver, uint256 amount, uint256 minReturn, uint256[] pools)',
      ({ receiver, amount, minReturn }, call, context) =>
        swapOf({ amount, least: minReturn, to: lowAddress(receiver, context) }, 'loose', call, context),
    ),
  ]
}

/** The function's signature is not published. Its first eleven words were worked out from mined calls. */
const liquidMeshSwap = rawRoute('LiquidMesh', liquidMeshRouter, '0x47ee97ff', (_, call, context) => {
  const { number, bytes } = packedReader(call.trailing, context)
  const address = () => lowAddress(number(32), context)
  // The second word has been zero in every call seen, so what any other value does is not known.
  const [, unknown, , surplusTo] = [bytes(32), number(32), bytes(3 * 32), address()]
  const swap = { sold: address(), bought: address(), amount: number(32), least: number(32), deadline: number(32) }
  const trade = swapOf(swap, 'loose', call, context)
  return { ...trade, parties: [...(trade.parties ?? []), surplusCollector(surplusTo)], isOpen: unknown !== 0n }
})

export const okx = [
  ...routesOf('OKX', okxRouter, 'contract'),
  ...routesOf('LiquidMesh', liquidMeshRouter, 'loose'),
  liquidMeshSwap,
]
