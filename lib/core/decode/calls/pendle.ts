import type { Address, Hex } from 'viem'
import type { Asset } from '../../action/asset.ts'
import type { Read } from '../decoder.ts'
import { noMinimum, sends } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { onChains } from '../known-contract.ts'
import { readEach, titleOfBatch } from '../nested.ts'
import { unknownParty } from '../parties.ts'
import type { Field, LooseLimit } from '../reading.ts'
import { currency, token } from './router/steps.ts'
import { deliveredTo, rawFields, untypedDecodersAt } from './shared.ts'

// Pendle splits a token that earns yield (SY) into its principal (PT) and its yield (YT), which trade in a market.
// The router compares each minimum with what the market reports, and the caller names the market. So the policy judges
// a minimum, but no card promises it.

const decoder = untypedDecodersAt('Pendle', {
  name: 'Pendle Router',
  at: onChains([1, 10, 8453, 42161], '0x888888888889758F76e7103c6CbF23ABbF58F946'),
})

type Conversion = { token: Address; amount: bigint; swapper: Address; swap: { kind: number } }

/** `market`, `sy` or `yt` names what is traded. An argument whose name starts with `min` is a minimum of that token. */
type Args = { receiver: Address; market?: Address; sy?: Address; yt?: Address; input?: Conversion; output?: Conversion }

/** The kinds of conversion that have no price: none at all, and wrapping the native asset. */
const unpriced = [0, 3]

function trade(intent: string, hasPrice: boolean): Read<Args & Record<`min${string}`, bigint>> {
  return ({ receiver, market, sy, yt, ...rest }, { account }) => {
    const { input, output } = rest
    const subject = (market ?? sy ?? yt) as Address
    const known: Record<string, Asset | undefined> = { minLp: market && token(market), minSy: sy && token(sy) }
    const minimums = [
      ...(output ? [{ asset: currency(output.token), amount: output.amount }] : []),
      ...Object.entries(rest).flatMap(([name, amount]) =>
        name.startsWith('min') ? [{ asset: known[name], amount: amount as bigint }] : [],
      ),
    ]
    const swaps = [input, output].flatMap((each) => (each && !unpriced.includes(each.swap.kind) ? [each] : []))
    // A redemption or a deposit in proportion trades nothing, so it needs no minimum.
    const isUnlimited = (hasPrice || swaps.length > 0) && minimums.every(({ amount }) => amount === 0n)
    const limited = minimums.filter(({ amount }) => amount > 0n || isUnlimited)
    const { beneficiaries, cautions } = deliveredTo('The proceeds go', receiver, account)
    const paid = input && currency(input.token)
    const summary = [field.address(market ? 'Market' : 'Pendle token', subject)]
    const amounts: Field[] = [
      ...(input && paid ? [field.amount('Send', paid, input.amount)] : []),
      ...(output ? [field.amount('Receive at least', currency(output.token), output.amount)] : []),
    ]
    return {
      intent,
      payment: paid === 'native' ? { label: 'Value sent', exact: true } : undefined,
      summary,
      fields: [...summary, ...amounts, field.address('Recipient', receiver), ...rawFields('', rest)],
      limits: input && paid && paid !== 'native' ? [sends(paid, input.amount, true)] : [],
      looseLimits: limited.map(
        (least): LooseLimit => ({ kind: 'receive', ...least, recipient: receiver, basis: 'guess' }),
      ),
      beneficiaries: [...beneficiaries, unknownParty(subject)],
      cautions: [...cautions, ...(isUnlimited ? [noMinimum] : [])],
    }
  }
}

const conversion =
  '(address token, uint256 amount, address syToken, address swapper, (uint8 kind, address router, bytes data, bool scales) swap)'
const fills =
  '((uint256 salt, uint256 expiry, uint256 nonce, uint8 kind, address token, address yt, address maker, address receiver, uint256 amount, uint256 rate, uint256 failSafeRate, bytes permit) order, bytes signature, uint256 amount)[]'

const structs: Record<string, string> = {
  input: conversion,
  output: conversion,
  guess: '(uint256 least, uint256 most, uint256 offChain, uint256 iterations, uint256 precision)',
  orders: `(address router, uint256 skipMarket, ${fills} normalFills, ${fills} flashFills, bytes data)`,
  market: 'address',
  sy: 'address',
  yt: 'address',
}

/** Each function with the arguments that follow its receiver. Those that `structs` does not list are numbers. */
const functions: [intent: string, hasPrice: boolean, signatures: string[]][] = [
  [
    'Buy principal tokens (PT)',
    true,
    [
      'swapExactTokenForPt market minPt guess input orders',
      'swapExactTokenForPtSimple market minPt input',
      'swapExactSyForPt market syIn minPt guess orders',
    ],
  ],
  [
    'Buy yield tokens (YT)',
    true,
    [
      'swapExactTokenForYt market minYt guess input orders',
      'swapExactTokenForYtSimple market minYt input',
      'swapExactSyForYt market syIn minYt guess orders',
    ],
  ],
  [
    'Sell principal tokens (PT)',
    true,
    ['swapExactPtForToken market ptIn output orders', 'swapExactPtForSy market ptIn minSy orders'],
  ],
  [
    'Sell yield tokens (YT)',
    true,
    ['swapExactYtForToken market ytIn output orders', 'swapExactYtForSy market ytIn minSy orders'],
  ],
  [
    'Add liquidity',
    true,
    [
      'addLiquiditySingleToken market minLp guess input orders',
      'addLiquiditySingleTokenSimple market minLp input',
      'addLiquiditySingleSy market syIn minLp guess orders',
      'addLiquiditySinglePt market ptIn minLp guess orders',
    ],
  ],
  [
    'Add liquidity',
    false,
    [
      'addLiquiditySingleTokenKeepYt market minLp minYt input',
      'addLiquiditySingleSyKeepYt market syIn minLp minYt',
      'addLiquidityDualTokenAndPt market input ptIn minLp',
      'addLiquidityDualSyAndPt market syIn ptIn minLp',
    ],
  ],
  [
    'Remove liquidity',
    true,
    [
      'removeLiquiditySingleToken market lpIn output orders',
      'removeLiquiditySingleSy market lpIn minSy orders',
      'removeLiquiditySinglePt market lpIn minPt guess orders',
    ],
  ],
  [
    'Remove liquidity',
    false,
    ['removeLiquidityDualTokenAndPt market lpIn output minPt', 'removeLiquidityDualSyAndPt market lpIn minSy minPt'],
  ],
  [
    'Exit a market',
    true,
    ['exitPreExpToToken market ptIn ytIn lpIn output orders', 'exitPreExpToSy market ptIn ytIn lpIn minSy orders'],
  ],
  ['Mint PT and YT', false, ['mintPyFromToken yt minPy input', 'mintPyFromSy yt syIn minPy']],
  ['Deposit', false, ['mintSyFromToken sy minSy input']],
  [
    'Redeem',
    false,
    [
      'redeemSyToToken sy syIn output',
      'redeemPyToToken yt pyIn output',
      'redeemPyToSy yt pyIn minSy',
      'exitPostExpToToken market ptIn lpIn output',
      'exitPostExpToSy market ptIn lpIn minSy',
    ],
  ],
]

const trades = functions.flatMap(([intent, hasPrice, signatures]) =>
  signatures.map((signature) => {
    const [name, ...args] = signature.split(' ')
    const inputs = args.map((arg) => `${structs[arg] ?? 'uint256'} ${arg}`)
    return decoder(`${name}(address receiver, ${inputs.join(', ')})`, trade(intent, hasPrice))
  }),
)

const claim: Read<{ user: Address }> = ({ user, ...sources }, { account }) => ({
  intent: 'Claim rewards',
  fields: [field.address('Earned by', user), ...rawFields('', sources)],
  ...deliveredTo('Rewards go', user, account),
})

const multicall: Read<{ calls: readonly { mayFail: boolean; data: Hex }[] }> = async ({ calls }, call, context) => {
  const children = await readEach(calls, async ({ mayFail, data }) => ({
    ...(await context.inner({ ...call, value: 0n, calldata: data })),
    mayFail,
  }))
  const fields = numbered(calls, ({ mayFail }) => [field.flag('May fail', mayFail)])
  return { intent: titleOfBatch(children), payment: { label: 'Value sent', exact: true }, fields, children }
}

export const pendle = [
  ...trades,
  decoder('redeemDueInterestAndRewards(address user, address[] sys, address[] yts, address[] markets)', claim),
  decoder('multicall((bool mayFail, bytes data)[] calls)', multicall),
]
