import type { Address, Hex } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import { type Draft, decodersOf } from '../decoder.ts'
import { lossCautions, noMinimum, receives, recipient, sends, spender } from '../effects.ts'
import { field, numbered, signatureFields } from '../fields.ts'
import { opaque } from '../reading.ts'

const decoder = decodersOf('Uniswap V2 router')
const token = (address: Address) => toAsset('erc20', address)

type Delivery = { to: Address; deadline: bigint }

const deliveryFields = ({ to, deadline }: Delivery) => [
  field.address('Recipient', to),
  field.time('Deadline', deadline),
]

type Swap = Delivery & { path: readonly Address[]; amountIn?: bigint; amountOut: bigint }

/** A swap without `amountIn` is paid for with the call's value. */
function swap(exact: 'in' | 'out', output: 'token' | 'native') {
  return ({ amountIn, amountOut, path, to, deadline }: Swap): Draft => {
    const [first, last] = [path[0], path.slice(1).at(-1)]
    if (!first || !last) throw opaque('The path of this swap has fewer than two tokens, so it names no trade.')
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

// The pool's own token is not in the calldata, so neither adding nor removing has a limit on it.
function addLiquidity(args: Pool & { maxA: bigint; maxB?: bigint }): Draft {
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

type Removal = Pool & { liquidity: bigint }

function removeLiquidity(
  args: Removal,
  taxed = false,
): Required<Omit<Draft, 'summary' | 'payment' | 'unexplained' | 'children'>> {
  const { liquidity, minA, minB, to } = args
  const [a, b] = sidesOf(args)
  return {
    intent: 'Remove liquidity',
    fields: [
      field.text('Pool tokens, in base units', liquidity),
      field.amount(taxed ? 'First withdrawal at least, before its fee' : 'First withdrawal at least', a, minA),
      field.amount('Second withdrawal at least', b, minB),
      ...deliveryFields(args),
    ],
    // The router checks a taxed token's minimum as it leaves the pool, two taxed transfers before the recipient.
    limits: [...(taxed ? [] : [receives(a, minA, to, false)]), receives(b, minB, to, false)],
    beneficiaries: [recipient(to)],
    cautions: [...new Set([...lossCautions(a, to), ...lossCautions(b, to)])],
  }
}

type Permit = { approveMax: boolean; v: number; r: Hex; s: Hex }

function removeWithPermit(args: Removal & Permit, router: Address, taxed = false): Draft {
  const removal = removeLiquidity(args, taxed)
  const fields = [...removal.fields, field.flag('Unlimited allowance', args.approveMax), ...signatureFields(args)]
  if (!args.approveMax) return { ...removal, fields }
  return {
    ...removal,
    fields,
    beneficiaries: [...removal.beneficiaries, spender(router)],
    cautions: [...removal.cautions, "The router keeps an unlimited allowance on the pool's token."],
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
  decoder(`removeLiquidity(${ofTokens})`, (args) => removeLiquidity(args)),
  decoder(`removeLiquidityETH(${ofNative})`, (args) => removeLiquidity(args)),
  decoder(`removeLiquidityETHSupportingFeeOnTransferTokens(${ofNative})`, (args) => removeLiquidity(args, true)),
  decoder(`removeLiquidityWithPermit(${ofTokens}, ${permit})`, (args, { target }) => removeWithPermit(args, target)),
  decoder(`removeLiquidityETHWithPermit(${ofNative}, ${permit})`, (args, { target }) => removeWithPermit(args, target)),
  decoder(`removeLiquidityETHWithPermitSupportingFeeOnTransferTokens(${ofNative}, ${permit})`, (args, { target }) =>
    removeWithPermit(args, target, true),
  ),
]
