import type { Address, Hex } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import { type CallDraft, decodersOf, type Read } from '../decoder.ts'
import { lossCautions, noMinimum, receives, recipient, sends, spender } from '../effects.ts'
import { field, numbered, signatureFields } from '../fields.ts'
import { caution, distinct, OtherContract } from '../reading.ts'

const decoder = decodersOf('Uniswap V2 router')
const token = (address: Address) => toAsset('erc20', address)

type Delivery = { to: Address; deadline: bigint }

const deliveryFields = ({ to, deadline }: Delivery) => [
  field.address('Recipient', to),
  field.deadline('Deadline', deadline),
]

type Swap = Delivery & { path: readonly Address[]; amountIn?: bigint; amountOut: bigint }

/** A swap without `amountIn` is paid for with the call's value. */
export function swap(exact: 'in' | 'out', output: 'token' | 'native') {
  return ({ amountIn, amountOut, path, to, deadline }: Swap): CallDraft => {
    const [first, last] = [path[0], path.slice(1).at(-1)]
    if (!first || !last)
      throw new OtherContract('The path of this swap has fewer than two tokens, so it names no trade.')
    const bought = output === 'native' ? 'native' : token(last)
    const label = exact === 'in' ? 'Send' : 'Send at most'
    return {
      intent: 'Swap',
      payment: amountIn === undefined ? { label, exact: exact === 'in' } : undefined,
      fields: [
        ...(amountIn === undefined ? [] : [field.amount(label, token(first), amountIn)]),
        field.amount(exact === 'out' ? 'Receive' : 'Receive at least', bought, amountOut),
        ...numbered(path, (step) => [field.asset('Path', token(step))]),
        ...deliveryFields({ to, deadline }),
      ],
      limits: [
        ...(amountIn === undefined ? [] : [sends(token(first), amountIn, exact === 'in')]),
        receives(bought, amountOut, to, exact === 'out'),
      ],
      beneficiaries: [recipient(to)],
      cautions: [...(amountOut === 0n ? [noMinimum] : []), ...lossCautions(bought, to)],
    }
  }
}

const route = 'address[] path, address to, uint256 deadline'

const swaps = [
  ...(['', 'SupportingFeeOnTransferTokens'] as const).flatMap((taxed) => [
    decoder(`swapExactTokensForTokens${taxed}(uint256 amountIn, uint256 amountOut, ${route})`, swap('in', 'token')),
    decoder(`swapExactTokensForETH${taxed}(uint256 amountIn, uint256 amountOut, ${route})`, swap('in', 'native')),
    decoder(`swapExactETHForTokens${taxed}(uint256 amountOut, ${route})`, swap('in', 'token')),
  ]),
  decoder(`swapTokensForExactTokens(uint256 amountOut, uint256 amountIn, ${route})`, swap('out', 'token')),
  decoder(`swapTokensForExactETH(uint256 amountOut, uint256 amountIn, ${route})`, swap('out', 'native')),
  decoder(`swapETHForExactTokens(uint256 amountOut, ${route})`, swap('out', 'token')),
]

/** The second token is absent where the pool's other side is the native asset. */
type Pool = Delivery & { tokenA: Address; tokenB?: Address; minA: bigint; minB: bigint }

const sidesOf = ({ tokenA, tokenB }: Pool): [Asset, Asset] => [token(tokenA), tokenB ? token(tokenB) : 'native']

// The calldata does not name the pool's LP token, so neither adding nor removing liquidity sets a limit on it.
export function addLiquidity(args: Pool & { maxA: bigint; maxB?: bigint }): CallDraft {
  const { maxA, maxB, minA, minB, to } = args
  const [a, b] = sidesOf(args)
  const label = 'Second deposit at most'
  return {
    intent: 'Add liquidity',
    payment: maxB === undefined ? { label, exact: false } : undefined,
    fields: [
      field.amount('First deposit at most', a, maxA),
      field.amount('First deposit at least', a, minA),
      ...(maxB === undefined ? [] : [field.amount(label, b, maxB)]),
      field.amount('Second deposit at least', b, minB),
      ...deliveryFields(args),
    ],
    limits: [sends(a, maxA, false), ...(maxB === undefined ? [] : [sends(b, maxB, false)])],
    beneficiaries: [recipient(to)],
    cautions: lossCautions(a, to),
  }
}

type Permit = { approveMax: boolean; v: number; r: Hex; s: Hex }
type Removal = Pool & { liquidity: bigint }

export function removeLiquidity(taxed = false): Read<Removal | (Removal & Permit)> {
  return (args, { target }) => {
    const { liquidity, minA, minB, to } = args
    const [a, b] = sidesOf(args)
    const permit = 'approveMax' in args ? args : undefined
    return {
      intent: 'Remove liquidity',
      fields: [
        field.text('Pool tokens, in base units', liquidity),
        field.amount(taxed ? 'First withdrawal at least, before its fee' : 'First withdrawal at least', a, minA),
        field.amount('Second withdrawal at least', b, minB),
        ...deliveryFields(args),
        ...(permit ? [field.flag('Unlimited allowance', permit.approveMax), ...signatureFields(permit)] : []),
      ],
      // A fee-on-transfer token is taxed twice more after the router checks its minimum, so that minimum is no limit.
      limits: [...(taxed ? [] : [receives(a, minA, to, false)]), receives(b, minB, to, false)],
      beneficiaries: [recipient(to), ...(permit?.approveMax ? [spender(target)] : [])],
      cautions: [
        ...distinct([...lossCautions(a, to), ...lossCautions(b, to)]),
        ...(permit?.approveMax ? [caution("The router keeps an unlimited allowance on the pool's token.")] : []),
      ],
    }
  }
}

const minimums = 'uint256 minA, uint256 minB, address to, uint256 deadline'
const ofTokens = `address tokenA, address tokenB, uint256 liquidity, ${minimums}` as const
const ofNative = `address tokenA, uint256 liquidity, ${minimums}` as const
const permit = 'bool approveMax, uint8 v, bytes32 r, bytes32 s'

export const uniswapV2 = [
  ...swaps,
  decoder(`addLiquidity(address tokenA, address tokenB, uint256 maxA, uint256 maxB, ${minimums})`, addLiquidity),
  decoder(`addLiquidityETH(address tokenA, uint256 maxA, ${minimums})`, addLiquidity),
  decoder(`removeLiquidity(${ofTokens})`, removeLiquidity()),
  decoder(`removeLiquidityETH(${ofNative})`, removeLiquidity()),
  decoder(`removeLiquidityETHSupportingFeeOnTransferTokens(${ofNative})`, removeLiquidity(true)),
  decoder(`removeLiquidityWithPermit(${ofTokens}, ${permit})`, removeLiquidity()),
  decoder(`removeLiquidityETHWithPermit(${ofNative}, ${permit})`, removeLiquidity()),
  decoder(`removeLiquidityETHWithPermitSupportingFeeOnTransferTokens(${ofNative}, ${permit})`, removeLiquidity(true)),
]
